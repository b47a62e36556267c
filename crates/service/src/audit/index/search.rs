//! Reading the index.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::RangeInclusive,
};

use plure_domain::TenantId;
use sea_orm::DatabaseConnection;

use super::{BLOCK_ROWS, Entry, Members, Offsets, Sets, Term, by_block};
use crate::store::{
    audit_index::{Column, Entity},
    prelude::*,
};

/// Most pages are filled from the nearest blocks. After those, a million rows are searched with each query.
const BLOCKS_AT_FIRST: i64 = 2;
const BLOCKS_AT_ONCE: i64 = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    Older,
    Newer,
}

/// It knows every row that was in the chain when it was opened.
pub struct Index<'a> {
    db: &'a DatabaseConnection,
    tenant: TenantId,
    /// Read before any set, so that a row which moves into the sets meanwhile is in both and not in neither.
    newest: BTreeMap<i64, Offsets>,
}

impl<'a> Index<'a> {
    pub async fn open(db: &'a DatabaseConnection, tenant: TenantId) -> Result<Self> {
        Ok(Self { db, tenant, newest: by_block(Entry::newest(db, tenant).await?) })
    }

    pub async fn sets(&self, terms: Vec<&Term>, blocks: RangeInclusive<i64>) -> Result<Sets> {
        let mut sets = Sets::stored(self.db, self.tenant, &terms, blocks).await?;
        for (block, newest) in &self.newest {
            for (term, offsets) in terms.iter().filter_map(|term| newest.get_key_value(*term)) {
                sets.grow(term, *block, offsets);
            }
        }
        Ok(sets)
    }

    /// Up to `limit` rows of `range` that have a term of each of `conditions`, from the end that `direction` starts at.
    pub async fn find(
        &self,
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
            let sets = self.sets(conditions.iter().flatten().collect(), blocks.clone()).await?;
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

    fn having(&self, facet: &str) -> sea_orm::Select<Entity> {
        Entity::find().filter(Column::TenantId.eq(self.tenant)).filter(Column::Facet.eq(facet))
    }

    /// The first `limit` of the values that `facet` has in the log.
    pub async fn values(&self, facet: &str, limit: u64) -> Result<Vec<String>> {
        let stored = self.having(facet).select_only().column(Column::Value).distinct().order_by_asc(Column::Value);
        let mut values = BTreeSet::from_iter(stored.limit(limit).into_tuple::<String>().all(self.db).await?);
        let newest = self.newest.values().flat_map(Offsets::keys).filter(|term| term.0 == facet);
        values.extend(newest.map(|term| term.1.clone()));
        Ok(values.into_iter().take(limit as usize).collect())
    }

    /// Each value that `facet` has in `block`, with its rows.
    pub async fn of_facet(&self, facet: &str, block: i64) -> Result<BTreeMap<String, Members>> {
        let mut sets = BTreeMap::new();
        for stored in self.having(facet).filter(Column::Block.eq(block)).all(self.db).await? {
            sets.entry(stored.value).or_insert_with(Members::empty).add_stored(&stored.members);
        }
        for (term, offsets) in self.newest.get(&block).into_iter().flatten().filter(|(term, _)| term.0 == facet) {
            let members = sets.entry(term.1.clone()).or_insert_with(Members::empty);
            offsets.iter().for_each(|offset| members.insert(*offset));
        }
        Ok(sets)
    }
}

fn towards<T>(direction: Direction, mut ascending: impl DoubleEndedIterator<Item = T>) -> impl Iterator<Item = T> {
    std::iter::from_fn(move || if direction == Direction::Newer { ascending.next() } else { ascending.next_back() })
}
