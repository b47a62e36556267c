//! The access rule as its documentation words it, with plain sets and no regard for speed.
//!
//! It shares with the real one only the tables of built-in areas and tools.

use std::collections::BTreeSet;

use plure_domain::{
    AgentId, Keyed, RoleId, SkillId,
    access::{Access, Capability, Catalog, Item, Permissions},
    agent::{Agent, Origin},
    area::{Area, AreaKind, Endpoint, Level},
    layer::{Audience, Layer, Limits},
    people::Person,
    policy::Policy,
    role::RoleDefinition,
    tools::{Listing, TOOLS},
};

use crate::{
    connections::{Needs, SERVER_TOOLS, every_area},
    tenants::{Grant, Tenant},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Thing {
    Area(&'static str, Level),
    Tool(&'static str),
    Skill(SkillId),
}

pub type Allowed = BTreeSet<(Endpoint, Thing)>;

pub fn name(Capability { endpoint, item }: Capability) -> (Endpoint, Thing) {
    match item {
        Item::Area(area, level) => {
            (endpoint, Thing::Area(&every_area().find(|known| *known == area).unwrap().key, level))
        }
        Item::Tool(tool) => {
            let mut names = TOOLS.iter().map(|tool| &*tool.name).chain(SERVER_TOOLS);
            (endpoint, Thing::Tool(names.find(|name| *name == tool.name).unwrap()))
        }
        Item::Skill(id) => (endpoint, Thing::Skill(id)),
    }
}

pub fn named(catalog: &Catalog, permissions: &Permissions) -> Allowed {
    catalog.list(permissions).map(name).collect()
}

/// The real rule's answer, in the model's terms.
pub fn real(policy: &Policy, grant: Grant) -> Allowed {
    named(&policy.catalog, Access::effective(policy, grant.person, grant.agent, grant.pin).allowed())
}

pub fn recovery_tools() -> Allowed {
    let names = ["select_agent", "plure_list_agents", "plure_current_agent", "select_tenant"];
    Endpoint::ALL.iter().flat_map(|&endpoint| names.map(|name| (endpoint, Thing::Tool(name)))).collect()
}

/// The root first. `None` if an agent is missing, or if there are more than three levels below the root.
pub fn chain(tenant: &Tenant, last: Option<AgentId>) -> Option<Vec<&Agent>> {
    let (mut chain, mut next) = (Vec::new(), last);
    for _ in 0..4 {
        if let Some(id) = next {
            chain.insert(0, tenant.agent(id)?);
            next = chain[0].definition.parent;
        }
    }
    next.is_none().then_some(chain)
}

pub fn limits_of(agent: &Agent) -> Vec<(Origin, &Limits)> {
    let mut all = Vec::new();
    all.extend(agent.system.iter().map(|system| (Origin::System, &system.definition.limits)));
    all.extend(agent.definition.kept.iter().map(|kept| (Origin::Kept, &kept.limits)));
    all.push((Origin::Own, &agent.definition.limits));
    all
}

pub fn is_published(agent: &Agent) -> bool {
    agent.version > 0 || agent.system.is_some()
}

pub fn admits(limits: &Limits, person: &Person) -> bool {
    match &limits.audience {
        Audience::Everyone => true,
        Audience::Roles(roles) => roles.iter().any(|role| person.roles.contains(role)),
        Audience::People(people) => people.contains(&person.id),
    }
}

/// The grant's chain, if the person may use all of it and the pin is on it.
pub fn usable_chain<'a>(tenant: &'a Tenant, Grant { person, agent, pin }: Grant) -> Option<Vec<&'a Agent>> {
    let levels = chain(tenant, agent)?;
    let is_usable = |agent: &&Agent| {
        let is_on = is_published(agent) && !agent.disabled && agent.staff_block.is_none();
        is_on && limits_of(agent).iter().all(|(_, limits)| admits(limits, person))
    };
    (levels.iter().all(is_usable) && pin.is_none_or(|pin| levels.iter().any(|agent| agent.id == pin))).then_some(levels)
}

pub fn effective(tenant: &Tenant, grant: Grant) -> Allowed {
    let Some(levels) = usable_chain(tenant, grant) else { return recovery_tools() };
    Rules { person: Some(grant.person), ..Rules::of_chain(tenant, &levels, grant.pin) }.allowed()
}

/// The most that anyone could do on a grant pinned to `agent`, were it enabled.
pub fn ceiling(tenant: &Tenant, agent: AgentId) -> Allowed {
    match chain(tenant, Some(agent)).filter(|levels| levels.iter().all(|level| is_published(level))) {
        Some(levels) => Rules::of_chain(tenant, &levels, Some(agent)).allowed(),
        None => recovery_tools(),
    }
}

/// Everything that has a say in a call, once the agent is known to be available.
pub struct Rules<'a> {
    pub tenant: &'a Tenant,
    pub pin: Option<AgentId>,
    pub person: Option<&'a Person>,
    pub limits: Vec<&'a Limits>,
    pub email_ticked: bool,
}

impl<'a> Rules<'a> {
    fn of_chain(tenant: &'a Tenant, levels: &[&'a Agent], pin: Option<AgentId>) -> Self {
        let limits = levels.iter().flat_map(|agent| limits_of(agent)).map(|(_, limits)| limits).collect();
        let email_ticked = levels.last().is_some_and(|active| active.definition.limits.send_email);
        Self { tenant, pin, person: None, limits, email_ticked }
    }

    /// Those of `ids` that exist, are for `endpoint`, and do not require another pin.
    fn working(&self, ids: &BTreeSet<RoleId>, endpoint: Endpoint) -> Vec<&'a RoleDefinition> {
        let pinned = chain(self.tenant, self.pin).unwrap_or_default();
        let works = |role: &&RoleDefinition| match &role.requires {
            Layer::Inherit => true,
            Layer::Only(required) => pinned.iter().any(|agent| required.contains(&agent.id)),
        };
        let roles = self.tenant.roles.iter().filter(|role| ids.contains(&role.id)).map(|role| &role.definition);
        roles.filter(|role| role.endpoint == endpoint).filter(works).collect()
    }

    fn agents_roles(&self) -> impl Iterator<Item = &'a BTreeSet<RoleId>> {
        self.limits.iter().filter_map(|limits| limits.roles.listed())
    }

    /// The highest level among one list's roles, then the lowest across the lists.
    pub fn level_by_roles(&self, endpoint: Endpoint, area: &Area) -> Level {
        let deciding = if area.kind == AreaKind::Authoring { Endpoint::Bc } else { endpoint };
        let highest = |ids| {
            let levels = self.working(ids, deciding).into_iter().filter_map(|role| role.levels.get(&*area.key));
            levels.copied().max().unwrap_or(Level::None)
        };
        let lists = self.agents_roles().chain(self.person.map(|person| &person.roles));
        lists.map(highest).min().unwrap_or(Level::Write)
    }

    fn keeps_skill(&self, endpoint: Endpoint, item: &str) -> bool {
        self.limits.iter().all(|limits| limits.skills.on(endpoint).listed().is_none_or(|items| items.contains(item)))
    }

    fn keeps_tool(&self, tool: &Needs) -> bool {
        let mut restricting = self.limits.iter().filter(|limits| limits.tools != Layer::Inherit);
        match tool.listing {
            Listing::Listed => restricting.all(|limits| limits.tools.items().any(|name| name == tool.name)),
            Listing::OwnTick => self.email_ticked && restricting.all(|limits| limits.send_email),
            Listing::AlwaysOn | Listing::Recovery => true,
        }
    }

    fn allowed_on(&self, endpoint: Endpoint) -> Vec<Thing> {
        if self.agents_roles().any(|ids| self.working(ids, endpoint).is_empty()) {
            return Vec::new();
        }
        let person_has_role = self.person.is_none_or(|person| !self.working(&person.roles, endpoint).is_empty());
        let level = |area: &Area| match (area.kind, endpoint) {
            (AreaKind::Section, Endpoint::Bc) if self.keeps_skill(endpoint, &area.key) => {
                self.level_by_roles(endpoint, area)
            }
            (AreaKind::Tables, Endpoint::Crm)
            | (AreaKind::Server, Endpoint::Mcp)
            | (AreaKind::Authoring | AreaKind::Common, _) => self.level_by_roles(endpoint, area),
            _ => Level::None,
        };
        let levels: Vec<_> = every_area().map(|area| (area, level(area))).collect();

        let mut things = Vec::new();
        for tool in self.tenant.connected.tools().iter().filter(|tool| self.keeps_tool(tool)) {
            // An area counts as allowed only while some allowed tool can work on it.
            for (area, _) in
                levels.iter().filter(|(area, level)| *level >= tool.level && tool.areas.contains(&&*area.key))
            {
                things.extend([Thing::Tool(tool.name), Thing::Area(&area.key, tool.level)]);
            }
            if tool.areas.is_empty() && person_has_role {
                things.push(Thing::Tool(tool.name));
            }
        }
        let skills = self.tenant.skills.iter().filter(|skill| skill.endpoint == endpoint && skill.version > 0);
        let kept = skills.filter(|skill| person_has_role && self.keeps_skill(endpoint, &skill.id.to_string()));
        things.extend(kept.map(|skill| Thing::Skill(skill.id)));
        things
    }

    pub fn allowed(&self) -> Allowed {
        let on = |&endpoint| self.allowed_on(endpoint).into_iter().map(move |thing| (endpoint, thing));
        Endpoint::ALL.iter().flat_map(on).chain(recovery_tools()).collect()
    }
}

/// What is in `these` and not in `those`: a failure prints this rather than two long sets.
pub fn beyond(these: &Allowed, those: &Allowed) -> Vec<(Endpoint, Thing)> {
    these.difference(those).copied().collect()
}
