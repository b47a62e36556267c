//! The rules themselves. Each becomes a gate: what it lets through, whose it is, and why it stops the rest.

use std::collections::BTreeSet;

use super::{Catalog, Item, Permissions};
use crate::{
    AgentId, Keyed, RoleId,
    agent::{Agent, Origin},
    area::{Area, Endpoint},
    layer::Limits,
    people::Person,
    policy::{Policy, Unavailable},
    role::Role,
};

/// The level at fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Person,
    Agent(AgentId, Origin),
}

impl Source {
    pub fn agent(self) -> Option<AgentId> {
        match self {
            Self::Person => None,
            Self::Agent(id, _) => Some(id),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The agent is unknown, or its ancestors do not lead to a root.
    BrokenChain,
    /// The agent is neither the pinned one nor below it.
    OutsidePin,
    Blocked,
    Disabled,
    Unpublished,
    Audience,
    /// None of the level's roles is for this endpoint.
    NoRoleForEndpoint,
    /// The level's roles give too little.
    Roles,
    /// Only a role that requires another pin would give it.
    RoleRequiresAgent,
    Skills,
    Tools,
    /// The active agent lacks the email tick.
    EmailTick,
    /// Email needs an agent.
    NoAgent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Denial {
    pub source: Source,
    pub cause: Cause,
}

/// Each gate, with what has passed it and all before it.
pub(super) type Stages = Vec<(Denial, Permissions)>;

#[derive(Debug)]
pub(super) struct Gates<'a> {
    policy: &'a Policy,
    /// The pinned agent and its ancestors.
    pinned: Vec<AgentId>,
    gates: Vec<(Denial, Permissions)>,
}

pub(super) fn works_under(role: &Role, pinned: &[AgentId]) -> bool {
    role.definition.requires.listed().is_none_or(|required| pinned.iter().any(|id| required.contains(id)))
}

/// The first area in which `role` gives more than the person's own roles do on a grant pinned to the last of `chain`.
pub fn role_excess<'a>(policy: &'a Policy, role: &Role, person: &Person, chain: &[AgentId]) -> Option<&'a Area> {
    let held = person.roles.iter().filter_map(|id| policy.roles.get(*id)).filter(|(role, _)| works_under(role, chain));
    let own = union(&policy.catalog.nothing(), held.map(|(_, areas)| areas));
    let (_, given) = policy.roles.get(role.id)?;
    given.difference(&own).find_map(|index| match policy.catalog.capability(index).item {
        Item::Area(area, _) => Some(area),
        _ => None,
    })
}

impl<'a> Gates<'a> {
    pub fn new(policy: &'a Policy, pinned: &[&Agent]) -> Self {
        Self { policy, pinned: pinned.iter().map(|agent| agent.id).collect(), gates: Vec::new() }
    }

    fn catalog(&self) -> &'a Catalog {
        &self.policy.catalog
    }

    fn add(&mut self, source: Source, cause: Cause, allows: Permissions) {
        self.gates.push((Denial { source, cause }, allows));
    }

    fn add_closed(&mut self, source: Source, cause: Cause) {
        self.add(source, cause, self.catalog().masks.recovery.clone());
    }

    pub fn remove(&mut self, source: Source) {
        self.gates.retain(|(denial, _)| denial.source != source);
    }

    /// An agent that cannot be used leaves only the recovery tools. It never falls back to no agent.
    pub fn add_availability(&mut self, agent: Option<AgentId>, pin: Option<AgentId>) {
        let own = |id| Source::Agent(id, Origin::Own);
        if let Some(pin) = pin
            && !self.policy.chain(agent).unwrap_or_default().iter().any(|level| level.id == pin)
        {
            self.add_closed(own(pin), Cause::OutsidePin);
        }
        let Some(id) = agent else { return };
        match self.policy.unavailable(id) {
            Some(Unavailable::Broken) => self.add_closed(own(id), Cause::BrokenChain),
            Some(Unavailable::Blocked(at)) => self.add_closed(own(at.id), Cause::Blocked),
            Some(Unavailable::Disabled(at)) => self.add_closed(own(at.id), Cause::Disabled),
            Some(Unavailable::Unpublished(at)) => self.add_closed(own(at.id), Cause::Unpublished),
            None => {}
        }
    }

    pub fn add_person(&mut self, roles: &BTreeSet<RoleId>) {
        self.add_roles(Source::Person, roles);
    }

    pub fn add_audiences(&mut self, chain: &[&Agent], person: &Person) {
        for agent in chain {
            for (origin, _) in agent.limits().filter(|(_, limits)| !limits.audience.includes(person.id, &person.roles))
            {
                self.add_closed(Source::Agent(agent.id, origin), Cause::Audience);
            }
        }
    }

    pub fn add_chain(&mut self, chain: &[&Agent]) {
        for agent in chain {
            for (origin, limits) in agent.limits() {
                self.add_layers(Source::Agent(agent.id, origin), limits);
            }
        }
    }

    /// Email is never inherited: the active agent itself must have the tick.
    pub fn add_email_tick(&mut self, active: Option<&Agent>) {
        let masks = &self.catalog().masks;
        let all_but_email = || &masks.everything ^ &masks.email;
        match active {
            None => self.add(Source::Person, Cause::NoAgent, all_but_email()),
            Some(agent) if agent.definition.limits.send_email => {}
            Some(agent) => self.add(Source::Agent(agent.id, Origin::Own), Cause::EmailTick, all_but_email()),
        }
    }

    /// An item that is unknown, because it was deleted or is not yet published, simply adds nothing.
    fn add_layers(&mut self, source: Source, limits: &Limits) {
        let catalog = self.catalog();
        if let Some(roles) = limits.roles.listed() {
            self.add_roles(source, roles);
        }
        for &endpoint in Endpoint::ALL {
            if let Some(items) = limits.skills.on(endpoint).listed() {
                let ticked = items.iter().filter_map(|item| catalog.skill(endpoint, item));
                self.add(source, Cause::Skills, union(&catalog.masks.beyond_skills_tab[endpoint as usize], ticked));
            }
        }
        if let Some(names) = limits.tools.listed() {
            let mut allows = catalog.masks.beyond_tools_tab.clone();
            allows.extend(names.iter().flat_map(|name| catalog.tool(name)));
            match limits.send_email {
                true => allows.union_with(&catalog.masks.email),
                false => allows.difference_with(&catalog.masks.email),
            }
            self.add(source, Cause::Tools, allows);
        }
    }

    /// Roles count as permissions, not as ids: the highest level among them.
    fn add_roles(&mut self, source: Source, ids: &BTreeSet<RoleId>) {
        let masks = &self.catalog().masks;
        let policy = self.policy;
        let mut roles: Vec<_> = ids.iter().filter_map(|id| policy.roles.get(*id)).collect();
        let covered = |roles: &[(&Role, &Permissions)]| {
            let endpoints = roles.iter().map(|(role, _)| &masks.on_endpoint[role.definition.endpoint as usize]);
            // A person's `AI agents` and `Skills` lines count on every endpoint, with or without a role for it.
            union(&masks.recovery, endpoints.chain((source == Source::Person).then_some(&masks.authoring)))
        };
        let given = |roles: &[(&Role, &Permissions)]| union(&masks.not_areas, roles.iter().map(|(_, areas)| *areas));

        self.add(source, Cause::NoRoleForEndpoint, covered(&roles));
        self.add(source, Cause::Roles, given(&roles));
        let listed = roles.len();
        roles.retain(|(role, _)| works_under(role, &self.pinned));
        if roles.len() < listed {
            self.add(source, Cause::RoleRequiresAgent, &covered(&roles) & &given(&roles));
        }
    }

    pub fn usable(&self, chosen: impl Fn(Source) -> bool) -> Permissions {
        let mut passed = self.catalog().masks.everything.clone();
        for (_, allows) in self.gates.iter().filter(|(denial, _)| chosen(denial.source)) {
            passed.intersect_with(allows);
        }
        self.catalog().keep_usable(&mut passed);
        passed
    }

    pub fn first(&self) -> Option<Denial> {
        self.gates.first().map(|(denial, _)| *denial)
    }

    pub fn stages(&self, settle: fn(&Catalog, &mut Permissions)) -> Stages {
        let mut passed = self.catalog().masks.everything.clone();
        let stage = |(denial, allows): &(Denial, Permissions)| {
            passed.intersect_with(allows);
            settle(self.catalog(), &mut passed);
            (*denial, passed.clone())
        };
        self.gates.iter().map(stage).collect()
    }
}

fn union<'a>(start: &Permissions, others: impl Iterator<Item = &'a Permissions>) -> Permissions {
    let mut all = start.clone();
    others.for_each(|other| all.union_with(other));
    all
}
