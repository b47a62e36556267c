//! An agent's `Knowledge`: its entries, what a search of them finds, and each entry's text.

mod changes;
mod entry;
mod forms;
mod search;
mod tab;

pub use changes::Changes;
use plure_domain::knowledge::{FILE_LIMIT, Status};
use plure_service::knowledge::Stored;

use crate::prelude::*;

pub fn screens() -> Vec<Screen> {
    vec![
        Screen::new("/t/{tenant}/agents/{agent}/knowledge", tab::show)
            .action("write", forms::write)
            .action("upload", forms::upload)
            .action("remove", forms::remove)
            .taking_up_to(FILE_LIMIT / 1_000_000),
        Screen::new("/t/{tenant}/knowledge/{entry}", entry::show),
        Screen::new("/t/{tenant}/knowledge/{entry}/file", entry::download),
    ]
}

fn status_badge(status: Status) -> Html {
    let tone = match status {
        Status::Ready => Tone::Success,
        _ if status.is_pending() => Tone::Info,
        _ => Tone::Danger,
    };
    badge(tone, say(&status.label()))
}

/// Such as "PDF · 1.2 MB · 40 pages".
fn summary(stored: &Stored) -> String {
    let size = match stored.size {
        ..1_000_000 => format!("{} kB", (stored.size + 999) / 1_000),
        size => format!("{:.1} MB", size as f64 / 1e6),
    };
    let size = stored.entry.kind.is_upload().then_some(size);
    let pages = (stored.pages > 0).then(|| say(&plural!(stored.pages, "{count} page", "{count} pages")));
    [Some(say(&stored.entry.kind.label())), size, pages].into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

fn page_number(page: Option<i32>) -> Option<String> {
    page.map(|number| t!("Page {number}", number = number))
}
