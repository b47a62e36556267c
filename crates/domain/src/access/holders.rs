//! The reverse question: who has a level on an area, and through which agents.
//!
//! Grants count as pinned. The work is done per kind of route and per distinct set of roles.

use std::collections::HashMap;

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

pub struct Holders<'a> {
    policy: &'a Policy,
    /// The area and level, in the catalog.
    index: usize,
    /// The reach of a grant with no agent.
    direct: Reach,
    /// One reach for each set of agents that admit the same people.
    routes: Vec<&'a Reach>,
    /// The usable agents whose ceiling has the area, in alphabetical order, each with its position in `routes`.
    agents: Vec<(&'a Agent, usize)>,
    /// People whom no route tells apart, and who have a role that gives the area.
    groups: Vec<Vec<usize>>,
}

impl<'a> Holders<'a> {
    /// Write includes Read, so it stands in where an area has nothing to read. `None` if the endpoint lacks the area.
    pub fn of(policy: &'a Policy, endpoint: Endpoint, area: &Area, level: Level) -> Option<Self> {
        let index = [level, Level::Write].into_iter().find_map(|level| policy.catalog.area(endpoint, area, level))?;
        let (mut routes, mut agents, mut known) = (Vec::new(), Vec::new(), HashMap::new());
        for agent in policy.agents() {
            let reach = policy.reach(agent.id).filter(|reach| reach.ceiling.contains(index));
            let Some(reach) = reach.filter(|_| policy.unavailable(agent.id).is_none()) else { continue };
            let route = *known.entry((&reach.audiences, &reach.required)).or_insert_with(|| {
                routes.push(reach);
                routes.len() - 1
            });
            agents.push((agent, route));
        }
        let groups = alike(&policy.people, routes.iter().flat_map(|reach| &reach.audiences));
        let mut holders = Self { policy, index, direct: Reach::of(policy, Some(&[])), routes, agents, groups: vec![] };
        let has_a_role = |group: &Vec<usize>| holders.roles_of(holders.first_of(group)).next().is_some();
        holders.groups = groups.into_iter().filter(has_a_role).collect();
        Some(holders)
    }

    fn first_of(&self, group: &[usize]) -> &'a Person {
        &self.policy.people.all()[group[0]]
    }

    fn gives(&self, reach: &Reach, person: &Person) -> bool {
        reach.gives_area(self.policy, person, self.index)
    }

    fn groups_through(&self, reaches: Vec<&Reach>) -> impl Iterator<Item = &Vec<usize>> {
        self.groups.iter().filter(move |group| reaches.iter().any(|reach| self.gives(reach, self.first_of(group))))
    }

    fn route_of(&self, id: AgentId) -> Vec<&Reach> {
        self.agents.iter().find(|(agent, _)| agent.id == id).map(|(_, route)| self.routes[*route]).into_iter().collect()
    }

    /// Those who have it through `agent`; without one, through any agent or none. In alphabetical order.
    pub fn people(&self, agent: Option<AgentId>, search: &Search) -> Vec<&'a Person> {
        let every_route = || [&self.direct].into_iter().chain(self.routes.iter().copied()).collect();
        let people = &self.policy.people;
        let mut positions: Vec<_> =
            self.groups_through(agent.map_or_else(every_route, |id| self.route_of(id))).flatten().copied().collect();
        positions.retain(|&position| people.matches(position, search));
        positions.sort_unstable();
        positions.into_iter().map(|position| &people.all()[position]).collect()
    }

    pub fn count_through(&self, agent: AgentId) -> usize {
        self.groups_through(self.route_of(agent)).map(Vec::len).sum()
    }

    /// The agents through which `person` has it; without one, through which anyone does. In alphabetical order.
    pub fn agents(&self, person: Option<&Person>) -> Vec<&'a Agent> {
        let is_open = |reach: &&Reach| match person {
            Some(person) => self.gives(reach, person),
            None => self.groups_through(vec![reach]).next().is_some(),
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
