//! The index behind the log's filters: for each value and each block of a chain, the set of rows that have it.
//!
//! A B-tree per column serves one filter, but two common values that seldom meet make it read most of the log,
//! and six filters have 63 combinations. Intersecting these sets costs the same for any of them.
//!
//! Rewriting the sets costs more than storing a call, so it is done once in [`STEP_ROWS`] rows. Until then the newest
//! rows are read from the log itself.

mod members;
mod search;

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    ops::RangeInclusive,
};

pub use members::Members;
use plure_domain::{AgentId, Keyed, TenantId, UserId, audit::Action};
use sea_orm::sea_query::OnConflict;
pub use search::{Direction, Index};

use crate::store::{
    audit_index::{Column, Entity, Model},
    audit_row,
    prelude::*,
};

pub const BLOCK_ROWS: i64 = 32_768;
const STEP_ROWS: i64 = 128;
/// Keeps a statement's values, and the sets held at once, few.
const TERMS_AT_ONCE: usize = 500;

pub const PERSON: &str = "person";
pub const AGENT: &str = "agent";
pub const CLIENT: &str = "client";
pub const ACTION: &str = "action";
pub const TOOL: &str = "tool";
pub const OUTCOME: &str = "outcome";

/// A facet, and one value of it.
pub type Term = (&'static str, String);

/// What the index knows of a row.
#[derive(FromQueryResult)]
struct Entry {
    seq: i64,
    actor_id: Option<UserId>,
    agent_id: Option<AgentId>,
    client: Option<String>,
    action: String,
    object_name: String,
    outcome: String,
}

impl Entry {
    fn of(row: &audit_row::Model) -> Self {
        let (client, action, object_name, outcome) =
            (row.client.clone(), row.action.clone(), row.object_name.clone(), row.outcome.clone());
        Self { seq: row.seq, actor_id: row.actor_id, agent_id: row.agent_id, client, action, object_name, outcome }
    }

    /// Those of a chain's last step, which may not be in the stored sets yet.
    async fn newest(db: &impl ConnectionTrait, tenant: TenantId) -> Result<Vec<Self>> {
        let query = format!(
            "SELECT seq, actor_id, agent_id, client, action, object_name, outcome FROM audit_log WHERE tenant_id = $1 \
            AND seq >= (SELECT seq - seq % {STEP_ROWS} FROM audit_heads WHERE tenant_id = $1)"
        );
        let rows = db.query_all_raw(sql(db, &query, [tenant.into()])).await?;
        // A row that cannot be read was altered. That is for verification to report, and must not stop every call.
        Ok(rows.iter().filter_map(|row| Self::from_query_result(row, "").ok()).collect())
    }

    fn terms(self) -> impl Iterator<Item = Term> {
        let values = [
            (PERSON, self.actor_id.map(|id| id.to_string())),
            (AGENT, self.agent_id.map(|id| id.to_string())),
            (CLIENT, self.client),
            (TOOL, (self.action == Action::ToolCalled.key()).then_some(self.object_name)),
            (ACTION, Some(self.action)),
            (OUTCOME, Some(self.outcome)),
        ];
        values.into_iter().filter_map(|(facet, value)| Some((facet, value?)))
    }
}

/// Some terms in one block, each with the offsets of the rows that have it.
type Offsets = BTreeMap<Term, Vec<u16>>;

fn by_block(entries: impl IntoIterator<Item = Entry>) -> BTreeMap<i64, Offsets> {
    let mut blocks = BTreeMap::<_, Offsets>::new();
    for entry in entries {
        let (block, offset) = (blocks.entry(entry.seq / BLOCK_ROWS).or_default(), (entry.seq % BLOCK_ROWS) as u16);
        entry.terms().for_each(|term| block.entry(term).or_default().push(offset));
    }
    blocks
}

fn batches(entries: impl IntoIterator<Item = Entry>) -> Vec<(i64, Offsets)> {
    let mut batches = Vec::new();
    for (block, offsets) in by_block(entries) {
        let mut offsets = offsets.into_iter();
        while offsets.len() > 0 {
            batches.push((block, offsets.by_ref().take(TERMS_AT_ONCE).collect()));
        }
    }
    batches
}

/// The sets of some terms in some blocks, in their stored form.
pub struct Sets(HashMap<(String, String), HashMap<i64, Vec<u8>>>);

impl Sets {
    async fn stored(
        db: &impl ConnectionTrait,
        tenant: TenantId,
        terms: &[&Term],
        blocks: RangeInclusive<i64>,
    ) -> Result<Self> {
        let query = Entity::find()
            .filter(Column::TenantId.eq(tenant))
            .filter(Column::Facet.is_in(terms.iter().map(|term| term.0).collect::<BTreeSet<_>>()))
            .filter(Column::Value.is_in(terms.iter().map(|term| term.1.as_str())))
            .filter(Column::Block.between(*blocks.start(), *blocks.end()));
        let mut sets = HashMap::<_, HashMap<_, _>>::new();
        for Model { facet, value, block, members, .. } in query.all(db).await? {
            sets.entry((facet, value)).or_default().insert(block, members);
        }
        Ok(Self(sets))
    }

    /// Returns the set as it has become.
    fn grow(&mut self, term: &Term, block: i64, offsets: &[u16]) -> &[u8] {
        let mut members = self.any_of(std::slice::from_ref(term), block);
        offsets.iter().for_each(|offset| members.insert(*offset));
        let sets = self.0.entry((term.0.to_owned(), term.1.clone())).or_default();
        sets.entry(block).insert_entry(members.to_stored()).into_mut()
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

/// Whether a chain that grows from the row `last` by `count` rows begins a new step.
pub fn is_due(last: i64, count: usize) -> bool {
    last / STEP_ROWS != (last + count as i64) / STEP_ROWS
}

/// Adds `rows`, which are about to be stored, and those before them. `db` holds the chain's head.
pub async fn catch_up(db: &impl ConnectionTrait, tenant_id: TenantId, rows: &[audit_row::Model]) -> Result<()> {
    let earlier = Entry::newest(db, tenant_id).await?;
    for (block, batch) in batches(earlier.into_iter().chain(rows.iter().map(Entry::of))) {
        let mut sets = Sets::stored(db, tenant_id, &Vec::from_iter(batch.keys()), block..=block).await?;
        let grown = |(term, offsets): (Term, Vec<u16>)| {
            let members = sets.grow(&term, block, &offsets).to_vec();
            Model { tenant_id, facet: term.0.to_owned(), value: term.1, block, members }.into_active_model()
        };
        let mut replace = OnConflict::columns([Column::TenantId, Column::Facet, Column::Value, Column::Block]);
        replace.update_column(Column::Members);
        Entity::insert_many(batch.into_iter().map(grown)).on_conflict(replace).exec_without_returning(db).await?;
    }
    Ok(())
}

/// The first of `rows` that some filter would fail to find, in a chain that ends at `last`.
pub async fn first_hidden(
    db: &impl ConnectionTrait,
    tenant: TenantId,
    rows: &[audit_row::Model],
    last: i64,
) -> Result<Option<i64>> {
    let mut hidden = Vec::new();
    for (block, batch) in batches(rows.iter().filter(|row| row.seq < last - last % STEP_ROWS).map(Entry::of)) {
        let sets = Sets::stored(db, tenant, &Vec::from_iter(batch.keys()), block..=block).await?;
        for (term, offsets) in batch {
            let members = sets.any_of(&[term], block);
            let first = offsets.into_iter().find(|offset| !members.contains(*offset));
            hidden.extend(first.map(|offset| block * BLOCK_ROWS + i64::from(offset)));
        }
    }
    Ok(hidden.into_iter().min())
}

/// Drops the blocks that lie wholly among the rows up to `seq`.
pub async fn forget(db: &impl ConnectionTrait, tenant: TenantId, seq: i64) -> Result<()> {
    let old = Column::Block.lt((seq + 1) / BLOCK_ROWS);
    Entity::delete_many().filter(Column::TenantId.eq(tenant)).filter(old).exec(db).await?;
    Ok(())
}
