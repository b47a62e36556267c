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

/// The full address of one of this server's paths.
pub fn address(path: &str) -> String {
    format!("{}{path}", visit().app.public_url)
}

/// Text to be pasted elsewhere, exactly as it is.
pub fn copyable(name: &str, label: String, text: &str) -> Html {
    html! {
        <div class="field">
            <label class="label" for=name>{label}</label>
            <div class="flex gap-2 items-center">
                <input id=name class="mono" readonly=true value=text />{copy_button(text)}
            </div>
        </div>
    }
}

fn endpoint_address(resource: Resource) -> Html {
    copyable("address", t!("Address"), &address(&resource.path()))
}

/// An administrator has two lists; anyone else has one, and needs no tabs.
fn tabs(cx: &OpContext) -> Option<Html> {
    let tab = |(label, path): (String, String)| (label.html(), path.clone(), visit().path == path);
    let all = [(t!("Connected"), here().clients()), (t!("Registered by hand"), here().registered_clients())];
    cx.is(Standing::Administrator).then(|| link_tabs(t!("Clients"), all.map(tab)))
}

/// A row's button posts its id to show this dialog, so that a list needs no dialog per row.
pub fn confirmation(
    action: &'static str,
    id: impl ToString,
    title: String,
    text: String,
    verb: String,
) -> Option<Html> {
    let form = Form::new(action).about(id);
    let submit = || button(verb).primary().danger().intent(CONFIRMED);
    form.typed().is_some().then(|| form.dialog(title, html! { <p>{text}</p> }, submit()))
}

pub const CONFIRMED: &str = "confirmed";
