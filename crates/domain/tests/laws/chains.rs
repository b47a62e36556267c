//! Where an agent may stand in the tree, and who may know of it and use it.

use std::collections::BTreeSet;

use plure_domain::{
    AgentId, Keyed,
    access::Access,
    fit,
    people::{Person, Standing},
};
use proptest::{prelude::*, sample::select};

use crate::{
    model,
    tenants::{AGENTS, Tenant, agent_id, any_agent, tenant},
};

/// Each with how many levels below `id` it is.
fn descendants(tenant: &Tenant, id: AgentId) -> BTreeSet<(usize, AgentId)> {
    let mut found = BTreeSet::new();
    for agent in &tenant.agents {
        let ancestors = std::iter::successors(agent.parent(), |id| tenant.agent(*id)?.parent());
        found.extend((1..=3).zip(ancestors).filter(|(_, above)| *above == id).map(|(depth, _)| (depth, agent.id)));
    }
    found
}

proptest! {
    #![proptest_config(crate::config())]

    #[test]
    fn a_move_is_allowed_exactly_when_it_leaves_the_whole_subtree_a_chain(tenant in tenant(), moved in 0..AGENTS) {
        let (policy, id) = (tenant.policy(), agent_id(moved));
        prop_assume!(model::chain(&tenant, Some(id)).is_some());
        let below = descendants(&tenant, id);
        let listed = policy.descendants(id).into_iter().map(|(depth, agent)| (depth, agent.id));
        prop_assert_eq!(&BTreeSet::from_iter(listed), &below);
        let mut possible = BTreeSet::new();
        for parent in (0..=AGENTS).map(agent_id) {
            let mut after = tenant.clone();
            after.agents[moved].definition.parent = Some(parent);
            let mut subtree = below.iter().map(|(_, id)| *id).chain([id]);
            let fits = subtree.all(|id| model::chain(&after, Some(id)).is_some());
            prop_assert_eq!(fit::check_parent(&policy, id, Some(parent)).is_empty(), fits, "under {}", parent);
            possible.extend(model::chain(&after, Some(parent)).filter(|_| fits).map(|chain| (chain.len() - 1, parent)));
        }
        let offered = fit::possible_parents(&policy, id).into_iter().map(|(depth, agent)| (depth, agent.id));
        prop_assert_eq!(BTreeSet::from_iter(offered), possible);
    }

    #[test]
    fn a_member_knows_only_of_published_agents_whose_whole_chain_admits_them(
        tenant in tenant(),
        standing in select(Standing::ALL),
    ) {
        let (policy, person) = (tenant.policy(), Person { standing, ..tenant.people[0].clone() });
        for agent in &tenant.agents {
            let is_admitted = model::chain(&tenant, Some(agent.id)).is_some_and(|chain| {
                chain.into_iter().flat_map(model::limits_of).all(|(_, limits)| model::admits(limits, &person))
            });
            let sees_all = standing != Standing::Member;
            prop_assert_eq!(policy.is_known_to(agent.id, &person), sees_all || is_admitted);
            let is_readable = sees_all || (is_admitted && model::is_published(agent));
            prop_assert_eq!(policy.agent_known_to(&person, agent.name()), is_readable.then_some(agent));
        }
    }

    #[test]
    fn an_agent_can_be_used_exactly_when_nothing_stands_in_the_way(tenant in tenant(), pin in any_agent()) {
        let policy = tenant.policy();
        for grant in tenant.grants(pin) {
            let is_open = model::usable_chain(&tenant, grant).is_some();
            prop_assert_eq!(Access::obstacle(&policy, grant.person, grant.agent, grant.pin).is_none(), is_open);
            if let (Some(id), None) = (grant.agent, grant.pin) {
                prop_assert_eq!(policy.is_usable_by(id, grant.person), is_open, "{:?}", grant);
            }
        }
    }
}
