//! `Skills`: custom Markdown guidance. Its drafts, review and versions are those of [`crate::drafts`].

mod editor;
mod list;
pub mod markdown;

use plure_domain::skill::Skill;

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

fn status(skill: &Skill) -> Html {
    match skill.version {
        0 => badge(Tone::Warning, t!("Awaiting first publication")),
        version => badge(Tone::Neutral, t!("Version {version}", version = version)),
    }
}
