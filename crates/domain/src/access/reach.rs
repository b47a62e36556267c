//! The access rule split into an agent's half and a person's half, for questions about many of each.

use std::collections::{BTreeSet, HashSet};

use super::{
    Access, Permissions,
    gates::{Gates, works_under},
};
use crate::{
    AgentId, RoleId,
    agent::Agent,
    layer::Audience,
    people::{People, Person},
    policy::Policy,
};

/// An agent's half, on a grant pinned to it. Two agents with equal reach give each person the same access.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Reach {
    /// The most that anyone may do through it.
    pub ceiling: Permissions,
    pub(super) audiences: Vec<Audience>,
    /// The agents of its chain that some role requires.
    pub(super) required: Vec<AgentId>,
}

impl Reach {
    /// `chain` is empty for a grant with no agent, and `None` where it is broken.
    pub fn of(policy: &Policy, chain: Option<&[&Agent]>) -> Self {
        let Some(chain) = chain else { return Self::closed(policy) };
        let audiences = chain.iter().flat_map(|agent| agent.limits()).map(|(_, limits)| &limits.audience);
        Self {
            ceiling: Access::ceiling(policy, chain).allowed,
            audiences: audiences.filter(|audience| **audience != Audience::Everyone).cloned().collect(),
            required: chain.iter().map(|agent| agent.id).filter(|id| policy.roles.required.contains(id)).collect(),
        }
    }

    pub(super) fn closed(policy: &Policy) -> Self {
        Self { ceiling: policy.catalog.masks.recovery.clone(), audiences: Vec::new(), required: Vec::new() }
    }

    pub fn admits(&self, person: &Person) -> bool {
        self.audiences.iter().all(|audience| audience.includes(person.id, &person.roles))
    }

    /// Whether `person` has the area at `index` of the catalog through this agent, were it enabled.
    pub fn gives_area(&self, policy: &Policy, person: &Person, index: usize) -> bool {
        let gives = |id: &RoleId| {
            policy
                .roles
                .get(*id)
                .is_some_and(|(role, areas)| areas.contains(index) && works_under(role, &self.required))
        };
        self.ceiling.contains(index) && person.roles.iter().any(gives) && self.admits(person)
    }

    /// A person's half: what their roles allow on a grant pinned to this agent.
    pub(super) fn person_half(&self, policy: &Policy, roles: &BTreeSet<RoleId>) -> Permissions {
        let pinned: Vec<_> = self.required.iter().filter_map(|id| policy.agent(*id)).collect();
        let mut gates = Gates::new(policy, &pinned);
        gates.add_person(roles);
        gates.usable(|_| true)
    }

    /// Puts the two halves together into `result`, which is reused so that a large diff does not allocate.
    pub(super) fn combine(&self, policy: &Policy, person: &Person, half: &Permissions, result: &mut Permissions) {
        if self.admits(person) {
            result.clone_from(half);
            policy.catalog.narrow(result, &self.ceiling);
        } else {
            result.clone_from(&policy.catalog.masks.recovery);
        }
    }
}

/// Groups of people whom these audiences cannot tell apart: the same roles, and not named in one.
pub(super) fn alike<'a>(people: &People, audiences: impl Iterator<Item = &'a Audience>) -> Vec<Vec<usize>> {
    let audiences: HashSet<_> = audiences.collect();
    let named = audiences.into_iter().filter_map(|audience| match audience {
        Audience::People(ids) => Some(ids),
        _ => None,
    });
    let named: BTreeSet<_> = named.flatten().filter_map(|id| people.position(*id)).collect();
    let others =
        |group: &Vec<usize>| group.iter().copied().filter(|member| !named.contains(member)).collect::<Vec<_>>();
    let groups = people.by_roles().iter().map(others).filter(|group| !group.is_empty());
    groups.chain(named.iter().map(|&member| vec![member])).collect()
}
