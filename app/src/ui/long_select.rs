//! A select in a live form, with a search box beside it once its options are too many.

use plure_domain::text::Search;

use crate::prelude::*;

pub struct LongSelect {
    pub name: &'static str,
    pub label: String,
    /// The option that stands for no choice.
    pub none: String,
    pub stored: String,
}

impl LongSelect {
    const OFFERED: usize = 40;

    pub fn among<'a, Id: ToString>(self, form: &Form, all: impl Iterator<Item = (Id, &'a str)>) -> Html {
        let (all, find): (Vec<_>, _) = (all.collect(), format!("find_{}", self.name));
        let typed = |name: &str| form.typed().filter(|typed| typed.has(name)).map(|typed| typed.text(name));
        let (search, chosen) =
            (Search::new(&typed(&find).unwrap_or_default()), typed(self.name).unwrap_or(self.stored));
        let option = |(id, name): &(Id, &str)| (id.to_string(), (*name).to_owned());
        let mut options: Options =
            all.iter().filter(|(_, name)| search.matches(&[name])).take(Self::OFFERED).map(option).collect();
        if !chosen.is_empty() && options.iter().all(|(id, _)| *id != chosen) {
            options.splice(..0, all.iter().find(|(id, _)| id.to_string() == chosen).map(option));
        }
        let select = form.select(self.name, self.label.clone(), &chosen, any_or(self.none, options));
        if all.len() <= Self::OFFERED || form.is_read_only() {
            return select.html();
        }
        let (id, prompt) = (format!("{}-choices", self.name), t!("Search: {what}", what = self.label));
        html! {
            <div class="long-select">
                <div id=id.clone() data-live=true>{select}</div>
                {form.search(&find, prompt)}
                {button(t!("Find")).refreshing(&id).without_scripts()}
            </div>
        }
    }
}
