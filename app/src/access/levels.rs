//! A set of permissions in the terms that people use: areas with their levels, and tools.

use plure_domain::{
    access::{Catalog, Item, Permissions},
    area::{Area, Level},
    tools::Tool,
};

use crate::prelude::*;

/// Each area once, at its highest level on any endpoint.
pub fn areas_in(catalog: &Catalog, permissions: &Permissions) -> Vec<(&'static Area, Level)> {
    let mut areas = Vec::<(&'static Area, Level)>::new();
    for capability in catalog.list(permissions) {
        let Item::Area(area, level) = capability.item else { continue };
        match areas.iter_mut().find(|(known, _)| *known == area) {
            Some((_, highest)) => *highest = level.max(*highest),
            None => areas.push((area, level)),
        }
    }
    areas
}

/// Each tool once, on whichever endpoints it is.
pub fn tools_in(catalog: &Catalog, permissions: &Permissions) -> Vec<&'static Tool> {
    let is_included = |tool: &&Tool| catalog.tool(&tool.name).is_some_and(|own| !own.is_disjoint(permissions));
    plure_domain::tools::TOOLS.iter().filter(is_included).collect()
}

pub fn level_badge(level: Level) -> Html {
    html! { <span class="level" data-level=level.key()>{say(&level.label())}</span> }
}
