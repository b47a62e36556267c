//! `Triggers`: what starts an agent's runs with nobody attending.

mod editor;
mod list;
mod schedule;
mod trigger;

use plure_service::triggers::Trigger;

use crate::prelude::*;

pub fn screens() -> Vec<Screen> {
    vec![
        Screen::new("/t/{tenant}/studio/triggers", list::show),
        Screen::new("/t/{tenant}/studio/triggers/new", editor::show_new).action("create", editor::create),
        Screen::new("/t/{tenant}/studio/triggers/{trigger}", trigger::show)
            .action("save", editor::save)
            .action("run", trigger::run)
            .action("switch", trigger::switch)
            .action("secret", trigger::new_secret)
            .action("delete", trigger::delete),
    ]
}

fn status(policy: &plure_domain::policy::Policy, trigger: &Trigger) -> Html {
    let (tone, text) = match policy.why_no_runs(trigger.definition.agent) {
        _ if trigger.has_ended => (Tone::Danger, t!("Ended")),
        _ if !trigger.enabled => (Tone::Neutral, t!("Disabled")),
        Some(_) => (Tone::Warning, t!("Paused")),
        None => (Tone::Success, t!("Active")),
    };
    badge(tone, text)
}

fn page(title: String, body: Html) -> Page {
    Page::new(title, body).under(t!("Agent Studio"), here().studio()).under(t!("Triggers"), here().triggers())
}
