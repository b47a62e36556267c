//! Sets one value of the page's query from thousands: a button that opens a search over a short list of links.

use plure_domain::text::Search;

use crate::prelude::*;

const SEND: &str = "pick";

pub struct Choice {
    pub value: String,
    pub name: String,
    /// What tells it from another of the same name.
    pub detail: String,
}

impl Choice {
    pub fn new(value: impl ToString, name: impl Into<String>) -> Self {
        Self { value: value.to_string(), name: name.into(), detail: String::new() }
    }

    pub fn detail(self, detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), ..self }
    }
}

/// Goes in `Form::filters`.
pub struct Chooser {
    pub field: &'static str,
    pub label: String,
    pub prompt: String,
    /// What stands for no choice, where that is allowed.
    pub none: Option<String>,
    pub chosen: Option<Choice>,
}

fn search_field(field: &str) -> String {
    format!("find_{field}")
}

impl Chooser {
    /// How many matches are listed at once.
    pub const LISTED: usize = 20;

    pub fn search(visit: &Visit, field: &str) -> Search {
        Search::new(visit.query.get(&search_field(field)))
    }

    /// A search that was sent with its button or Enter, as opposed to one that is being typed.
    pub fn sent_search(visit: &Visit, field: &str) -> Option<Search> {
        Some(Self::search(visit, field)).filter(|search| visit.query.intent() == SEND && !search.is_empty())
    }

    /// Each link keeps the rest of `state`. Only the first few of `matches` are ever made.
    pub fn among(self, form: &Form, state: &Fields, mut matches: impl Iterator<Item = Choice>) -> Html {
        let (Self { field, label, prompt, none, chosen }, visit) = (self, visit());
        let (id, is_sought) = (format!("choose-{field}"), !Self::search(&visit, field).is_empty());
        let none = none.map(|name| Choice::new("", name));
        let current = chosen.as_ref().or(none.as_ref());
        let option = |choice: &Choice| {
            let href = visit.url_of(&state.clone().with(field, &choice.value));
            let is_current = current.is_some_and(|current| current.value == choice.value);
            let detail = (!choice.detail.is_empty()).then(|| html! { <small>{choice.detail.as_str()}</small> });
            html! { <li><a href=href aria-current=is_current.then_some("true")>{choice.name.as_str()}{detail}</a></li> }
        };
        let listed: Vec<_> = matches.by_ref().take(Self::LISTED).collect();
        let note = match matches.next() {
            Some(_) => Some(t!("Type to find others.")),
            None => listed.is_empty().then(|| t!("No matches")),
        };
        let options = each(none.iter().filter(|_| !is_sought).chain(&listed).map(option));
        // The server cannot send a popover open, so a search that was sent as a page comes back in the page's flow.
        let popover = (!is_sought).then_some("auto");
        html! {
            <div class="field chooser">
                {chosen.as_ref().map(|chosen| form.hidden(field, &chosen.value))}
                <span class="label" id=format!("{id}-label")>{label.as_str()}</span>
                <button type="button" id=format!("{id}-button") popovertarget=id.as_str()
                    aria-labelledby=format!("{id}-label {id}-button")>
                    <span>{current.map(|current| current.name.as_str())}</span>{icon(lu::LuChevronDown)}
                </button>
                <div id=id.as_str() class="menu from-start" popover=popover>
                    <div class="filters">
                        {form.search(&search_field(field), prompt).focused()}
                        {button(t!("Search")).intent(SEND).without_scripts()}
                    </div>
                    <div id=format!("{id}-list") data-live=true>
                        <ul aria-label=label.as_str()>{options}</ul>
                        {note.map(|note| html! { <p class="hint">{note}</p> })}
                    </div>
                </div>
            </div>
        }
    }
}
