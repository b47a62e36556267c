//! Which stems occur in which passages, for each entry that was searched lately.
//!
//! An entry never changes, so its index is never stale. The passages' text stays in the database.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use plure_domain::{
    KnowledgeId, TenantId,
    knowledge::{self, INDEX_LIMIT, Status, WORDS_LIMIT},
};
use tokio::sync::Notify;
use uuid::Uuid;

use crate::{
    HOUR,
    ranking::{HEADING_WEIGHT, stems, words},
    store::{knowledge_entry as row, prelude::*},
};

/// About how many bytes all indexes may take together.
const BUDGET: usize = 2 * INDEX_LIMIT;
const BYTES_PER_STEM: usize = 96;
const PASSAGES_PER_READ: usize = 1_000;

#[derive(Clone, Copy)]
pub struct Posting {
    pub passage: u32,
    pub times: u16,
    /// The passage's, in words.
    pub length: u16,
}

#[derive(Default)]
pub struct Index {
    pub row: Uuid,
    pub passages: usize,
    pub words: usize,
    pub postings: HashMap<String, Arc<[Posting]>>,
    pub size: usize,
}

#[derive(Default)]
struct Builder {
    /// By word, its stems' positions in `postings`: stemming is the slow part, and words repeat.
    words: HashMap<String, Vec<usize>>,
    stems: HashMap<String, usize>,
    postings: Vec<Vec<Posting>>,
    length: usize,
    size: usize,
}

impl Builder {
    fn add(&mut self, passage: u32, title: &str, text: &str) {
        let (heading, body) = (words(title), words(text));
        let length = heading.len() + body.len();
        self.length += length;
        let heading = heading.into_iter().map(|word| (word, HEADING_WEIGHT as u16));
        for (word, times) in heading.chain(body.into_iter().map(|word| (word, 1))) {
            let place = |stem| {
                let next = self.stems.len();
                *self.stems.entry(stem).or_insert(next)
            };
            let places = self.words.entry(word).or_insert_with_key(|word| stems(word).into_iter().map(place).collect());
            self.postings.resize_with(self.stems.len(), Vec::new);
            for &place in &*places {
                match self.postings[place].last_mut() {
                    Some(last) if last.passage == passage => last.times = last.times.saturating_add(times),
                    last => {
                        self.size += size_of::<Posting>() + last.map_or(BYTES_PER_STEM, |_| 0);
                        self.postings[place].push(Posting { passage, times, length: length as u16 });
                    }
                }
            }
        }
    }

    fn finish(mut self, entry: &row::Model) -> Index {
        let size = entry.index_size as usize;
        let take = |(stem, place): (String, usize)| (stem, Arc::from(std::mem::take(&mut self.postings[place])));
        let postings = self.stems.into_iter().map(take).collect();
        Index { row: entry.id, passages: entry.passages as usize, words: self.length, postings, size }
    }
}

/// The size of a file's index. It gives up at the limits, so that no file makes the server hold more.
pub fn measure(pages: &[String]) -> Result<usize, Status> {
    let mut builder = Builder::default();
    for (number, text) in (0..).zip(pages.iter().flat_map(|page| knowledge::passages(page))) {
        builder.add(number, "", text);
        if builder.words.len() > WORDS_LIMIT || builder.size > INDEX_LIMIT {
            return Err(Status::TooManyWords);
        }
    }
    Ok(builder.size)
}

/// A generous guess for a typed entry, which is stored inside a transaction.
pub fn size_of_short(text: &[u8]) -> usize {
    text.len() * BYTES_PER_STEM / 4
}

/// An index, and when it was last searched.
type Held = (Arc<Index>, Millis);

#[derive(Default)]
pub struct Indexes {
    held: Mutex<HashMap<(TenantId, KnowledgeId), Held>>,
    /// A tenant builds one at a time, so that calls which miss it together build it once. No other tenant waits.
    building: Mutex<HashMap<TenantId, Arc<tokio::sync::Mutex<()>>>>,
    pub(super) work: Notify,
}

impl Indexes {
    pub(super) fn get(&self, tenant: TenantId, id: KnowledgeId, now: Millis) -> Option<Arc<Index>> {
        let mut held = self.held.lock();
        let (index, used_at) = held.get_mut(&(tenant, id))?;
        *used_at = now;
        Some(index.clone())
    }

    pub(super) async fn build(&self, service: &Service, entry: &row::Model) -> Result<Arc<Index>> {
        let queue = self.building.lock().entry(entry.tenant_id).or_default().clone();
        let _turn = queue.lock().await;
        if let Some(index) = self.get(entry.tenant_id, entry.knowledge_id, service.now()) {
            return Ok(index);
        }
        let mut builder = Builder::default();
        for first in (0..entry.passages as usize).step_by(PASSAGES_PER_READ) {
            let passages = super::passages_from(&service.db.reader, entry, first, PASSAGES_PER_READ).await?;
            let title = entry.title.clone();
            let read = move || {
                // The title counts for the opening passage, so that it does not drown the rest of a long file.
                let heading = |number| if number == 0 { title.as_str() } else { "" };
                passages.iter().for_each(|each| builder.add(each.number as u32, heading(each.number), &each.text));
                builder
            };
            builder = tokio::task::spawn_blocking(read).await.map_err(Error::internal)?;
        }
        let (index, mut held) = (Arc::new(builder.finish(entry)), self.held.lock());
        while held.values().map(|(each, _)| each.size).sum::<usize>() + index.size > BUDGET
            && let Some(oldest) = held.iter().min_by_key(|(_, (_, used_at))| *used_at).map(|(key, _)| *key)
        {
            held.remove(&oldest);
        }
        held.insert((entry.tenant_id, entry.knowledge_id), (index.clone(), service.now()));
        Ok(index)
    }

    pub(super) fn forget_idle(&self, now: Millis) {
        self.held.lock().retain(|_, (_, used_at)| *used_at > now - 6 * HOUR);
    }
}
