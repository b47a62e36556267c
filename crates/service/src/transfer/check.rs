//! Whether a change set fits its tenant. Each agent is judged in the tenant as the whole import would leave it.

use plure_domain::{
    AgentId, Problems, TenantId,
    agent::{Agent, DEPTH_LIMIT, Definition},
    fit::{self, Stage},
    import::{Change, ChangeSet},
    msg,
    policy::{Policy, Unavailable},
    text::name_key,
};

use super::{Files, read::Faults};
use crate::store::{agent, prelude::*};

/// What stands between an import's draft and its publication today.
pub async fn obstacles(
    db: &impl ConnectionTrait,
    tenant: TenantId,
    policy: &Policy,
    set: &ChangeSet,
) -> Result<Problems> {
    let message = if set.unanswered().next().is_some() {
        msg!("Say first what stands in for the things that are missing.")
    } else if set.is_empty() {
        msg!("These files say what the tenant already has.")
    } else if let Some(file) = outdated(policy, set) {
        msg!(
            "What {file} defines has changed since this import was planned. Its author must plan it again.",
            file = file
        )
    } else {
        return misfits(db, tenant, policy, set, &Files::default()).await;
    };
    Ok(Problems::of("", message))
}

fn outdated<'a>(policy: &Policy, set: &'a ChangeSet) -> Option<&'a String> {
    let roles = set.roles.iter().map(|change| {
        let now = policy.role_named(&change.after.name).map(|role| (role.id.0, role.revision));
        (&change.file, now, change.base.map(|base| (change.id.0, base)))
    });
    let skills = set.skills.iter().map(|change| {
        let now = policy.skills().iter().find(|skill| skill.name == change.after.name);
        (&change.file, now.map(|skill| (skill.id.0, skill.version)), change.base.map(|base| (change.id.0, base)))
    });
    let agents = set.agents.iter().map(|change| {
        let now = policy.agent_named(&change.after.name).map(|agent| (agent.id.0, agent.version));
        (&change.file, now, change.base.map(|base| (change.id.0, base)))
    });
    roles.chain(skills).chain(agents).find(|(_, now, planned)| now != planned).map(|(file, ..)| file)
}

/// `files` give the problems their lines.
pub(super) async fn misfits(
    db: &impl ConnectionTrait,
    tenant: TenantId,
    policy: &Policy,
    set: &ChangeSet,
    files: &Files,
) -> Result<Problems> {
    let blocked = blocked(db, tenant, policy).await?;
    let (after, mut faults) = (set.outcome(policy).after, Faults::default());
    for change in &set.roles {
        if policy.role(change.id).is_some_and(|role| role.definition.endpoint != change.after.endpoint) {
            let message = msg!("The endpoint is fixed when a role is created.");
            faults.add_fields(files, &change.file, Problems::of("endpoint", message));
        }
    }
    for change in &set.skills {
        if policy.skill(change.id).is_some_and(|skill| skill.endpoint != change.after.endpoint) {
            faults.add(&change.file, None, msg!("The endpoint is fixed when a skill is created."));
        }
    }
    for change in &set.agents {
        let problems = match gets_round_staff(policy, &blocked, change) {
            Some(problems) => problems,
            None => check_agent(policy, &after, change, set.exceeding_parent.contains(&change.id)),
        };
        faults.add_fields(files, &change.file, problems);
    }
    Ok(faults.into_problems())
}

fn check_agent(policy: &Policy, after: &Policy, change: &Change<AgentId, Definition>, may_exceed: bool) -> Problems {
    let definition = &change.after;
    if definition.parent.is_some_and(|id| after.agent(id).is_some()) && after.chain(Some(change.id)).is_none() {
        let message = msg!("Its ancestors form a loop, or are more than {limit}.", limit = DEPTH_LIMIT);
        return Problems::of("parent", message);
    }
    let new = Agent::unpublished(change.id, definition.clone());
    let earlier = change.before.iter().chain(may_exceed.then_some(definition));
    let earlier: Vec<_> = earlier.map(|definition| &definition.limits).collect();
    fit::check(after, policy.agent(change.id).unwrap_or(&new), definition, &earlier, Stage::Publishing)
}

/// The definitions of the agents that staff have disabled, and of their descendants, in the trash or not.
async fn blocked(db: &impl ConnectionTrait, tenant: TenantId, policy: &Policy) -> Result<Vec<Definition>> {
    let rows = agent::Entity::find().filter(agent::Column::TenantId.eq(tenant));
    let rows = rows.filter(agent::Column::StaffBlock.is_not_null()).all(db).await?;
    let below = rows.iter().flat_map(|row| policy.descendants(row.id)).map(|(_, agent)| agent.definition.clone());
    Ok(rows.iter().map(|row| row.definition.0.clone()).chain(below).collect())
}

/// An import can neither move an agent out from under staff's disable, nor bring in a copy of it.
fn gets_round_staff(policy: &Policy, blocked: &[Definition], change: &Change<AgentId, Definition>) -> Option<Problems> {
    let after = &change.after;
    if let Some(current) = policy.agent(change.id) {
        let Unavailable::Blocked(by) = policy.unavailable(change.id)? else { return None };
        let message = msg!("Plur-e has disabled {name}, so this agent cannot be moved.", name = by.name());
        return (after.parent != current.parent()).then(|| Problems::of("parent", message));
    }
    let is_copy = |original: &&Definition| {
        name_key(&original.name) == name_key(&after.name)
            || (!after.instructions.is_empty() && original.instructions == after.instructions)
    };
    let name = &blocked.iter().find(is_copy)?.name;
    Some(Problems::of("name", msg!("Plur-e has disabled {name}, so this agent cannot be duplicated.", name = name)))
}
