//! A set of permissions in the terms that people use: areas with their levels, and tools.

use plure_domain::{
    access::{Catalog, Item, Permissions},
    area::{Area, Level},
};

use crate::prelude::*;

/// Each area once, at its highest level on any endpoint.
pub fn areas_in<'a>(catalog: &'a Catalog, permissions: &Permissions) -> Vec<(&'a Area, Level)> {
    let mut areas = Vec::<(&'a Area, Level)>::new();
    for capability in catalog.list(permissions) {
        let Item::Area(area, level) = capability.item else { continue };
        match areas.iter_mut().find(|(known, _)| *known == area) {
            Some((_, highest)) => *highest = level.max(*highest),
            None => areas.push((area, level)),
        }
    }
    areas
}

pub fn level_badge(level: Level) -> Html {
    html! { <span class="level" data-level=level.key()>{say(&level.label())}</span> }
}
