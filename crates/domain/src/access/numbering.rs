//! Building a [`Catalog`]: giving each capability its position, and working out what depends on what.

use std::{borrow::Cow, collections::BTreeMap};

use super::{
    Capability, Catalog, Item,
    catalog::{Dependency, Masks, Slot},
};
use crate::{
    Keyed,
    area::{AREAS, Area, AreaKind, Endpoint, Level},
    skill::Skill,
    tools::{Listing, TOOLS, Tool, ToolGroup},
};

impl Catalog {
    /// The built-in areas and tools, with those that a tenant's connections add.
    pub fn new(skills: &[Skill], own_areas: Vec<Area>, own_tools: Vec<Tool>) -> Self {
        let tables: Vec<_> = own_areas.iter().filter(|area| area.kind == AreaKind::Tables).cloned().collect();
        let built_in = TOOLS.iter().map(|tool| match tool.group {
            ToolGroup::Crm if !tables.is_empty() => {
                Cow::Owned(Tool { areas: [&tool.areas[..], &tables].concat(), ..tool.clone() })
            }
            _ => Cow::Borrowed(tool),
        });
        let tools: Vec<_> = built_in.chain(own_tools.into_iter().map(Cow::Owned)).collect();
        let mut areas: Vec<_> = AREAS.iter().cloned().chain(own_areas).collect();
        areas.sort_by_key(|area| area.kind);
        let mut catalog = Self {
            area_by_key: areas.iter().map(|area| area.key.clone()).zip(0..).collect(),
            tool_by_name: tools.iter().map(|tool| tool.name.clone()).zip(0..).collect(),
            areas: areas.into_iter().map(|area| (area, Default::default())).collect(),
            tools: tools.into_iter().map(|tool| (tool, Default::default())).collect(),
            ..Self::default()
        };
        catalog.number(skills);
        catalog.index_skills();
        catalog.link();
        catalog.masks = Masks::new(&catalog);
        catalog
    }

    fn number(&mut self, skills: &[Skill]) {
        let mut has_a_tool = vec![[false; 2]; self.areas.len()];
        for (tool, _) in &self.tools {
            for area in tool.areas.iter().filter_map(|area| self.area_by_key.get(&area.key)) {
                has_a_tool[*area][usize::from(tool.level == Level::Write)] = true;
            }
        }
        for &endpoint in Endpoint::ALL {
            let mut add = |slot| {
                self.slots.push((endpoint, slot));
                Some(self.slots.len() - 1)
            };
            for (index, (area, positions)) in self.areas.iter_mut().enumerate() {
                for (step, level) in [Level::Read, Level::Write].into_iter().enumerate() {
                    if has_a_tool[index][step] && area.decided_by(endpoint).is_some() {
                        positions[endpoint as usize][step] = add(Slot::Area(index, level));
                    }
                }
            }
            for (index, (tool, positions)) in self.tools.iter_mut().enumerate() {
                positions[endpoint as usize] = tool.is_on(endpoint).then(|| add(Slot::Tool(index))).flatten();
            }
            for skill in skills.iter().filter(|skill| skill.endpoint == endpoint && skill.version > 0) {
                add(Slot::Skill(skill.id));
            }
        }
    }

    fn index_skills(&mut self) {
        let nothing = self.nothing();
        for (index, &(endpoint, slot)) in self.slots.iter().enumerate() {
            let item = match slot {
                Slot::Area(area, _) if self.areas[area].0.kind == AreaKind::Section => {
                    self.areas[area].0.key.to_string()
                }
                Slot::Skill(id) => id.to_string(),
                _ => continue,
            };
            self.skills[endpoint as usize].entry(item).or_insert_with(|| nothing.clone()).insert(index);
        }
    }

    fn link(&mut self) {
        let (mut tools_by_areas, mut tools_by_area) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
        for (index, Capability { endpoint, item }) in self.capabilities().enumerate() {
            let Item::Tool(tool) = item else { continue };
            let areas: Vec<_> = tool.areas.iter().filter_map(|area| self.area(endpoint, area, tool.level)).collect();
            areas.iter().for_each(|&area| tools_by_area.entry(area).or_default().push(index));
            if !tool.areas.is_empty() {
                tools_by_areas.entry(areas).or_default().push(index);
            }
        }
        let mut areas_by_tools = BTreeMap::<_, Vec<_>>::new();
        tools_by_area.into_iter().for_each(|(area, tools)| areas_by_tools.entry(tools).or_default().push(area));

        let dependency = |(needs, dependents)| Dependency { needs: self.of(needs), dependents: self.of(dependents) };
        let has_one_area = |dependency: &Dependency| dependency.needs.count_ones(..) == 1;
        let (one, several): (Vec<_>, Vec<_>) = tools_by_areas.into_iter().map(dependency).partition(has_one_area);
        self.areas_need_tool = areas_by_tools.into_iter().map(dependency).collect();
        self.with_several_areas = several.len();
        self.tools_need_area = several.into_iter().chain(one).collect();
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
