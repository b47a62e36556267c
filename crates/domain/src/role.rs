//! An MCP role: a level for each area of one endpoint.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    AgentId, Problems, RoleId,
    access::Catalog,
    area::{Area, AreaKind, Endpoint, Level},
    layer::Layer,
    msg,
};

pub const NAME_LIMIT: usize = 100;
pub const DESCRIPTION_LIMIT: usize = 500;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RoleDefinition {
    pub name: String,
    pub description: String,
    pub endpoint: Endpoint,
    /// By area key. An absent area is None.
    pub levels: BTreeMap<String, Level>,
    /// With `Only`, the role allows nothing unless the grant is pinned to one of these or to a descendant.
    pub requires: Layer<AgentId>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Role {
    pub id: RoleId,
    /// Raised by every edit, so that a stale tab is noticed.
    pub revision: i32,
    pub definition: RoleDefinition,
}

impl Role {
    pub fn name(&self) -> &str {
        &self.definition.name
    }
}

impl RoleDefinition {
    /// Every role starts with Write on Memory and Email, and None elsewhere.
    pub fn starting(name: &str, endpoint: Endpoint) -> Self {
        let levels = Area::of_kind(AreaKind::Common).map(|area| (area.key.to_string(), Level::Write)).collect();
        Self { name: name.to_owned(), description: String::new(), endpoint, levels, requires: Layer::Inherit }
    }

    pub fn level(&self, area: &Area) -> Level {
        self.levels.get(&*area.key).copied().unwrap_or_default()
    }

    pub fn tidy(&mut self, catalog: &Catalog) -> Problems {
        let mut problems = Problems::default();
        problems.check_name("name", &mut self.name, NAME_LIMIT);
        problems.check_text("description", &mut self.description, DESCRIPTION_LIMIT);
        self.levels.retain(|_, level| *level != Level::None);
        for key in self.levels.keys().filter(|key| !catalog.role_areas(self.endpoint).any(|area| area.key == **key)) {
            problems.add("levels", msg!("“{area}” is not an area of this role's endpoint.", area = key));
        }
        if self.requires.lists_nothing() {
            problems.add("requires", msg!("Tick at least one agent, or let the role work with any."));
        }
        problems
    }
}
