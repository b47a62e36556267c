//! Boxes to tick in a list of any length. A long list is searched, and what is ticked out of view is still sent.

use std::{collections::BTreeSet, fmt::Display, str::FromStr};

use plure_domain::text::Search;

use crate::prelude::*;

/// How many are offered at a time.
const OFFERED: usize = 20;
/// How many more are shown because they are ticked.
const TICKED_IN_VIEW: usize = 40;

/// Goes in a live form. Read it back with `Fields::ticked`.
pub struct Picker<'a, Id> {
    form: &'a Form,
    name: String,
    stored: BTreeSet<Id>,
    ticked: BTreeSet<Id>,
    pub search: Search,
}

impl<'a, Id: Clone + Display + FromStr + Ord> Picker<'a, Id> {
    pub fn new(form: &'a Form, name: &str, stored: impl IntoIterator<Item = Id>) -> Self {
        let stored: BTreeSet<_> = stored.into_iter().collect();
        let ticked = match form.typed() {
            Some(typed) => typed.all(name).iter().filter_map(|value| value.parse().ok()).collect(),
            None => stored.clone(),
        };
        let search = Search::new(form.typed().map_or("", |typed| typed.get(&format!("find_{name}"))));
        Self { form, name: name.to_owned(), stored, ticked, search }
    }

    pub fn tick(&self, id: &Id, label: impl Markup) -> Tick {
        self.form.tick(&self.name, id, label, self.ticked.contains(id))
    }

    /// `matches` are those of all `total` that fit [`Self::search`]; only the first few are taken.
    /// `draw` gives `None` for an id that no longer exists. `anchor` is where the page opens without scripts.
    pub fn render(
        &self,
        (search_label, anchor): (String, &str),
        total: usize,
        matches: impl Iterator<Item = Id>,
        draw: impl Fn(&Id) -> Option<Tick>,
    ) -> Html {
        let (form, name) = (self.form, &self.name);
        let mut shown: Vec<_> = matches.take(if form.is_read_only() { 0 } else { OFFERED }).collect();
        let mut out_of_view: Vec<_> = self.ticked.iter().filter(|id| !shown.contains(id)).cloned().collect();
        if self.search.is_empty() {
            let room = if form.is_read_only() { usize::MAX } else { TICKED_IN_VIEW };
            shown.splice(..0, out_of_view.drain(..room.min(out_of_view.len())));
        }
        let drawn = |id| (id, draw(id).unwrap_or_else(|| self.tick(id, t!("No longer exists"))));
        let mut boxes: Vec<_> = shown.iter().map(drawn).collect();
        // What can be ticked comes first. A stored one keeps its place when it is unticked.
        boxes.sort_by_key(|(id, tick)| tick.is_locked && !self.stored.contains(*id));
        let search = (total > OFFERED && !form.is_read_only()).then(|| {
            let count =
                t!("{ticked} of {total} ticked. Search to find the rest.", ticked = self.ticked.len(), total = total);
            html! {
                <div class="filters items-center">
                    {form.search(&format!("find_{name}"), search_label)}
                    {button(t!("Find")).refreshing(anchor).without_scripts()}
                    <p class="hint" id=format!("{name}-count") data-live=true>{count}</p>
                </div>
            }
        });
        html! {
            {search}
            <div class="ticks" id=format!("{name}-boxes") data-live=true>
                {each(boxes.into_iter().map(|(_, tick)| tick))}
                {(shown.is_empty() && !self.search.is_empty()).then(|| html! { <p class="hint">{t!("No matches")}</p> })}
                {each(out_of_view.iter().map(|id| form.hidden(name, id)))}
            </div>
        }
    }
}
