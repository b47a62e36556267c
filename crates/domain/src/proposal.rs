//! What holds for a draft that an AI client wrote, besides what holds for every draft.

use crate::{AgentId, Problems, access::role_excess, agent::Definition, msg, people::Person, policy::Policy};

/// Why `proposer` may not propose `definition` for the agent `id`, which need not be stored yet.
///
/// Roles, audiences and people change while a proposal waits, so this is asked at save, submission and publication.
pub fn check(policy: &Policy, proposer: &Person, id: AgentId, definition: &Definition) -> Problems {
    let current = policy.agent(id);
    if current.is_some_and(|agent| agent.system.is_some()) {
        return Problems::of("", msg!("A system agent cannot be changed by a proposal. Propose a sub-agent of it."));
    }
    let is_hidden = |id| policy.agent(id).is_some() && !policy.is_known_to(id, proposer);
    if is_hidden(id) {
        return Problems::of("", msg!("This agent is no longer available to {name}.", name = &proposer.name));
    }
    if definition.parent.is_some_and(is_hidden) {
        let message = msg!("The parent agent is no longer available to {name}.", name = &proposer.name);
        return Problems::of("parent", message);
    }

    let mut problems = Problems::default();
    let ancestors = policy.chain(definition.parent).unwrap_or_default();
    let chain: Vec<_> = ancestors.iter().map(|ancestor| ancestor.id).chain([id]).collect();
    let published = current.filter(|agent| agent.is_published()).map(|agent| &agent.definition.limits.roles);
    let added = definition.limits.roles.items().filter(|role| !published.is_some_and(|roles| roles.lists(role)));
    for role in added.filter_map(|id| policy.role(*id)) {
        if let Some(area) = role_excess(policy, role, proposer, &chain) {
            let message = msg!(
                "A proposal cannot add {role}: it gives more on {area} than {name}'s own roles do.",
                role = role.name(),
                area = area.label(),
                name = &proposer.name
            );
            problems.add("roles", message);
        }
    }
    problems
}
