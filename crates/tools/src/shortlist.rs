//! Lists that may be longer than a model should be made to read: their start, and a way to find the rest.

use plure_domain::text::Search;
use schemars::JsonSchema;
use serde::Deserialize;

const LISTED: usize = 100;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Find {
    /// Words that each must match, when there are too many to list.
    pub query: Option<String>,
}

impl Find {
    pub fn search(&self) -> Search {
        Search::new(self.query.as_deref().unwrap_or_default())
    }
}

/// The first of `items`, and whether there are more.
pub fn shortlist<T>(mut items: impl Iterator<Item = T>) -> (Vec<T>, bool) {
    (items.by_ref().take(LISTED).collect(), items.next().is_some())
}
