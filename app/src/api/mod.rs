//! The management API's keys and reference, and exporting and importing definitions.

mod keys;
mod reference;
mod transfer;

use crate::prelude::*;

pub fn screens() -> Vec<Screen> {
    vec![
        Screen::new("/t/{tenant}/settings/api-keys", keys::show)
            .action("create", keys::create)
            .action("permissions", keys::set_permissions)
            .action("revoke", keys::revoke),
        Screen::new("/t/{tenant}/agents/transfer", transfer::show).action("upload", transfer::upload).taking_imports(),
        Screen::new("/t/{tenant}/agents/export.zip", transfer::export),
        Screen::new(paths::API_REFERENCE, reference::show),
    ]
}

pub fn settings_card() -> Html {
    let body = html! {
        <p class="text-muted">{t!("Scripts and pipelines manage agents with a key, under the same review as everyone else.")}</p>
        <div class="actions">
            {link_button(t!("Manage API keys"), here().api_keys()).icon(lu::LuKeyRound)}{reference_button()}
        </div>
    };
    card(t!("API keys"), body)
}

fn reference_button() -> Html {
    link_button(t!("API reference"), paths::API_REFERENCE).icon(lu::LuBookText).quiet().html()
}
