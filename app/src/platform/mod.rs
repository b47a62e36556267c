//! The staff's area: tenants and their agents, the system agents, staff's own agents and the server's switches.

mod agents;
mod clones;
mod first_administrator;
mod models;
mod switches;
mod system_agents;
mod system_preview;
mod tenant;
mod tenants;
mod tenants_agent;
mod wording;

use plure_domain::agent::Definition;

use crate::{
    agents::avatar,
    prelude::*,
    sitemap::{Entry, Group},
};

pub fn screens() -> Vec<Screen> {
    vec![
        Screen::new(paths::PLATFORM, tenants::show).action("create", tenants::create),
        Screen::new("/platform/tenants/{tenant}", tenant::show)
            .action("invite_again", first_administrator::invite_again)
            .action("suspend", tenant::suspend)
            .action("lift_suspension", tenant::lift_suspension),
        Screen::new("/platform/tenants/{tenant}/agents/{agent}", tenants_agent::show)
            .action("disable", tenants_agent::disable)
            .action("lift_disable", tenants_agent::lift_disable),
        Screen::new("/platform/tenants/{tenant}/agents/{agent}/clone", clones::show).action("clone", clones::clone),
        Screen::new(paths::SYSTEM_AGENTS, system_agents::list),
        Screen::new("/platform/system-agents/{key}", system_agents::show).action("publish", system_agents::publish),
        Screen::new(paths::PLATFORM_AGENTS, agents::list),
        Screen::new(paths::NEW_PLATFORM_AGENT, agents::show_new).action("create", agents::create),
        Screen::new("/platform/agents/{platform_agent}", agents::show)
            .action("save", agents::save)
            .action("switch", agents::switch)
            .action("delete", agents::delete),
        Screen::new(paths::MODELS, models::list),
        Screen::new(paths::NEW_MODEL, models::show_new).action("create", models::create),
        Screen::new("/platform/models/{model}", models::show)
            .action("save", models::save)
            .action("test", models::test)
            .action("delete", models::delete),
        Screen::new(paths::SWITCHES, switches::show).action("switch", switches::switch),
    ]
}

/// An agent's linked name in a table, `depth` levels below a root.
fn in_tree(depth: usize, appearance: &Definition, href: String) -> Html {
    html! {
        <div class="indented" data-depth=depth>
            {avatar(appearance)}<a class="name" href=href>{appearance.name.as_str()}</a>
        </div>
    }
}

pub fn sitemap() -> Vec<Group> {
    let entries = vec![
        Entry::new(msg!("Tenants"), lu::LuBuilding2, paths::PLATFORM),
        Entry::new(msg!("System agents"), lu::LuNetwork, paths::SYSTEM_AGENTS),
        Entry::new(msg!("Platform agents"), lu::LuBot, paths::PLATFORM_AGENTS),
        Entry::new(msg!("Models"), lu::LuCpu, paths::MODELS),
        Entry::new(msg!("Connected clients"), lu::LuCable, paths::STAFF_CLIENTS),
        Entry::new(msg!("Switches"), lu::LuToggleRight, paths::SWITCHES),
        Entry::new(msg!("Audit log"), lu::LuScrollText, paths::PLATFORM_AUDIT),
    ];
    vec![Group { title: None, entries }]
}
