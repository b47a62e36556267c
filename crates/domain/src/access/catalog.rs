//! Everything that can be allowed in a tenant, numbered, so that a set of permissions is a few machine words.

use std::{borrow::Cow, collections::HashMap};

use fixedbitset::FixedBitSet;
use sha2::{Digest, Sha256};

use crate::{
    Keyed, SkillId,
    area::{Area, Endpoint, Level},
    role::RoleDefinition,
    tools::Tool,
};

/// Positions in a [`Catalog`].
pub type Permissions = FixedBitSet;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Item<'a> {
    Area(&'a Area, Level),
    Tool(&'a Tool),
    Skill(SkillId),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Capability<'a> {
    pub endpoint: Endpoint,
    pub item: Item<'a>,
}

/// An [`Item`] by its place in the catalog's own lists.
#[derive(Clone, Copy, Debug)]
pub(super) enum Slot {
    Area(usize, Level),
    Tool(usize),
    Skill(SkillId),
}

/// `dependents` mean nothing unless at least one of `needs` is allowed.
#[derive(Debug)]
pub(super) struct Dependency {
    pub needs: Permissions,
    pub dependents: Permissions,
}

type ByEndpoint<T> = [T; 3];

#[derive(Debug, Default)]
pub struct Catalog {
    pub(super) slots: Vec<(Endpoint, Slot)>,
    /// Each with the positions of Read and of Write.
    pub(super) areas: Vec<(Area, ByEndpoint<[Option<usize>; 2]>)>,
    pub(super) area_by_key: HashMap<Cow<'static, str>, usize>,
    pub(super) tools: Vec<(Cow<'static, Tool>, ByEndpoint<Option<usize>>)>,
    pub(super) tool_by_name: HashMap<String, usize>,
    /// By section key or skill id: what ticking it keeps.
    pub(super) skills: ByEndpoint<HashMap<String, Permissions>>,
    /// Those with several areas come first.
    pub(super) tools_need_area: Vec<Dependency>,
    pub(super) with_several_areas: usize,
    pub(super) areas_need_tool: Vec<Dependency>,
    pub(super) masks: Masks,
}

/// Sets that gates are built from.
#[derive(Debug, Default)]
pub(super) struct Masks {
    pub everything: Permissions,
    pub recovery: Permissions,
    pub email: Permissions,
    pub not_areas: Permissions,
    /// `AI agents` and `Skills`, with their tools, on every endpoint.
    pub authoring: Permissions,
    pub on_endpoint: [Permissions; 3],
    pub beyond_skills_tab: [Permissions; 3],
    pub beyond_tools_tab: Permissions,
}

impl Catalog {
    pub fn capability(&self, index: usize) -> Capability<'_> {
        let (endpoint, slot) = self.slots[index];
        let item = match slot {
            Slot::Area(area, level) => Item::Area(&self.areas[area].0, level),
            Slot::Tool(tool) => Item::Tool(&self.tools[tool].0),
            Slot::Skill(id) => Item::Skill(id),
        };
        Capability { endpoint, item }
    }

    pub fn capabilities(&self) -> impl ExactSizeIterator<Item = Capability<'_>> {
        (0..self.slots.len()).map(|index| self.capability(index))
    }

    pub fn nothing(&self) -> Permissions {
        Permissions::with_capacity(self.slots.len())
    }

    pub fn of(&self, positions: impl IntoIterator<Item = usize>) -> Permissions {
        let mut these = self.nothing();
        these.extend(positions);
        these
    }

    pub fn select(&self, wanted: impl Fn(&Capability) -> bool) -> Permissions {
        self.of((0..self.slots.len()).filter(|&index| wanted(&self.capability(index))))
    }

    pub fn list<'a>(&'a self, permissions: &Permissions) -> impl Iterator<Item = Capability<'a>> {
        permissions.ones().map(|index| self.capability(index))
    }

    /// The built-in ones and the tenant's own; those that hold records first.
    pub fn areas(&self) -> impl Iterator<Item = &Area> {
        self.areas.iter().map(|(area, _)| area)
    }

    /// The areas that count on `endpoint`.
    pub fn areas_on(&self, endpoint: Endpoint) -> impl Iterator<Item = &Area> {
        self.areas().filter(move |area| area.decided_by(endpoint).is_some())
    }

    /// The areas to which a role of `endpoint` gives a level.
    pub fn role_areas(&self, endpoint: Endpoint) -> impl Iterator<Item = &Area> {
        self.areas().filter(move |area| area.decided_by(endpoint) == Some(endpoint))
    }

    pub fn find_area(&self, key: &str) -> Option<&Area> {
        self.area_by_key.get(key).map(|&index| &self.areas[index].0)
    }

    /// `None` where there is nothing to allow, as with Read on Email.
    pub fn area(&self, endpoint: Endpoint, area: &Area, level: Level) -> Option<usize> {
        let [read, write] = self.areas[*self.area_by_key.get(&area.key)?].1[endpoint as usize];
        match level {
            Level::None => None,
            Level::Read => read,
            Level::Write => write,
        }
    }

    /// The highest level of `area` in `permissions`.
    pub fn level(&self, permissions: &Permissions, endpoint: Endpoint, area: &Area) -> Level {
        let has = |level: &Level| self.area(endpoint, area, *level).is_some_and(|index| permissions.contains(index));
        [Level::Write, Level::Read].into_iter().find(has).unwrap_or_default()
    }

    /// The built-in ones, then those of the tenant's servers.
    pub fn tools(&self) -> impl Iterator<Item = &Tool> {
        self.tools.iter().map(|(tool, _)| &**tool)
    }

    /// Each once, on whichever endpoints `permissions` have it.
    pub fn tools_in<'a>(&'a self, permissions: &Permissions) -> impl Iterator<Item = &'a Tool> {
        let included = self.tools.iter().filter(|(_, own)| own.iter().flatten().any(|&at| permissions.contains(at)));
        included.map(|(tool, _)| &**tool)
    }

    pub fn find_tool(&self, name: &str) -> Option<&Tool> {
        self.tool_by_name.get(name).map(|&index| &*self.tools[index].0)
    }

    /// The position of the tool of this name on each endpoint that has it.
    pub fn tool(&self, name: &str) -> impl Iterator<Item = usize> + use<> {
        self.tool_by_name.get(name).map(|&index| self.tools[index].1).into_iter().flatten().flatten()
    }

    pub fn tool_on(&self, endpoint: Endpoint, name: &str) -> Option<usize> {
        self.tools[*self.tool_by_name.get(name)?].1[endpoint as usize]
    }

    /// What a tick in the `Skills` tab stands for: a section's levels, or a published custom skill.
    pub fn skill(&self, endpoint: Endpoint, item: &str) -> Option<&Permissions> {
        self.skills[endpoint as usize].get(item)
    }

    /// A digest of what `permissions` mean, equal across catalogs that number them differently.
    pub(super) fn fingerprint(&self, permissions: &Permissions) -> [u8; 32] {
        let mut hash = Sha256::new();
        for Capability { endpoint, item } in self.list(permissions) {
            hash.update(endpoint.key());
            match item {
                Item::Area(area, level) => [&*area.key, ":", level.key()].iter().for_each(|part| hash.update(part)),
                Item::Tool(tool) => hash.update(&tool.name),
                Item::Skill(id) => hash.update(id.0.as_bytes()),
            }
            hash.update("\n");
        }
        hash.finalize().into()
    }

    pub(crate) fn given_by(&self, role: &RoleDefinition) -> Permissions {
        let mut given = self.nothing();
        for (area, positions) in &self.areas {
            let endpoints = Endpoint::ALL.iter().filter(|&&endpoint| area.decided_by(endpoint) == Some(role.endpoint));
            let levels = role.level(area) as usize;
            given.extend(
                endpoints.flat_map(|&endpoint| positions[endpoint as usize].into_iter().take(levels).flatten()),
            );
        }
        given
    }

    pub(super) fn drop_tools_without_area(&self, permissions: &mut Permissions) {
        drop_unmet(&self.tools_need_area, permissions);
    }

    /// Drops tools with no area to work on, then areas with no tool to work on them.
    pub(super) fn keep_usable(&self, permissions: &mut Permissions) {
        self.drop_tools_without_area(permissions);
        drop_unmet(&self.areas_need_tool, permissions);
    }

    /// Narrows a person's usable set by an agent's. Only a tool with several areas can be in both and still lose
    /// its footing, so this does a small part of the work of [`Self::keep_usable`], for the same result.
    pub(super) fn narrow(&self, person: &mut Permissions, agent: &Permissions) {
        person.intersect_with(agent);
        drop_unmet(&self.tools_need_area[..self.with_several_areas], person);
    }
}

fn drop_unmet(dependencies: &[Dependency], permissions: &mut Permissions) {
    for Dependency { needs, dependents } in dependencies {
        if permissions.is_disjoint(needs) {
            permissions.difference_with(dependents);
        }
    }
}
