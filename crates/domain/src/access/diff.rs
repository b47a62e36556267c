//! Who gains and loses what between two policies.
//!
//! The work is done per distinct reach and per distinct set of roles, not per agent and person.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, OnceLock},
};

use sha2::{Digest, Sha256};

use super::{Catalog, Permissions, Reach, reach::alike};
use crate::{
    AgentId, RoleId,
    agent::Agent,
    people::{People, Person},
    policy::Policy,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub gained: Permissions,
    pub lost: Permissions,
}

impl Change {
    fn none(catalog: &Catalog) -> Self {
        Self { gained: catalog.nothing(), lost: catalog.nothing() }
    }

    fn include(&mut self, before: &Permissions, after: &Permissions) {
        let words = self.gained.as_mut_slice().iter_mut().zip(self.lost.as_mut_slice());
        for ((gained, lost), (before, after)) in words.zip(before.as_slice().iter().zip(after.as_slice())) {
            *gained |= after & !before;
            *lost |= before & !after;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.gained.is_clear() && self.lost.is_clear()
    }
}

#[derive(Clone, Debug)]
pub struct AccessDiff {
    pub catalog: Arc<Catalog>,
    /// Agents whose ceiling changes, in alphabetical order.
    pub agents: Vec<(AgentId, Change)>,
    /// People who are affected alike, as positions in `people`, with what changes for them through any agent or none.
    groups: Vec<(Vec<usize>, Change)>,
    people: Arc<People>,
    digest: OnceLock<String>,
}

impl AccessDiff {
    /// `after` must come from `before` by its `with_` methods. Grants count as pinned, and agents as enabled.
    pub fn between(before: &Policy, after: &Policy) -> Self {
        let changed = changed_roles(before, after);
        let closed = Reach::closed(before);
        let direct = (Reach::of(before, Some(&[])), Reach::of(after, Some(&[])));

        let mut agents = Vec::new();
        let mut routes = HashSet::from([(&direct.0, &direct.1)]);
        for agent in after.agents() {
            let is_same = changed.as_ref().is_some_and(|roles| same_chain(before, after, agent.id, roles));
            if is_same && changed.as_ref().is_some_and(Vec::is_empty) {
                continue;
            }
            let was = published_reach(before, agent.id).unwrap_or(&closed);
            let is = if is_same { was } else { published_reach(after, agent.id).unwrap_or(&closed) };
            let mut change = Change::none(&before.catalog);
            change.include(&was.ceiling, &is.ceiling);
            if !change.is_empty() {
                agents.push((agent.id, change));
            }
            routes.insert((was, is));
        }

        // The others keep their half, so only a route that has changed can affect them.
        let holds = |person: &Person| changed.as_ref().is_none_or(|ids| ids.iter().any(|id| person.roles.contains(id)));
        let mut groups = changes_for_people(before, after, &routes, false, holds);
        routes.retain(|(was, is)| was != is);
        groups.extend(changes_for_people(before, after, &routes, true, |person| !holds(person)));
        Self { catalog: before.catalog.clone(), agents, groups, people: before.people.clone(), digest: OnceLock::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.agents.is_empty() && self.groups.is_empty()
    }

    pub fn has_gains(&self) -> bool {
        self.agents
            .iter()
            .map(|(_, change)| change)
            .chain(self.groups().map(|(_, change)| change))
            .any(|change| !change.gained.is_clear())
    }

    /// How many people each distinct change reaches.
    pub fn groups(&self) -> impl Iterator<Item = (usize, &Change)> {
        self.groups.iter().map(|(members, change)| (members.len(), change))
    }

    /// Everyone affected, in alphabetical order.
    pub fn people(&self) -> Vec<(&Person, &Change)> {
        let mut changes = vec![None; self.people.all().len()];
        for (members, change) in &self.groups {
            members.iter().for_each(|&member| changes[member] = Some(change));
        }
        self.people.all().iter().zip(changes).filter_map(|(person, change)| Some((person, change?))).collect()
    }

    /// Names the gains exactly, so that an approval holds only for those that were shown.
    pub fn digest(&self) -> String {
        self.digest.get_or_init(|| self.hash_gains()).clone()
    }

    fn hash_gains(&self) -> String {
        let mut hash = Sha256::new();
        let mut meanings = HashMap::new();
        let agents = self.agents.iter().map(|(id, change)| (id.0, change));
        let people = self.people().into_iter().map(|(person, change)| (person.id.0, change));
        for (id, change) in agents.chain(people).filter(|(_, change)| !change.gained.is_clear()) {
            hash.update(id.as_bytes());
            // Names, not positions: those shift when an unrelated skill is published.
            hash.update(*meanings.entry(&change.gained).or_insert_with(|| self.catalog.fingerprint(&change.gained)));
        }
        hex::encode(&hash.finalize()[..16])
    }
}

/// `None` if more has changed than these roles' own terms, so that any agent and any person may be affected.
fn changed_roles(before: &Policy, after: &Policy) -> Option<Vec<RoleId>> {
    if Arc::ptr_eq(&before.roles, &after.roles) {
        return Some(Vec::new());
    }
    let changed = after.roles().iter().filter(|role| before.role(role.id) != Some(role)).map(|role| role.id);
    let is_all = Arc::ptr_eq(&before.catalog, &after.catalog) && before.roles.required == after.roles.required;
    is_all.then(|| changed.collect())
}

/// Whether it has the same agents, and none of them lists one of the `changed` roles.
fn same_chain(before: &Policy, after: &Policy, id: AgentId, changed: &[RoleId]) -> bool {
    let lists = |agent: &Agent| agent.limits().any(|(_, own)| changed.iter().any(|role| own.roles.lists(role)));
    let is_same = |(was, is): (&&Agent, &Agent)| std::ptr::eq(*was, is) && !lists(is);
    let (was, is) = (before.chain(Some(id)), after.chain(Some(id)));
    was.zip(is).is_some_and(|(was, is)| was.len() == is.len() && was.iter().zip(is).all(is_same))
}

fn published_reach(policy: &Policy, id: AgentId) -> Option<&Reach> {
    policy.chain(Some(id))?.into_iter().all(Agent::is_published).then(|| policy.reach(id))?
}

fn changes_for_people(
    before: &Policy,
    after: &Policy,
    routes: &HashSet<(&Reach, &Reach)>,
    keep_their_roles: bool,
    is_wanted: impl Fn(&Person) -> bool,
) -> Vec<(Vec<usize>, Change)> {
    // A person's half depends on a route only through the required agents on it.
    let mut by_requirement = HashMap::<_, Vec<_>>::new();
    for &(was, is) in routes {
        // With the same audiences, a route matters only where what has moved in one half meets the other half.
        let moved = (was.audiences == is.audiences).then(|| &was.ceiling ^ &is.ceiling);
        by_requirement.entry((&was.required, &is.required)).or_default().push((was, is, moved));
    }
    let (mut had, mut has) = (before.catalog.nothing(), before.catalog.nothing());
    let mut groups = Vec::new();
    let audiences = routes.iter().flat_map(|(was, is)| was.audiences.iter().chain(&is.audiences));
    for members in alike(&before.people, audiences) {
        let person = &before.people.all()[members[0]];
        if !is_wanted(person) {
            continue;
        }
        let mut change = Change::none(&before.catalog);
        for routes in by_requirement.values() {
            let (was, is, _) = routes[0];
            let old_half = was.person_half(before, &person.roles);
            let is_same = keep_their_roles && was.required == is.required;
            let new_half = if is_same { old_half.clone() } else { is.person_half(after, &person.roles) };
            let shifted = &old_half ^ &new_half;
            for (was, is, moved) in routes {
                if moved.as_ref().is_some_and(|moved| moved.is_disjoint(&old_half) && shifted.is_disjoint(&is.ceiling))
                {
                    continue;
                }
                was.combine(before, person, &old_half, &mut had);
                is.combine(after, person, &new_half, &mut has);
                change.include(&had, &has);
            }
        }
        if !change.is_empty() {
            groups.push((members, change));
        }
    }
    groups
}
