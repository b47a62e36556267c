//! Picks one of thousands: a button that opens a search with a short list of links.

use plure_domain::text::Search;

use crate::prelude::*;

const SHOWN: usize = 8;
const PICK: &str = "pick";

pub struct Choice {
    pub name: String,
    pub detail: String,
    pub href: String,
}

pub struct Chooser {
    /// The field of the query that it sets.
    pub field: &'static str,
    pub label: String,
    pub search_label: String,
    pub sign: icondata_core::Icon,
    pub current: String,
}

fn search_field(field: &str) -> String {
    format!("find_{field}")
}

/// A search that was sent with its button or Enter, as opposed to one that is being typed.
pub fn sent_search(visit: &Visit, field: &str) -> Option<Search> {
    let search = Search::new(visit.query.get(&search_field(field)));
    (visit.query.intent() == PICK && !search.is_empty()).then_some(search)
}

impl Chooser {
    pub fn search(&self) -> Search {
        Search::new(visit().query.get(&search_field(self.field)))
    }

    /// Only the first few of `found` are ever made.
    pub fn render(self, form: &Form, mut found: impl Iterator<Item = Choice>) -> Html {
        let choice = |Choice { name, detail, href }| html! { <li><a href=href>{name}<small>{detail}</small></a></li> };
        let choices: Vec<_> = found.by_ref().take(SHOWN).map(choice).collect();
        let note = match found.next() {
            Some(_) => Some(t!("Type to find others.")),
            None => choices.is_empty().then(|| t!("No matches")),
        };
        let id = format!("choose-{}", self.field);
        // The server cannot send a popover open, so a search that was sent as a page comes back in the page's flow.
        let is_popover = self.search().is_empty();
        html! {
            <div class="field chooser">
                <span class="label" id=format!("{id}-label")>{self.label.as_str()}</span>
                <button type="button" class="button" id=format!("{id}-button") popovertarget=id.as_str()
                    aria-labelledby=format!("{id}-label {id}-button")>
                    {icon(self.sign)}<span>{self.current.as_str()}</span>{icon(lu::LuChevronsUpDown)}
                </button>
                <div id=id.as_str() class="menu from-start" popover=is_popover.then_some("auto")>
                    <div class="filters">
                        {form.search(&search_field(self.field), self.search_label.clone()).focused()}
                        {button(t!("Search")).intent(PICK).without_scripts()}
                    </div>
                    <div id=format!("{id}-list") data-live=true>
                        <ul aria-label=self.label.as_str()>{each(choices)}</ul>
                        {note.map(|note| html! { <p class="hint">{note}</p> })}
                    </div>
                </div>
            </div>
        }
    }
}
