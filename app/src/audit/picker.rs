//! A filter with more options than a select could hold: a search box over the first few that match.

use plure_domain::text::Search;

use crate::prelude::*;

/// How many matches are listed at once.
pub const LISTED: usize = 20;

pub struct Choice {
    pub value: String,
    pub name: String,
    /// What tells it from another of the same name.
    pub note: String,
}

impl Choice {
    pub fn new(value: impl ToString, name: impl Into<String>) -> Self {
        Self { value: value.to_string(), name: name.into(), note: String::new() }
    }
}

pub struct Picker {
    pub name: &'static str,
    pub label: String,
    /// The option that stands for no choice.
    pub any: String,
    pub prompt: String,
    pub chosen: Option<Choice>,
}

fn search_field(name: &str) -> String {
    format!("find_{name}")
}

/// What is typed in the search box of the picker `name`.
pub fn search(visit: &Visit, name: &str) -> Search {
    Search::new(visit.query.get(&search_field(name)))
}

impl Picker {
    pub fn among(self, form: &Form, matches: impl IntoIterator<Item = Choice>) -> Html {
        let Self { name, label, any, prompt, chosen } = self;
        let (id, shown) = (format!("pick-{name}"), chosen.as_ref().map_or(&any, |chosen| &chosen.name));
        let option = |choice: &Choice, is_chosen: bool| {
            html! {
                <label>
                    <input type="radio" name=name value=choice.value.as_str() checked=is_chosen />
                    <span>
                        {choice.name.as_str()}
                        {(!choice.note.is_empty()).then(|| html! { " "<small>{choice.note.as_str()}</small> })}
                    </span>
                </label>
            }
        };
        let mut listed: Vec<_> = matches.into_iter().take(LISTED + 1).collect();
        let note = match listed.len() {
            0 => Some(t!("No matches")),
            count => (count > LISTED).then(|| t!("Type to find others.")),
        };
        listed.truncate(LISTED);
        let is_chosen = |choice: &Choice| chosen.as_ref().is_some_and(|chosen| chosen.value == choice.value);
        // The choice stays in the list whatever is searched for, or the form would drop it.
        let kept = chosen.as_ref().filter(|_| !listed.iter().any(is_chosen));
        html! {
            <div class="field">
                <span class="label" id=format!("{id}-label")>{label.as_str()}</span>
                <button type="button" class="log-picker" popovertarget=id.as_str()
                    aria-labelledby=format!("{id}-label {id}-shown")>
                    <span id=format!("{id}-shown") data-live=true>{shown.as_str()}</span>{icon(lu::LuChevronDown)}
                </button>
                <div id=id.as_str() popover="auto" class="menu from-start log-choices">
                    {form.search(&search_field(name), prompt).focused()}
                    <div id=format!("{id}-options") class="radios" role="radiogroup"
                        aria-label=label.as_str() data-live=true>
                        {option(&Choice::new("", &any), chosen.is_none())}
                        {kept.map(|choice| option(choice, true))}
                        {each(listed.iter().map(|choice| option(choice, is_chosen(choice))))}
                        {note.map(|note| html! { <p class="hint">{note}</p> })}
                    </div>
                    {button(t!("Apply")).without_scripts()}
                </div>
            </div>
        }
    }
}
