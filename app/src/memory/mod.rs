//! `Memory`: all of it for administrators, and their personal entries for everyone else.

mod actions;
mod editor;
mod entry;
mod files;
mod list;

use plure_domain::memory::Scope;
use plure_service::memory::{Format, Stored};

use crate::prelude::*;

pub fn screens() -> Vec<Screen> {
    let list = Screen::new("/t/{tenant}/memory", list::show)
        .action("add", editor::add)
        .action("apply", actions::apply)
        .action("delete", actions::delete);
    let entry = Screen::new("/t/{tenant}/memory/{entry}", entry::show)
        .action("save", editor::save)
        .action("apply", actions::apply)
        .action("delete", actions::delete)
        .action("bring_back", entry::bring_back);
    vec![
        list,
        entry,
        Screen::new("/t/{tenant}/memory/deleted", list::show_deleted).action("apply", actions::apply),
        Screen::new("/t/{tenant}/memory/import", files::show_import).action("import", files::import).taking_imports(),
        Screen::new("/t/{tenant}/memory.json", |cx, _| files::export(cx, Format::Json)),
        Screen::new("/t/{tenant}/memory.csv", |cx, _| files::export(cx, Format::Csv)),
    ]
}

fn scope_of(stored: &Stored) -> String {
    stored.owner_name.as_ref().map_or_else(|| say(&Scope::Tenant.label()), |name| t!("Personal: {name}", name = name))
}

fn last_use(stored: &Stored) -> Html {
    when_or_never(stored.record.last_used_at)
}

fn disabled_badge(stored: &Stored) -> Option<Html> {
    stored.record.entry.disabled.then(|| badge(Tone::Neutral, t!("Disabled")))
}
