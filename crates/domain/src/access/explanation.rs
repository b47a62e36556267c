//! One grant's access on one endpoint, taken apart: what each level allows, and which is at fault for the rest.

use super::{Access, Denial, Item, Permissions, Source, gates::works_under};
use crate::{
    AgentId,
    agent::Agent,
    area::{Area, Endpoint, Level},
    people::Person,
    policy::Policy,
    role::Role,
    tools::Listing,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    /// Of an area.
    Level(Level),
    /// Of a tool or a skill.
    Allowed(bool),
}

impl Verdict {
    pub fn allows_anything(self) -> bool {
        !matches!(self, Self::Level(Level::None) | Self::Allowed(false))
    }
}

/// An area, a tool or a skill.
#[derive(Debug)]
pub struct Line<'a> {
    /// An area comes with the lowest level that is denied, or with its highest if none is.
    pub item: Item<'a>,
    /// What the person allows on their own, then each agent of the chain.
    pub by_level: Vec<Verdict>,
    pub result: Verdict,
    pub denial: Option<Denial>,
}

pub struct Explanation<'a> {
    /// The root first. If the chain is broken, only the active agent.
    pub chain: Vec<&'a Agent>,
    pub lines: Vec<Line<'a>>,
    /// Whether the result would differ with the pin where there is none, or without it where there is.
    pub pin_matters: bool,
    policy: &'a Policy,
    person: &'a Person,
    pinned: Vec<AgentId>,
    endpoint: Endpoint,
}

impl<'a> Explanation<'a> {
    /// With `is_pinned`, the grant is pinned to `agent`.
    pub fn of(
        policy: &'a Policy,
        person: &'a Person,
        agent: Option<&'a Agent>,
        is_pinned: bool,
        endpoint: Endpoint,
    ) -> Self {
        let (catalog, id) = (&policy.catalog, agent.map(|agent| agent.id));
        let access = Access::effective(policy, person, id, id.filter(|_| is_pinned));
        let chain = policy.chain(id).unwrap_or_else(|| agent.into_iter().collect());
        let levels = [None].into_iter().chain(chain.iter().map(|agent| Some(agent.id)));
        let columns: Vec<_> = levels.map(|level| access.allowed_by(|source| source.agent() == level)).collect();

        let line = |index: usize| {
            let item = catalog.capability(index).item;
            let verdict = |allowed: &Permissions| match item {
                Item::Area(area, _) => Verdict::Level(catalog.level(allowed, endpoint, area)),
                _ => Verdict::Allowed(allowed.contains(index)),
            };
            let by_level = columns.iter().map(verdict).collect();
            Line { item, by_level, result: verdict(access.allowed()), denial: access.denial(index) }
        };
        let of_area = |area: &Area| {
            let levels =
                [Level::Read, Level::Write].into_iter().filter_map(|level| catalog.area(endpoint, area, level));
            levels.reduce(|lower, higher| if access.allowed().contains(lower) { higher } else { lower })
        };
        let others = catalog.select(|each| each.endpoint == endpoint && !matches!(each.item, Item::Area(..)));
        let lines = catalog.areas_on(endpoint).filter_map(of_area).chain(others.ones()).map(line).collect();
        let pinned = chain.iter().filter(|_| is_pinned).map(|agent| agent.id).collect();
        let otherwise = Access::effective(policy, person, id, id.filter(|_| !is_pinned));
        let pin_matters =
            !(access.allowed() ^ otherwise.allowed()).is_disjoint(&catalog.masks.on_endpoint[endpoint as usize]);
        Self { chain, lines, pin_matters, policy, person, pinned, endpoint }
    }

    /// The position in [`Line::by_level`] of the level at fault.
    pub fn column_of(&self, source: Source) -> Option<usize> {
        match source {
            Source::Person => Some(0),
            Source::Agent(id, _) => self.chain.iter().position(|agent| agent.id == id).map(|depth| depth + 1),
        }
    }

    /// The roles that `source` holds or lists.
    pub fn roles_of(&self, source: Source) -> Vec<&'a Role> {
        let ids: Vec<_> = match source {
            Source::Person => self.person.roles.iter().collect(),
            Source::Agent(id, origin) => {
                let limits = self.policy.agent(id).into_iter().flat_map(Agent::limits).filter(|(of, _)| *of == origin);
                limits.flat_map(|(_, limits)| limits.roles.items()).collect()
            }
        };
        ids.into_iter().filter_map(|id| self.policy.role(*id)).collect()
    }

    /// The role of `source` that would give `item`, did it not require another pin.
    pub fn role_requiring_a_pin(&self, source: Source, item: Item) -> Option<&'a Role> {
        let gives = |role: &Role, area: &Area, level: Level| {
            area.decided_by(self.endpoint) == Some(role.definition.endpoint) && role.definition.level(area) >= level
        };
        let would_give = |role: &&Role| match item {
            Item::Area(area, level) => gives(role, area, level),
            Item::Tool(tool) if !tool.areas.is_empty() => tool.areas.iter().any(|area| gives(role, area, tool.level)),
            _ => role.definition.endpoint == self.endpoint,
        };
        self.roles_of(source).into_iter().filter(|role| !works_under(role, &self.pinned)).find(would_give)
    }

    /// Why the endpoint is closed altogether, if it is. Nothing less denies a tool that is always on.
    pub fn closed_by(&self) -> Option<(Denial, Item<'a>)> {
        let is_always_on = |line: &&Line| matches!(line.item, Item::Tool(tool) if tool.listing == Listing::AlwaysOn);
        self.lines.iter().find(is_always_on).and_then(|line| Some((line.denial?, line.item)))
    }
}
