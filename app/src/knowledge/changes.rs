//! What a draft adds to an agent's knowledge, for its reviewer to read.

use std::collections::HashMap;

use plure_domain::{KnowledgeId, draft::Content, knowledge::Entry};
use plure_service::knowledge::{self, Stored};

use super::{status_badge, summary};
use crate::{drafts::word_diff, prelude::*};

#[derive(Default)]
pub struct Changes {
    added: Vec<Stored>,
    removed: Vec<Entry>,
    texts: HashMap<KnowledgeId, String>,
}

impl Changes {
    pub async fn load(cx: &OpContext, before: Option<&Content>, after: &Content) -> Result<Self> {
        let [before, after] =
            [before, Some(after)].map(|side| side.and_then(Content::agent).map_or(&[][..], |agent| &agent.knowledge));
        let only_in =
            |one: &[Entry], other: &[Entry]| Vec::from_iter(one.iter().filter(|it| !other.contains(it)).cloned());
        let (added, removed) = (only_in(after, before), only_in(before, after));
        if added.is_empty() || !cx.is(Standing::Reviewer) {
            return Ok(Self::default());
        }
        let texts = knowledge::typed_texts(cx, &[added.clone(), removed.clone()].concat()).await?;
        Ok(Self { added: knowledge::list(cx, &added).await?, removed, texts })
    }

    pub fn card(&self) -> Option<Html> {
        let row = |stored: &Stored| {
            let entry = &stored.entry;
            let earlier =
                self.removed.iter().find(|old| old.title == entry.title).and_then(|old| self.texts.get(&old.id));
            let shown = match self.texts.get(&entry.id) {
                Some(text) => word_diff(earlier.map_or("", String::as_str), text),
                None => html! { {summary(stored)}" "{status_badge(stored.status)} },
            };
            html! { <div><dt>{link(entry.title.as_str(), here().knowledge_entry(entry.id))}</dt><dd>{shown}</dd></div> }
        };
        let rows = || html! { <dl class="facts">{each(self.added.iter().map(row))}</dl> };
        (!self.added.is_empty()).then(|| card(t!("New and changed knowledge"), rows()))
    }
}
