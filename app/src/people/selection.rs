//! Ticking rows, or all that match the filters, and the bar that then offers what to do with them.
//!
//! The table is outside the bar's form, so that its rows can have forms of their own.

use std::{collections::BTreeSet, fmt::Display, str::FromStr};

use plure_domain::message::some_names;
use plure_service::Paged;

use crate::prelude::*;

pub const CHOSEN: &str = "chosen";
/// Holds how many rows matched when the box was ticked.
const EVERY_MATCH: &str = "every_match";
const CONFIRMED: &str = "confirmed";

pub fn column() -> Column {
    Column::tight(tick_all(CHOSEN))
}

pub fn tick(bar: &Form, id: impl Display, name: &str) -> Html {
    let id = id.to_string();
    let is_ticked = visit().form().all(CHOSEN).contains(&id);
    html! {
        <input type="checkbox" form=bar.id() name=CHOSEN value=id checked=is_ticked
            aria-label=t!("Select {name}", name = name) />
    }
}

/// The table, then the bar, which shows once a row is ticked.
pub fn list<T>(table: Html, page: &Paged<T>, bar: &Form, controls: Html) -> Html {
    let every_match = (page.total > page.items.len()).then(|| {
        let label = t!("All {count}, on every page", count = page.total);
        bar.tick(EVERY_MATCH, page.total, label, visit().form().has(EVERY_MATCH)).html()
    });
    let content = html! { <p class="selection-count">{t!("Selected")}": "</p>{every_match}{controls} };
    html! { <div class="selection">{table}{pager(page)}{bar.wrap_as("selection-bar", content)}</div> }
}

/// `matching` is awaited only if every match is meant. It must then still find as many as were shown.
pub async fn chosen<Id: FromStr + Ord>(
    visit: &Visit,
    matching: impl Future<Output = Result<BTreeSet<Id>>>,
) -> Result<BTreeSet<Id>> {
    let Some(shown) = visit.form().optional::<usize>(EVERY_MATCH)? else { return visit.form().ticked(CHOSEN) };
    Some(matching.await?).filter(|ids| ids.len() == shown).ok_or_else(|| {
        Error::refused(msg!("The list has changed since it was shown, so nothing was done. Check it and try again."))
    })
}

/// Whether the form asks for something that [`confirmation`] has yet to put to the person.
pub fn awaits_confirmation(visit: &Visit) -> bool {
    let form = visit.form();
    (form.has(CHOSEN) || form.has(EVERY_MATCH)) && !form.has(CONFIRMED)
}

pub struct Question {
    pub title: Message,
    pub body: Html,
    pub answer: Button,
}

impl Question {
    pub fn destructive(title: Message, consequence: String, answer: String) -> Self {
        Self { title, body: html! { <p>{consequence}</p> }, answer: button(answer).danger() }
    }
}

/// The dialog that names what was chosen for `action`, once that has been sent. It sends on only the rows it names.
pub fn confirmation<T>(
    action: &'static str,
    page: &Paged<T>,
    id_and_name: impl Fn(&T) -> (String, &str),
    ask: impl FnOnce(&Form, usize) -> Question,
) -> Option<Html> {
    let form = Form::new(action);
    let typed = form.typed()?;
    let ticked: Vec<_> = page.items.iter().map(id_and_name).filter(|(id, _)| typed.all(CHOSEN).contains(id)).collect();
    let (count, who, carried) = if typed.has(EVERY_MATCH) {
        (page.total, t!("Everyone in this list, on every page"), form.hidden(EVERY_MATCH, page.total))
    } else {
        let names = say(&some_names(ticked.iter().map(|(_, name)| *name)));
        (ticked.len(), names, each(ticked.iter().map(|(id, _)| form.hidden(CHOSEN, id))))
    };
    (count > 0).then(|| {
        let Question { title, body, answer } = ask(&form, count);
        let body = html! { <p class="quote">{who}</p>{body}{carried}{form.hidden(CONFIRMED, "yes")} };
        form.dialog(say(&title), body, answer.primary())
    })
}
