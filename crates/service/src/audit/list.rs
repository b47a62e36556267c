//! Reading a chain, a page at a time. No page counts or skips rows, so each costs the same however long the log is.

use std::ops::RangeInclusive;

use plure_domain::{
    AgentId, Keyed, TenantId, UserId,
    audit::{Action, ObjectKind, Outcome},
    people::Standing,
};
use serde_json::Value;
use uuid::Uuid;

use super::{
    chain,
    index::{self, Direction, Index, Term},
};
use crate::{
    StaffContext,
    store::{
        audit_row::{self, Column},
        prelude::*,
    },
};

const CLIENTS_LISTED: u64 = 100;
const TOOLS_LISTED: u64 = 5_000;

/// Proof that the caller may read one chain.
#[derive(Clone)]
pub struct Log {
    pub(super) service: Service,
    pub(super) tenant: TenantId,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter {
    pub from: Option<Millis>,
    /// Exclusive.
    pub until: Option<Millis>,
    pub person: Option<UserId>,
    pub agent: Option<AgentId>,
    pub client: Option<String>,
    pub tool: Option<String>,
    /// Any of these. Empty for every action.
    pub actions: Vec<Action>,
    pub outcome: Option<Outcome>,
}

/// Where a page lies, by the number of a row next to it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Cursor {
    #[default]
    Latest,
    Before(i64),
    After(i64),
}

#[derive(Clone, Debug, Default)]
pub struct Page {
    /// Latest first.
    pub rows: Vec<Row>,
    pub newer: Option<Cursor>,
    pub older: Option<Cursor>,
}

/// A key that this version does not know reads as `None`, so that the row can still be shown.
#[derive(Clone, Debug)]
pub struct Row {
    pub seq: i64,
    pub at: Millis,
    pub actor: Option<UserId>,
    pub actor_name: String,
    pub by_staff: bool,
    pub action: Option<Action>,
    pub outcome: Option<Outcome>,
    pub object_kind: Option<ObjectKind>,
    pub object: Option<Uuid>,
    pub object_name: String,
    pub agent: Option<AgentId>,
    pub client: Option<String>,
    pub hash: String,
    details: String,
}

impl Row {
    /// `before` and `after`, and whatever else the operation noted.
    pub fn details(&self) -> Value {
        parse_details(&self.details)
    }

    pub(crate) fn without_details(self) -> Self {
        Self { details: "{}".to_owned(), ..self }
    }
}

pub(super) fn parse_details(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|_| text.into())
}

impl From<audit_row::Model> for Row {
    fn from(row: audit_row::Model) -> Self {
        Self {
            seq: row.seq,
            at: row.at,
            actor: row.actor_id,
            actor_name: row.actor_name,
            by_staff: row.by_staff,
            action: Action::from_key(&row.action),
            outcome: Outcome::from_key(&row.outcome),
            object_kind: ObjectKind::from_key(&row.object_kind),
            object: row.object_id,
            object_name: row.object_name,
            agent: row.agent_id,
            client: row.client,
            hash: row.hash,
            details: row.details,
        }
    }
}

impl Filter {
    fn conditions(&self) -> Vec<Vec<Term>> {
        let single = [
            (index::PERSON, self.person.map(|id| id.to_string())),
            (index::AGENT, self.agent.map(|id| id.to_string())),
            (index::CLIENT, self.client.as_deref().map(super::event::storable)),
            (index::TOOL, self.tool.as_deref().map(super::event::storable)),
            (index::OUTCOME, self.outcome.map(|outcome| outcome.key().to_owned())),
        ];
        let actions: Vec<_> = self.actions.iter().map(|action| (index::ACTION, action.key().to_owned())).collect();
        let single = single.into_iter().filter_map(|(facet, value)| Some(vec![(facet, value?)]));
        single.chain(Some(actions).filter(|actions| !actions.is_empty())).collect()
    }
}

impl Log {
    pub fn of_tenant(cx: &OpContext) -> Result<Self> {
        cx.require(Standing::Administrator).map(|()| Self::unchecked(cx))
    }

    /// What staff did outside any tenant.
    pub fn of_platform(staff: &StaffContext) -> Self {
        Self { service: staff.service.clone(), tenant: TenantId::PLATFORM }
    }

    /// For operations that show someone only the rows that they may know of.
    pub(crate) fn unchecked(cx: &OpContext) -> Self {
        Self { service: cx.service.clone(), tenant: cx.tenant().id }
    }

    pub async fn page(&self, filter: &Filter, cursor: Cursor, size: usize) -> Result<Page> {
        let (first, last) = self.range(filter).await?.into_inner();
        let (range, direction) = match cursor {
            Cursor::Latest => (first..=last, Direction::Older),
            Cursor::Before(seq) => (first..=last.min(seq.saturating_sub(1)), Direction::Older),
            Cursor::After(seq) => (first.max(seq.saturating_add(1))..=last, Direction::Newer),
        };
        let mut rows = self.matching(filter, range, direction, size + 1).await?;
        let has_more = rows.len() > size;
        rows.truncate(size);
        let (has_newer, has_older) = match cursor {
            Cursor::After(_) => (has_more, true),
            _ => (cursor != Cursor::Latest, has_more),
        };
        rows.sort_by_key(|row| std::cmp::Reverse(row.seq));
        Ok(Page {
            newer: rows.first().filter(|_| has_newer).map(|row| Cursor::After(row.seq)),
            older: rows.last().filter(|_| has_older).map(|row| Cursor::Before(row.seq)),
            rows: rows.into_iter().map(Row::from).collect(),
        })
    }

    pub async fn row(&self, seq: i64) -> Result<Row> {
        let row = audit_row::Entity::find_by_id((self.tenant, seq)).one(&self.service.db.reader).await?;
        row.map(Row::from).ok_or(Error::NotFound)
    }

    /// The names of the AI clients that appear in it.
    pub async fn clients(&self) -> Result<Vec<String>> {
        self.index().await?.values(index::CLIENT, CLIENTS_LISTED).await
    }

    /// The names of the tools that were called in it.
    pub async fn tools(&self) -> Result<Vec<String>> {
        self.index().await?.values(index::TOOL, TOOLS_LISTED).await
    }

    async fn index(&self) -> Result<Index<'_>> {
        Index::open(&self.service.db.reader, self.tenant).await
    }

    /// Times never fall along a chain, so a span of time is a span of rows.
    pub(super) async fn range(&self, filter: &Filter) -> Result<RangeInclusive<i64>> {
        let db = &self.service.db.reader;
        let head = chain::head(db, self.tenant).await?;
        let (mut first, mut last) = (head.pruned_seq + 1, head.seq);
        if let Some(from) = filter.from {
            first = chain::first_from(db, self.tenant, from).await?.unwrap_or(last + 1);
        }
        if let Some(until) = filter.until {
            last = chain::first_from(db, self.tenant, until).await?.map_or(last, |seq| seq - 1);
        }
        Ok(first..=last)
    }

    pub(super) async fn matching(
        &self,
        filter: &Filter,
        range: RangeInclusive<i64>,
        direction: Direction,
        limit: usize,
    ) -> Result<Vec<audit_row::Model>> {
        let (db, conditions) = (&self.service.db.reader, filter.conditions());
        let wanted = if range.is_empty() {
            return Ok(Vec::new());
        } else if conditions.is_empty() {
            Column::Seq.between(*range.start(), *range.end())
        } else {
            Column::Seq.is_in(self.index().await?.find(&conditions, range, direction, limit).await?)
        };
        let order = if direction == Direction::Older { sea_orm::Order::Desc } else { sea_orm::Order::Asc };
        Ok(chain::rows(self.tenant).filter(wanted).order_by(Column::Seq, order).limit(limit as u64).all(db).await?)
    }
}
