//! `Agent Studio`'s runs: live activity, each run's timeline, usage, and the training chat.

mod chat;
mod list;
mod model_fields;
mod parts;
pub mod pause;
mod story;
mod timeline;
mod usage;

use list::history;
pub use model_fields::{model_fields, model_name};
pub use parts::{dollars, readiness, state_badge};
use plure_domain::{DraftId, agent::Agent};

use crate::prelude::*;

pub fn screens() -> Vec<Screen> {
    vec![
        Screen::new("/t/{tenant}/studio/runs", list::show).action("pause", pause::switch),
        Screen::new("/t/{tenant}/studio/runs/{run}", story::show)
            .action("cancel", story::cancel)
            .action("pause", pause::switch),
        Screen::new("/t/{tenant}/studio/usage", usage::show),
        Screen::new("/t/{tenant}/studio/chat", chat::show_new).action("start", chat::start),
        Screen::new("/t/{tenant}/studio/chat/{chat}", chat::show)
            .action("say", chat::say_more)
            .action("stop", chat::stop),
    ]
}

/// One of the Studio's tabs, by its path.
pub fn studio(cx: &OpContext, body: impl Markup) -> Page {
    let at = here();
    let tabs = [
        Some((t!("Proposals"), at.studio())),
        Some((t!("Runs"), at.runs())),
        cx.is(Standing::Administrator).then(|| (t!("Triggers"), at.triggers())),
        Some((t!("Usage"), at.usage())),
        Some((t!("Training chat"), at.new_chat())),
    ];
    let tabs = page_tabs(t!("Agent Studio"), tabs.into_iter().flatten());
    Page::new(t!("Agent Studio"), html! { {tabs}{body.html()} })
}

/// Leads to a chat with the viewer's draft if they have one, and else with what is published.
pub fn try_button(agent: &Agent, draft: Option<DraftId>) -> Html {
    let published = || agent.is_published().then(|| link_button(t!("Try it"), here().try_agent(agent.id)));
    let draft = draft.map(|id| link_button(t!("Try the draft"), here().try_draft(id)));
    each(draft.or_else(published).map(|button| button.icon(lu::LuMessageSquare)))
}
