//! Ranking the passages of one agent's entries.

use std::sync::Arc;

use plure_domain::{
    Problems,
    knowledge::{Entry, QUERY_LIMIT, Room, Status},
    people::Standing,
};
use uuid::Uuid;

use super::{
    Passage,
    index::{Index, Posting},
};
use crate::{
    calls::CallContext,
    ranking::{self, Scores},
    store::{knowledge_passage as passage, prelude::*},
};

const HITS: usize = 5;

#[derive(Debug)]
pub struct Hit {
    pub entry: Entry,
    /// The passage's place in the entry, from 0.
    pub number: usize,
    pub passage: Passage,
}

#[derive(Debug, Default)]
pub struct Found {
    /// The most relevant first.
    pub hits: Vec<Hit>,
    /// How many more passages match.
    pub left_out: usize,
    /// The entries that are not indexed, and so were not searched.
    pub skipped: Vec<(Entry, Status)>,
}

/// Searches the active agent's published knowledge. As with instructions, its ancestors' does not apply.
pub async fn search(call: &CallContext, query: &str) -> Result<Found> {
    call.decide("plure_search_knowledge")?;
    rank(call.op(), call.usable_agent().map_or(&[], |agent| &agent.definition.knowledge), query).await
}

/// What an agent with these entries would find.
pub async fn preview(cx: &OpContext, entries: &[Entry], query: &str) -> Result<Found> {
    cx.require(Standing::Reviewer)?;
    rank(cx, entries, query).await
}

/// The query's stems in all of the entries. It holds no index, so that one search cannot pin more than their budget.
#[derive(Default)]
struct Matches<'a> {
    /// Each entry that was searched, with its row and the position of its first passage among all.
    entries: Vec<(&'a Entry, Uuid, usize)>,
    /// For each stem, its postings in each entry, with that entry's first position.
    of_stem: Vec<Vec<(usize, Arc<[Posting]>)>>,
    passages: usize,
    words: usize,
}

impl<'a> Matches<'a> {
    fn add(&mut self, entry: &'a Entry, index: &Index, stems: &[&String]) {
        for (stem, found) in stems.iter().zip(&mut self.of_stem) {
            found.extend(index.postings.get(*stem).map(|postings| (self.passages, postings.clone())));
        }
        self.entries.push((entry, index.row, self.passages));
        self.passages += index.passages;
        self.words += index.words;
    }

    fn weights(&self, stem: usize) -> impl Iterator<Item = (usize, f32)> {
        let found = &self.of_stem[stem];
        let rarity = ranking::rarity(found.iter().map(|(_, postings)| postings.len()).sum(), self.passages);
        let mean_length = (self.words as f32 / self.passages as f32).max(1.0);
        found.iter().flat_map(move |(first, postings)| {
            postings.iter().map(move |each| {
                let weight = ranking::weight(each.times.into(), each.length.into(), mean_length);
                (first + each.passage as usize, rarity * weight)
            })
        })
    }

    fn best(&self, terms: &[Vec<String>]) -> (Vec<usize>, usize) {
        let (mut scores, mut next) = (Scores::new(self.passages, 0.0), 0);
        for stems in terms {
            scores.add_word((next..next + stems.len()).flat_map(|stem| self.weights(stem)));
            next += stems.len();
        }
        scores.best(HITS, |_| true)
    }

    /// The entry, its row and the passage's number.
    fn at(&self, position: usize) -> (&'a Entry, Uuid, usize) {
        let (entry, row, first) = self.entries[self.entries.partition_point(|each| each.2 <= position) - 1];
        (entry, row, position - first)
    }
}

async fn rank(cx: &OpContext, entries: &[Entry], query: &str) -> Result<Found> {
    let (mut query, mut problems) = (query.to_owned(), Problems::default());
    problems.check_prose("query", &mut query, QUERY_LIMIT);
    problems.or_ok()?;
    let (service, tenant, terms) = (&cx.service, cx.tenant().id, ranking::terms(&query));
    let stems: Vec<_> = terms.iter().flatten().collect();

    let held: Vec<_> = entries.iter().map(|entry| service.knowledge.get(tenant, entry.id, cx.now())).collect();
    let lacking = entries.iter().zip(&held).filter(|(_, index)| index.is_none()).map(|(entry, _)| entry.id);
    let rows = super::rows(&service.db.reader, tenant, Vec::from_iter(lacking)).await?;
    let (mut matches, mut found) =
        (Matches { of_stem: vec![Vec::new(); stems.len()], ..Default::default() }, Found::default());
    let mut room = Room::default();
    for (entry, index) in entries.iter().zip(held) {
        let row = rows.get(&entry.id);
        let stored = row.map_or((Status::Broken, 0), |row| (row.status.0, row.index_size as usize));
        let (status, size) = index.as_ref().map_or(stored, |index| (Status::Ready, index.size));
        let index = match (room.admit(status, size), index, row) {
            (Status::Ready, Some(index), _) => index,
            (Status::Ready, None, Some(row)) => service.knowledge.build(service, row).await?,
            (status, ..) => {
                found.skipped.push((entry.clone(), status));
                continue;
            }
        };
        matches.add(entry, &index, &stems);
    }

    let (best, total) = matches.best(&terms);
    if best.is_empty() {
        return Ok(found);
    }
    let best: Vec<_> = best.into_iter().map(|position| matches.at(position)).collect();
    let wanted = best.iter().fold(Condition::any(), |any, &(_, row, number)| {
        any.add(Condition::all().add(passage::Column::EntryId.eq(row)).add(passage::Column::Number.eq(number as i32)))
    });
    let texts = passage::Entity::find().filter(wanted).all(&service.db.reader).await?;
    let hit = |(entry, row, number): (&Entry, Uuid, usize)| {
        let text = texts.iter().find(|each| (each.entry_id, each.number as usize) == (row, number))?;
        Some(Hit { entry: entry.clone(), number, passage: Passage { page: text.page, text: text.text.clone() } })
    };
    found.hits = best.into_iter().filter_map(hit).collect();
    found.left_out = total - found.hits.len();
    Ok(found)
}
