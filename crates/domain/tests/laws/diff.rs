//! The access diff is the difference between effective access before and after, on pinned grants and enabled agents.

use std::collections::BTreeMap;

use plure_domain::{
    AgentId,
    access::{AccessDiff, Change},
    agent::{Agent, Definition},
    area::{Level, SKILLS},
    layer::{Layer, Limits},
    role::Role,
};
use proptest::{option, prelude::*};

use crate::{
    model::{self, Allowed},
    sample,
    tenants::{AGENTS, Grant, ROLES, Tenant, agent_id, any_agent, definition, role, tenant},
};

#[derive(Debug, Default, PartialEq)]
struct Difference {
    gained: Allowed,
    lost: Allowed,
}

impl Difference {
    fn include(&mut self, before: &Allowed, after: &Allowed) {
        self.gained.extend(after.difference(before));
        self.lost.extend(before.difference(after));
    }

    fn shown(diff: &AccessDiff, change: &Change) -> Self {
        Self { gained: model::named(&diff.catalog, &change.gained), lost: model::named(&diff.catalog, &change.lost) }
    }
}

fn check(before: &Tenant, after: &Tenant, diff: &AccessDiff) -> Result<(), TestCaseError> {
    let (before, after) = (before.with_every_agent_enabled(), after.with_every_agent_enabled());
    let (mut agents, mut people) = (BTreeMap::<_, Difference>::new(), BTreeMap::<_, Difference>::new());
    for agent in after.agents.iter().map(|agent| Some(agent.id)).chain([None]) {
        if let Some(id) = agent {
            agents.entry(id).or_default().include(&model::ceiling(&before, id), &model::ceiling(&after, id));
        }
        for person in &before.people {
            let grant = Grant { person, agent, pin: agent };
            let [was, is] = [&before, &after].map(|tenant| model::effective(tenant, grant));
            people.entry(person.id).or_default().include(&was, &is);
        }
    }
    agents.retain(|_, difference| *difference != Difference::default());
    people.retain(|_, difference| *difference != Difference::default());

    let shown_agents = diff.agents.iter().map(|(id, change)| (*id, Difference::shown(diff, change)));
    prop_assert_eq!(&shown_agents.collect::<BTreeMap<_, _>>(), &agents);
    let shown_people = diff.people().into_iter().map(|(person, change)| (person.id, Difference::shown(diff, change)));
    prop_assert_eq!(&shown_people.collect::<BTreeMap<_, _>>(), &people);
    prop_assert_eq!(diff.groups().map(|(count, _)| count).sum::<usize>(), people.len());

    prop_assert_eq!(diff.is_empty(), agents.is_empty() && people.is_empty());

    let has_gains = agents.values().chain(people.values()).any(|difference| !difference.gained.is_empty());
    prop_assert_eq!(diff.has_gains(), has_gains);
    let policy = before.policy();
    let digest_of_no_gains = AccessDiff::between(&policy, &policy).digest();
    prop_assert_eq!(diff.digest() != digest_of_no_gains, has_gains, "the digest must name gains, and only gains");
    Ok(())
}

fn check_publishing(before: &Tenant, id: AgentId, definition: Definition) -> Result<(), TestCaseError> {
    let current = before.agent(id).cloned().unwrap_or_else(|| Agent::unpublished(id, definition.clone()));
    let (published, mut after) = (current.publishing(definition), before.clone());
    after.agents.retain(|agent| agent.id != id);
    after.agents.push(published.clone());
    let policy = before.policy();
    check(before, &after, &AccessDiff::between(&policy, &policy.with_agent(published)))
}

fn two_roles() -> impl Strategy<Value = (Role, Role)> {
    (0..ROLES).prop_flat_map(|first| (role(first), role((first + 1) % ROLES)))
}

/// The catalog of authoring needs either area. The person has one and the agent the other, so together they have none.
#[test]
fn a_tool_with_several_areas_is_gained_only_if_both_halves_share_one() {
    let mut tenant = sample::tenant();
    tenant.roles[0].definition.levels.insert(SKILLS.to_owned(), Level::Read);
    let limits = Limits { roles: Layer::only([sample::AUTHOR]), ..Default::default() };
    check_publishing(&tenant, agent_id(AGENTS), Definition { name: "New".into(), limits, ..Default::default() })
        .unwrap();
}

proptest! {
    #![proptest_config(crate::config())]

    #[test]
    fn the_diff_of_an_edit_is_exact(tenant in tenant(), edited in 0..AGENTS, new in definition()) {
        let current = tenant.agents[edited].definition.clone();
        check_publishing(&tenant, agent_id(edited), Definition { limits: new.limits, kept: new.kept, ..current })?;
    }

    #[test]
    fn the_diff_of_a_move_is_exact(tenant in tenant(), moved in 0..AGENTS, parent in option::of(any_agent())) {
        check_publishing(&tenant, agent_id(moved), Definition { parent, ..tenant.agents[moved].definition.clone() })?;
    }

    #[test]
    fn the_diff_of_a_new_agent_is_exact(tenant in tenant(), new in definition(), parent in option::of(any_agent())) {
        check_publishing(&tenant, agent_id(AGENTS), Definition { name: "New".into(), parent, ..new })?;
    }

    #[test]
    fn the_diff_of_role_edits_is_exact(tenant in tenant(), (first, second) in two_roles(), both in any::<bool>()) {
        let (edited, mut after) = (if both { vec![first, second] } else { vec![first] }, tenant.clone());
        after.roles.retain(|role| edited.iter().all(|new| new.id != role.id));
        after.roles.extend(edited.clone());
        let policy = tenant.policy();
        check(&tenant, &after, &AccessDiff::between(&policy, &policy.with_roles(edited)))?;
    }
}
