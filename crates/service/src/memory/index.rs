//! A tenant's enabled entries, ranked by BM25. It is kept for as long as the tenant's memory revision stands.
//!
//! Each term's weight in each entry is worked out once, so that a search only adds numbers up.

use std::{cmp::Reverse, collections::HashMap, sync::Arc};

use plure_domain::{
    MemoryId,
    memory::{Entry, Kind, Source},
};

use crate::{
    ranking::{self, HEADING_WEIGHT, Scores, stems, words},
    store::memory_entry::Model as Row,
};

#[derive(Debug)]
pub struct Recalled {
    pub id: MemoryId,
    pub entry: Entry,
    pub source: Source,
    revision: i32,
    /// How often each stem occurs.
    terms: HashMap<String, f32>,
    length: f32,
}

#[derive(Default)]
pub struct Index {
    /// In the order for a recall with no query, which also settles ties.
    entries: Vec<Arc<Recalled>>,
    /// By stem: positions in `entries`, each with the stem's weight there.
    postings: HashMap<String, Vec<(usize, f32)>>,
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
            stems(&word).into_iter().for_each(|stem| *terms.entry(stem).or_default() += count);
        }
        Self { id: row.id, entry: row.entry(), source: row.source.0, revision: row.revision, terms, length }
    }
}

impl Index {
    /// Entries that have not changed since `earlier` are not read for their words again.
    pub fn new(mut rows: Vec<Row>, earlier: &Self) -> Self {
        // What bears on every answer comes before what is looked up when a subject arises.
        let is_standing = |row: &Row| matches!(row.kind.0, Kind::Correction | Kind::Preference);
        rows.sort_by_key(|row| Reverse((is_standing(row), row.owner_id.is_some(), row.updated_at, row.use_count)));
        let known: HashMap<_, _> = earlier.entries.iter().map(|each| ((each.id, each.revision), each)).collect();
        let read = |row: &Row| {
            known.get(&(row.id, row.revision)).map_or_else(|| Recalled::of(row).into(), |&each| each.clone())
        };
        let entries: Vec<Arc<Recalled>> = rows.iter().map(read).collect();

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
            scores.add_word(stems.iter().filter_map(|stem| self.postings.get(stem)).flatten().copied());
        }
        let (found, total) = scores.best(most, |at| wanted(&self.entries[at].entry));
        (found.into_iter().map(|position| self.entries[position].clone()).collect(), total)
    }
}
