//! `Skills`: custom Markdown guidance. Its drafts, review and versions are those of [`crate::drafts`].

mod editor;
mod list;
pub mod markdown;

use plure_domain::{draft::SubjectKind, skill::Skill};

use crate::prelude::*;

pub fn screens() -> Vec<Screen> {
    vec![
        Screen::new("/t/{tenant}/skills", list::show).action("import", list::import).taking_imports(),
        Screen::new("/t/{tenant}/skills/new", editor::show_new).action(editor::SAVE, editor::create),
        Screen::new("/t/{tenant}/skills/{skill}", editor::show)
            .action(editor::SAVE, editor::save)
            .action("delete", editor::delete),
        Screen::new("/t/{tenant}/skills/{skill}/SKILL.md", editor::export),
    ]
}

/// One of the two lists.
pub fn page(body: Html) -> Page {
    let tabs = [(t!("All skills"), here().skills()), (t!("Proposed changes"), here().inbox(SubjectKind::Skill))];
    Page::new(t!("Skills"), html! { {page_tabs(t!("Skills"), tabs)}{body} })
}

fn status(skill: &Skill) -> Html {
    match skill.version {
        0 => badge(Tone::Info, t!("Awaiting first publication")),
        version => badge(Tone::Neutral, t!("Version {version}", version = version)),
    }
}
