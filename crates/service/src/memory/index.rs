//! A tenant's enabled entries, ranked by BM25. It is kept for as long as the tenant's memory revision stands.
//!
//! Each term's weight in each entry is worked out once, so that a search only adds numbers up.

use std::{cmp::Reverse, collections::HashMap, sync::Arc};

use plure_domain::{
    MemoryId,
    memory::{Entry, Kind, Source},
};

use crate::{
    Millis,
    ranking::{self, HEADING_WEIGHT, Scores, stems, words},
    store::memory_entry::Model as Row,
};

#[derive(Debug)]
pub struct Recalled {
    pub id: MemoryId,
    pub entry: Entry,
    pub source: Source,
    revision: i32,
    updated_at: Millis,
    /// How often each stem occurs.
    terms: HashMap<Arc<str>, f32>,
    length: f32,
}

#[derive(Default)]
pub struct Index {
    /// In the order for a recall with no query, which also settles ties.
    entries: Vec<Arc<Recalled>>,
    /// By stem: positions in `entries`, each with the stem's weight there.
    postings: HashMap<Arc<str>, Vec<(usize, f32)>>,
}

impl Recalled {
    fn of(row: &Row) -> Self {
        let (mut counts, mut length) = (HashMap::<_, f32>::new(), 0.0);
        let heading = format!("{} {}", row.key, row.tags.0.join(" "));
        for (text, weight) in [(&heading, HEADING_WEIGHT), (&row.content, 1.0)] {
            for word in words(text) {
                *counts.entry(word).or_default() += weight;
                length += weight;
            }
        }
        let mut terms = HashMap::new();
        for (word, count) in counts {
            stems(&word).into_iter().for_each(|stem| *terms.entry(stem.into()).or_default() += count);
        }
        let Row { id, revision, updated_at, .. } = *row;
        Self { id, entry: row.entry(), source: row.source.0, revision, updated_at, terms, length }
    }
}

impl Index {
    pub fn by_revision(&self) -> HashMap<(MemoryId, i32), &Arc<Recalled>> {
        self.entries.iter().map(|each| ((each.id, each.revision), each)).collect()
    }

    /// Of the entries that are `kept` from an earlier index, each with its use count, and those in `rows`.
    pub fn new(mut kept: Vec<(Arc<Recalled>, i64)>, rows: &[Row]) -> Self {
        kept.extend(rows.iter().map(|row| (Recalled::of(row).into(), row.use_count)));
        kept.sort_by_key(|(each, uses)| {
            // What bears on every answer comes before what is looked up when a subject arises.
            let is_standing = matches!(each.entry.kind, Kind::Correction | Kind::Preference);
            (Reverse((is_standing, each.entry.owner.is_some(), each.updated_at, *uses)), each.id)
        });
        let entries: Vec<_> = kept.into_iter().map(|(each, _)| each).collect();

        let count = entries.len() as f32;
        let mean_length = (entries.iter().map(|each| each.length).sum::<f32>() / count).max(1.0);
        let mut postings = HashMap::<_, Vec<_>>::new();
        for (position, each) in entries.iter().enumerate() {
            for (stem, times) in &each.terms {
                postings
                    .entry(stem.clone())
                    .or_default()
                    .push((position, ranking::weight(*times, each.length, mean_length)));
            }
        }
        for found in postings.values_mut() {
            let rarity = ranking::rarity(found.len(), entries.len());
            found.iter_mut().for_each(|(_, weight)| *weight *= rarity);
        }
        Self { entries, postings }
    }

    /// The best `most` of the entries that match `query` and pass `wanted`, and how many do. A blank query matches all.
    pub fn search(&self, query: &str, most: usize, wanted: impl Fn(&Entry) -> bool) -> (Vec<Arc<Recalled>>, usize) {
        let mut scores = Scores::new(self.entries.len(), f32::from(query.trim().is_empty()));
        for stems in ranking::terms(query) {
            scores.add_word(stems.iter().filter_map(|stem| self.postings.get(stem.as_str())).flatten().copied());
        }
        let (found, total) = scores.best(most, |at| wanted(&self.entries[at].entry));
        (found.into_iter().map(|position| self.entries[position].clone()).collect(), total)
    }
}
