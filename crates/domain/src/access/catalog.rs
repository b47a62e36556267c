//! Everything that can be allowed in a tenant, numbered, so that a set of permissions is a few machine words.

use std::collections::HashMap;

use fixedbitset::FixedBitSet;
use sha2::{Digest, Sha256};

use crate::{
    Keyed, SkillId,
    area::{Area, AreaKind, Endpoint, Level},
    role::RoleDefinition,
    skill::Skill,
    tools::{Listing, TOOLS, Tool},
};

/// Positions in a [`Catalog`].
pub type Permissions = FixedBitSet;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Item {
    Area(&'static Area, Level),
    Tool(&'static Tool),
    Skill(SkillId),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Capability {
    pub endpoint: Endpoint,
    pub item: Item,
}

/// `dependents` mean nothing unless at least one of `needs` is allowed.
#[derive(Debug)]
struct Dependency {
    needs: Permissions,
    dependents: Permissions,
}

#[derive(Debug, Default)]
pub struct Catalog {
    capabilities: Vec<Capability>,
    /// By endpoint and area key: the positions of Read and of Write.
    areas: HashMap<(Endpoint, &'static str), [Option<usize>; 2]>,
    /// By tool name: the tool on each of its endpoints.
    tools: HashMap<&'static str, Permissions>,
    /// By endpoint, then by section key or skill id: what ticking it keeps.
    skills: [HashMap<String, Permissions>; 3],
    /// Those with several areas come first.
    tools_need_area: Vec<Dependency>,
    with_several_areas: usize,
    areas_need_tool: Vec<Dependency>,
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

fn works_on(tool: &Tool, area: &Area, level: Level) -> bool {
    tool.level == level && tool.areas.contains(&area)
}

impl Catalog {
    pub fn new(skills: &[Skill]) -> Self {
        let mut catalog = Self::default();
        for &endpoint in Endpoint::ALL {
            let areas = endpoint.areas().flat_map(|area| [Level::Read, Level::Write].map(|level| (area, level)));
            let areas = areas.filter(|(area, level)| TOOLS.iter().any(|tool| works_on(tool, area, *level)));
            let tools = TOOLS.iter().filter(|tool| tool.is_on(endpoint)).map(Item::Tool);
            let skills = skills.iter().filter(|skill| skill.endpoint == endpoint && skill.version > 0);
            let items = areas.map(|(area, level)| Item::Area(area, level)).chain(tools);
            let items = items.chain(skills.map(|skill| Item::Skill(skill.id)));
            catalog.capabilities.extend(items.map(|item| Capability { endpoint, item }));
        }
        catalog.index();
        catalog.link();
        catalog.masks = Masks::new(&catalog);
        catalog
    }

    fn index(&mut self) {
        let nothing = self.nothing();
        for (index, &Capability { endpoint, item }) in self.capabilities.iter().enumerate() {
            let mut tick = |key| self.skills[endpoint as usize].entry(key).or_insert(nothing.clone()).insert(index);
            match item {
                Item::Area(area, level) => {
                    if area.kind == AreaKind::Section {
                        tick(area.key.to_owned());
                    }
                    self.areas.entry((endpoint, area.key)).or_default()[usize::from(level == Level::Write)] =
                        Some(index);
                }
                Item::Tool(tool) => self.tools.entry(&tool.name).or_insert(nothing.clone()).insert(index),
                Item::Skill(id) => tick(id.to_string()),
            }
        }
    }

    fn link(&mut self) {
        let (mut tools_need_area, mut areas_need_tool) = (Vec::<Dependency>::new(), Vec::<Dependency>::new());
        for (index, own) in self.capabilities.iter().enumerate() {
            let needs = self.select(|other| match (own.item, other.item) {
                (Item::Tool(tool), Item::Area(area, level)) | (Item::Area(area, level), Item::Tool(tool)) => {
                    other.endpoint == own.endpoint && works_on(tool, area, level)
                }
                _ => false,
            });
            let list = if matches!(own.item, Item::Tool(_)) { &mut tools_need_area } else { &mut areas_need_tool };
            if let Some(same) = list.iter_mut().find(|dependency| dependency.needs == needs) {
                same.dependents.insert(index);
            } else if !needs.is_clear() {
                let mut dependents = self.nothing();
                dependents.insert(index);
                list.push(Dependency { needs, dependents });
            }
        }
        let has_one_area = |dependency: &Dependency| dependency.needs.count_ones(..) == 1;
        tools_need_area.sort_by_key(has_one_area);
        self.with_several_areas = tools_need_area.partition_point(|dependency| !has_one_area(dependency));
        (self.tools_need_area, self.areas_need_tool) = (tools_need_area, areas_need_tool);
    }

    pub fn capabilities(&self) -> &[Capability] {
        &self.capabilities
    }

    pub fn nothing(&self) -> Permissions {
        Permissions::with_capacity(self.capabilities.len())
    }

    pub fn select(&self, wanted: impl Fn(&Capability) -> bool) -> Permissions {
        let mut selected = self.nothing();
        selected.extend((0..self.capabilities.len()).filter(|&index| wanted(&self.capabilities[index])));
        selected
    }

    pub fn list<'a>(&'a self, permissions: &'a Permissions) -> impl Iterator<Item = Capability> {
        permissions.ones().map(|index| self.capabilities[index])
    }

    /// `None` where there is nothing to allow, as with Read on Email.
    pub fn area(&self, endpoint: Endpoint, area: &Area, level: Level) -> Option<usize> {
        let [read, write] = *self.areas.get(&(endpoint, area.key))?;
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

    /// The tool of this name, on each endpoint that has it.
    pub fn tool(&self, name: &str) -> Option<&Permissions> {
        self.tools.get(name)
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
                Item::Area(area, level) => [area.key, ":", level.key()].iter().for_each(|part| hash.update(part)),
                Item::Tool(tool) => hash.update(&tool.name),
                Item::Skill(id) => hash.update(id.0.as_bytes()),
            }
            hash.update("\n");
        }
        hash.finalize().into()
    }

    pub(crate) fn given_by(&self, role: &RoleDefinition) -> Permissions {
        self.select(|capability| {
            matches!(capability.item, Item::Area(area, level)
                if area.decided_by(capability.endpoint) == Some(role.endpoint) && role.level(area) >= level)
        })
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

impl Masks {
    fn new(catalog: &Catalog) -> Self {
        let listing = |capability: &Capability| match capability.item {
            Item::Tool(tool) => Some(tool.listing),
            _ => None,
        };
        let in_skills_tab = |item: Item| match item {
            Item::Area(area, _) => area.kind == AreaKind::Section,
            Item::Tool(_) => false,
            Item::Skill(_) => true,
        };
        let endpoints = [Endpoint::Bc, Endpoint::Crm, Endpoint::Mcp];
        Self {
            everything: catalog.select(|_| true),
            recovery: catalog.select(|each| listing(each) == Some(Listing::Recovery)),
            email: catalog.select(|each| listing(each) == Some(Listing::OwnTick)),
            not_areas: catalog.select(|each| !matches!(each.item, Item::Area(..))),
            authoring: catalog.select(|each| match each.item {
                Item::Area(area, _) => area.kind == AreaKind::Authoring,
                Item::Tool(tool) => tool.areas.iter().any(|area| area.kind == AreaKind::Authoring),
                Item::Skill(_) => false,
            }),
            on_endpoint: endpoints.map(|endpoint| catalog.select(|each| each.endpoint == endpoint)),
            beyond_skills_tab: endpoints
                .map(|endpoint| catalog.select(|each| each.endpoint != endpoint || !in_skills_tab(each.item))),
            beyond_tools_tab: catalog.select(|each| !matches!(listing(each), Some(Listing::Listed | Listing::OwnTick))),
        }
    }
}
