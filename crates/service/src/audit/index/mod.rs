//! The index behind the log's filters: for each value and each block of a chain, the set of rows that have it.
//!
//! A B-tree per column serves one filter, but two common values that seldom meet make it read most of the log,
//! and six filters have 63 combinations. Intersecting these sets costs the same for any of them.

use std::{
    collections::{BTreeMap, HashMap},
    ops::{Range, RangeInclusive},
};

use plure_domain::{Keyed, TenantId, audit::Action};
use sea_orm::sea_query::OnConflict;

use crate::store::{
    audit_index::{Column, Entity, Model},
    audit_row,
    prelude::*,
};

pub const BLOCK_ROWS: i64 = 32_768;
const BITMAP_BYTES: usize = BLOCK_ROWS as usize / 8;
/// Keeps a statement's values, and the sets held at once, few.
const TERMS_AT_ONCE: usize = 500;
/// Most pages are filled from the nearest blocks. After those, a million rows are searched with each query.
const BLOCKS_AT_FIRST: i64 = 2;
const BLOCKS_AT_ONCE: i64 = 32;

pub const PERSON: &str = "person";
pub const AGENT: &str = "agent";
pub const CLIENT: &str = "client";
pub const ACTION: &str = "action";
pub const TOOL: &str = "tool";
pub const OUTCOME: &str = "outcome";

/// A facet, and one value of it.
pub type Term = (&'static str, String);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    Older,
    Newer,
}

/// A set of rows within one block. Stored as a list of offsets while that is shorter than the bitmap.
#[derive(Clone, Debug, PartialEq)]
pub struct Members(Vec<u64>);

impl Members {
    fn empty() -> Self {
        Self(vec![0; BITMAP_BYTES / 8])
    }

    /// Those of `rows` that lie in `block`.
    pub fn between(block: i64, rows: Range<i64>) -> Self {
        let from =
            |word: i64, row: i64| u64::MAX.unbounded_shl((row - block * BLOCK_ROWS - word * 64).clamp(0, 64) as u32);
        Self((0..BLOCK_ROWS / 64).map(|word| from(word, rows.start) & !from(word, rows.end)).collect())
    }

    pub fn count(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    fn insert(&mut self, offset: u16) {
        if let Some(word) = self.0.get_mut(usize::from(offset / 64)) {
            *word |= 1 << (offset % 64);
        }
    }

    fn contains(&self, offset: u16) -> bool {
        self.0[usize::from(offset / 64)] & (1 << (offset % 64)) != 0
    }

    fn add_stored(&mut self, stored: &[u8]) {
        if stored.len() == BITMAP_BYTES {
            self.0.iter_mut().zip(stored.as_chunks().0).for_each(|(word, bytes)| *word |= u64::from_le_bytes(*bytes));
        } else {
            stored.as_chunks().0.iter().for_each(|bytes| self.insert(u16::from_le_bytes(*bytes)));
        }
    }

    fn to_stored(&self) -> Vec<u8> {
        if self.count() as usize * 2 < BITMAP_BYTES {
            self.offsets().flat_map(u16::to_le_bytes).collect()
        } else {
            self.0.iter().flat_map(|word| word.to_le_bytes()).collect()
        }
    }

    pub fn intersect(mut self, other: Self) -> Self {
        self.0.iter_mut().zip(other.0).for_each(|(word, other)| *word &= other);
        self
    }

    fn offsets(&self) -> impl DoubleEndedIterator<Item = u16> {
        let words = self.0.iter().enumerate().filter(|(_, word)| **word != 0);
        words
            .flat_map(|(at, word)| (0..64).filter(move |bit| word >> bit & 1 == 1).map(move |bit| at as u16 * 64 + bit))
    }
}

fn terms(row: &audit_row::Model) -> impl Iterator<Item = Term> {
    let values = [
        (PERSON, row.actor_id.map(|id| id.to_string())),
        (AGENT, row.agent_id.map(|id| id.to_string())),
        (CLIENT, row.client.clone()),
        (ACTION, Some(row.action.clone())),
        (TOOL, (row.action == Action::ToolCalled.key()).then(|| row.object_name.clone())),
        (OUTCOME, Some(row.outcome.clone())),
    ];
    values.into_iter().filter_map(|(facet, value)| Some((facet, value?)))
}

/// The stored sets of some terms in some blocks.
pub struct Sets(HashMap<(String, String), HashMap<i64, Vec<u8>>>);

impl Sets {
    pub async fn load(
        db: &impl ConnectionTrait,
        tenant: TenantId,
        terms: Vec<&Term>,
        blocks: RangeInclusive<i64>,
    ) -> Result<Self> {
        let facets: std::collections::BTreeSet<_> = terms.iter().map(|term| term.0).collect();
        let query = Entity::find()
            .filter(Column::TenantId.eq(tenant))
            .filter(Column::Facet.is_in(facets))
            .filter(Column::Value.is_in(terms.iter().map(|term| term.1.as_str())))
            .filter(Column::Block.between(*blocks.start(), *blocks.end()));
        let mut sets = HashMap::<_, HashMap<_, _>>::new();
        for Model { facet, value, block, members, .. } in query.all(db).await? {
            sets.entry((facet, value)).or_default().insert(block, members);
        }
        Ok(Self(sets))
    }

    /// The rows of `block` that have any of `terms`.
    pub fn any_of(&self, terms: &[Term], block: i64) -> Members {
        let mut members = Members::empty();
        for (facet, value) in terms {
            if let Some(stored) = self.0.get(&(facet.to_string(), value.clone())).and_then(|sets| sets.get(&block)) {
                members.add_stored(stored);
            }
        }
        members
    }
}

/// A block, and some terms, each with the offsets of the rows that have it.
type Batch = (i64, Vec<(Term, Vec<u16>)>);

fn batches(rows: &[audit_row::Model]) -> Vec<Batch> {
    let mut batches = Vec::new();
    for rows in rows.chunk_by(|a, b| a.seq / BLOCK_ROWS == b.seq / BLOCK_ROWS) {
        let mut offsets = BTreeMap::<_, Vec<_>>::new();
        for row in rows {
            terms(row).for_each(|term| offsets.entry(term).or_default().push((row.seq % BLOCK_ROWS) as u16));
        }
        let mut offsets = offsets.into_iter();
        while offsets.len() > 0 {
            batches.push((rows[0].seq / BLOCK_ROWS, offsets.by_ref().take(TERMS_AT_ONCE).collect()));
        }
    }
    batches
}

/// `db` holds the chain's head.
pub async fn add(db: &impl ConnectionTrait, tenant_id: TenantId, rows: &[audit_row::Model]) -> Result<()> {
    for (block, batch) in batches(rows) {
        let sets = Sets::load(db, tenant_id, batch.iter().map(|(term, _)| term).collect(), block..=block).await?;
        let grown = |(term, offsets): (Term, Vec<u16>)| {
            let mut members = sets.any_of(std::slice::from_ref(&term), block);
            offsets.into_iter().for_each(|offset| members.insert(offset));
            let (facet, value) = (term.0.to_owned(), term.1);
            Model { tenant_id, facet, value, block, members: members.to_stored() }.into_active_model()
        };
        let mut replace = OnConflict::columns([Column::TenantId, Column::Facet, Column::Value, Column::Block]);
        replace.update_column(Column::Members);
        Entity::insert_many(batch.into_iter().map(grown)).on_conflict(replace).exec_without_returning(db).await?;
    }
    Ok(())
}

/// The first of `rows` that some filter would fail to find.
pub async fn first_hidden(
    db: &impl ConnectionTrait,
    tenant: TenantId,
    rows: &[audit_row::Model],
) -> Result<Option<i64>> {
    let mut hidden = Vec::new();
    for (block, batch) in batches(rows) {
        let sets = Sets::load(db, tenant, batch.iter().map(|(term, _)| term).collect(), block..=block).await?;
        for (term, offsets) in batch {
            let members = sets.any_of(&[term], block);
            let first = offsets.into_iter().find(|offset| !members.contains(*offset));
            hidden.extend(first.map(|offset| block * BLOCK_ROWS + i64::from(offset)));
        }
    }
    Ok(hidden.into_iter().min())
}

/// Up to `limit` rows of `range` that have a term of each of `conditions`, from the end that `direction` starts at.
pub async fn find(
    db: &impl ConnectionTrait,
    tenant: TenantId,
    conditions: &[Vec<Term>],
    range: RangeInclusive<i64>,
    direction: Direction,
    limit: usize,
) -> Result<Vec<i64>> {
    let (mut low, mut high) = (range.start() / BLOCK_ROWS, range.end() / BLOCK_ROWS);
    let (mut found, mut width) = (Vec::new(), BLOCKS_AT_FIRST);
    while low <= high && found.len() < limit {
        let blocks = match direction {
            Direction::Older => low.max(high - width + 1)..=high,
            Direction::Newer => low..=high.min(low + width - 1),
        };
        let sets = Sets::load(db, tenant, conditions.iter().flatten().collect(), blocks.clone()).await?;
        for block in towards(direction, blocks) {
            let each = conditions.iter().map(|terms| sets.any_of(terms, block));
            let Some(members) = each.reduce(Members::intersect) else { break };
            let rows = towards(direction, members.offsets()).map(|offset| block * BLOCK_ROWS + i64::from(offset));
            found.extend(rows.filter(|seq| range.contains(seq)).take(limit - found.len()));
            if found.len() == limit {
                break;
            }
        }
        match direction {
            Direction::Older => high -= width,
            Direction::Newer => low += width,
        }
        width = BLOCKS_AT_ONCE;
    }
    Ok(found)
}

fn towards<T>(direction: Direction, mut ascending: impl DoubleEndedIterator<Item = T>) -> impl Iterator<Item = T> {
    std::iter::from_fn(move || if direction == Direction::Newer { ascending.next() } else { ascending.next_back() })
}

/// The values that `facet` has in the log.
pub async fn values(db: &impl ConnectionTrait, tenant: TenantId, facet: &str, limit: u64) -> Result<Vec<String>> {
    let query = Entity::find().filter(Column::TenantId.eq(tenant)).filter(Column::Facet.eq(facet));
    let values = query.select_only().column(Column::Value).distinct().order_by_asc(Column::Value);
    Ok(values.limit(limit).into_tuple().all(db).await?)
}

/// Each value that `facet` has in `block`, with its rows.
pub async fn of_facet(
    db: &impl ConnectionTrait,
    tenant: TenantId,
    facet: &str,
    block: i64,
) -> Result<impl Iterator<Item = (String, Members)>> {
    let query = Entity::find().filter(Column::TenantId.eq(tenant)).filter(Column::Facet.eq(facet));
    Ok(query.filter(Column::Block.eq(block)).all(db).await?.into_iter().map(|stored| {
        let mut members = Members::empty();
        members.add_stored(&stored.members);
        (stored.value, members)
    }))
}

/// Drops the blocks that lie wholly among the rows up to `seq`.
pub async fn forget(db: &impl ConnectionTrait, tenant: TenantId, seq: i64) -> Result<()> {
    let old = Column::Block.lt((seq + 1) / BLOCK_ROWS);
    Entity::delete_many().filter(Column::TenantId.eq(tenant)).filter(old).exec(db).await?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_of_rows_is_cut_to_its_block() {
        let offsets = |rows| Members::between(1, rows).offsets().collect::<Vec<_>>();
        assert_eq!(offsets(5..BLOCK_ROWS + 2), [0, 1]);
        assert_eq!(offsets(BLOCK_ROWS + 63..BLOCK_ROWS + 65), [63, 64]);
        assert_eq!(offsets(2 * BLOCK_ROWS - 1..9 * BLOCK_ROWS), [32_767]);
        assert_eq!(offsets(0..BLOCK_ROWS), [0; 0]);
    }

    #[test]
    fn a_set_reads_back_the_same_on_both_sides_of_the_change_of_form() {
        for count in [0, 1, 2_047, 2_048, 2_049, 32_768] {
            let offsets: Vec<_> = (0..BLOCK_ROWS as u16).rev().take(count).collect();
            let (mut written, mut read) = (Members::empty(), Members::empty());
            offsets.iter().for_each(|offset| written.insert(*offset));
            read.add_stored(&written.to_stored());
            assert_eq!(read.offsets().rev().collect::<Vec<_>>(), offsets);
        }
    }
}
