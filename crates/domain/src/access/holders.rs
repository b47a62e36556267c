//! The reverse question: who has a level on an area, and through which agents.
//!
//! Grants count as pinned. The work is done per kind of route and per distinct set of roles.

use std::{collections::HashMap, sync::OnceLock};

use super::{Reach, reach::alike};
use crate::{
    AgentId,
    agent::Agent,
    area::{Area, Endpoint, Level},
    people::Person,
    policy::Policy,
    role::Role,
    text::Search,
};

/// Stands for all the agents that admit the same people.
struct Route<'a> {
    reach: &'a Reach,
    people: OnceLock<usize>,
}

pub struct Holders<'a> {
    policy: &'a Policy,
    /// The area and level, in the catalog.
    index: usize,
    /// The reach of a grant with no agent.
    direct: Reach,
    routes: Vec<Route<'a>>,
    /// The usable agents whose ceiling has the area, in alphabetical order, each with its position in `routes`.
    agents: Vec<(&'a Agent, usize)>,
    /// People whom no route tells apart, and who have the area by some route or with no agent.
    groups: Vec<Vec<usize>>,
}

impl<'a> Holders<'a> {
    /// Write includes Read, so it stands in where an area has nothing to read. `None` if the endpoint lacks the area.
    pub fn of(policy: &'a Policy, endpoint: Endpoint, area: &Area, level: Level) -> Option<Self> {
        area.decided_by(endpoint)?;
        let index = [level, Level::Write].into_iter().find_map(|level| policy.catalog.area(endpoint, area, level));
        // Where a server has no tool of that level, a position that no set has.
        let index = index.unwrap_or(policy.catalog.capabilities().len());
        let (mut routes, mut agents, mut known) = (Vec::new(), Vec::new(), HashMap::new());
        for (agent, reach) in policy.usable_agents().filter(|(_, reach)| reach.ceiling.contains(index)) {
            let route = *known.entry((&reach.audiences, &reach.required)).or_insert_with(|| {
                routes.push(Route { reach, people: OnceLock::new() });
                routes.len() - 1
            });
            agents.push((agent, route));
        }
        let groups = alike(&policy.people, routes.iter().flat_map(|route| &route.reach.audiences));
        let mut holders = Self { policy, index, direct: Reach::of(policy, Some(&[])), routes, agents, groups: vec![] };
        holders.groups = groups.into_iter().filter(|group| holders.includes(holders.first_of(group))).collect();
        Some(holders)
    }

    fn first_of(&self, group: &[usize]) -> &'a Person {
        &self.policy.people.all()[group[0]]
    }

    fn gives(&self, reach: &Reach, person: &Person) -> bool {
        reach.gives_area(self.policy, person, self.index)
    }

    fn includes(&self, person: &Person) -> bool {
        // Most people have no role for it, which is quicker to see than to try every route.
        self.roles_of(person).next().is_some()
            && (self.needs_no_agent(person) || self.routes.iter().any(|route| self.gives(route.reach, person)))
    }

    fn route_of(&self, id: AgentId) -> Option<&Route<'a>> {
        self.agents.iter().find(|(agent, _)| agent.id == id).map(|(_, route)| &self.routes[*route])
    }

    fn groups_through(&self, reach: &Reach) -> impl Iterator<Item = &Vec<usize>> {
        self.groups.iter().filter(|group| self.gives(reach, self.first_of(group)))
    }

    /// Those who have it through `agent`; without one, through any agent or none. In alphabetical order.
    pub fn people(&self, agent: Option<AgentId>, search: &Search) -> Vec<&'a Person> {
        let groups: Vec<_> = match agent {
            None => self.groups.iter().collect(),
            Some(id) => self.route_of(id).into_iter().flat_map(|route| self.groups_through(route.reach)).collect(),
        };
        let people = &self.policy.people;
        let mut positions: Vec<_> = groups.into_iter().flatten().filter(|&&at| people.matches(at, search)).collect();
        positions.sort_unstable();
        positions.into_iter().map(|&position| &people.all()[position]).collect()
    }

    pub fn count(&self) -> usize {
        self.groups.iter().map(Vec::len).sum()
    }

    pub fn count_through(&self, agent: AgentId) -> usize {
        let count = |reach| self.groups_through(reach).map(Vec::len).sum();
        self.route_of(agent).map_or(0, |route| *route.people.get_or_init(|| count(route.reach)))
    }

    /// The agents through which `person` has it; without one, through which anyone does. In alphabetical order.
    pub fn agents(&self, person: Option<&Person>) -> Vec<&'a Agent> {
        let is_open = |&Route { reach, .. }: &Route| match person {
            Some(person) => self.gives(reach, person),
            None => self.groups_through(reach).next().is_some(),
        };
        let open: Vec<_> = self.routes.iter().map(is_open).collect();
        self.agents.iter().filter(|(_, route)| open[*route]).map(|(agent, _)| *agent).collect()
    }

    pub fn needs_no_agent(&self, person: &Person) -> bool {
        self.gives(&self.direct, person)
    }

    /// Those of the person's roles that give it.
    pub fn roles_of(&self, person: &Person) -> impl Iterator<Item = &'a Role> {
        let roles = person.roles.iter().filter_map(|id| self.policy.roles.get(*id));
        roles.filter(|(_, areas)| areas.contains(self.index)).map(|(role, _)| role)
    }
}
