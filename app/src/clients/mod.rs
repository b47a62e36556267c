//! AI clients: how to connect one, the consent that it asks for, and those that are connected.

mod choices;
mod connect;
mod connected;
mod consent;
mod guides;
mod registered;
mod token;

use plure_domain::grant::Resource;
use plure_service::oauth::CONSENT_PATH;

use crate::prelude::*;

pub fn screens() -> Vec<Screen> {
    vec![
        Screen::new(CONSENT_PATH, consent::show)
            .action("decide", consent::decide)
            .action("switch_account", consent::switch_account),
        Screen::new("/t/{tenant}/connect", connect::show),
        Screen::new("/t/{tenant}/clients", connected::show).action("revoke", connected::revoke),
        Screen::new("/t/{tenant}/clients/token", token::show).action("create", token::create),
        Screen::new("/t/{tenant}/clients/registered", registered::show)
            .action("register", registered::register)
            .action("remove", registered::remove),
        Screen::new(paths::STAFF_CLIENTS, connected::show_to_staff).action("revoke", connected::revoke_as_staff),
        Screen::new(paths::NEW_STAFF_TOKEN, token::show_to_staff).action("create", token::create_as_staff),
    ]
}

fn endpoint_address(resource: Resource) -> Html {
    copyable("address", t!("Address"), &visit().address(&resource.path()))
}

/// An administrator has two lists; anyone else has one, and needs no tabs.
fn tabs(cx: &OpContext) -> Option<Html> {
    let all = [(t!("Connected"), here().clients()), (t!("Registered by hand"), here().registered_clients())];
    cx.is(Standing::Administrator).then(|| page_tabs(t!("Clients"), all))
}
