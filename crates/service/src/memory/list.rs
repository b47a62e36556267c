//! Finding and counting entries.

use std::collections::HashSet;

use plure_domain::{
    MemoryId, keyed,
    memory::{ENTRIES_LIMIT, Kind, MemoryArea, PERSONAL_LIMIT, Scope, Source},
    msg,
    people::Standing,
    text::Search,
};
use sea_orm::sea_query::NullOrdering;

use super::{Stored, live, visible};
use crate::{
    Paged, Paging,
    store::{
        memory_entry::{self, Column},
        prelude::*,
    },
};

keyed! {
    pub enum Order {
        ByKey = "key" => msg!("By key"),
        MostUsed = "uses" => msg!("Most used first"),
        LeastRecentlyUsed = "idle" => msg!("Longest unused first"),
        LatestChanged = "changed" => msg!("Latest change first"),
    }
}

#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// Looked for in keys, contents and tags.
    pub search: Search,
    pub kind: Option<Kind>,
    pub area: Option<MemoryArea>,
    pub scope: Option<Scope>,
    pub source: Option<Source>,
    pub disabled: Option<bool>,
    /// The entries that can be brought back, instead of the live ones.
    pub deleted: bool,
    pub order: Order,
}

/// For an administrator, of the tenant's limit; for anyone else, of their own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Usage {
    pub used: usize,
    pub limit: usize,
}

fn readable(cx: &OpContext) -> sea_orm::Select<memory_entry::Entity> {
    visible(cx.tenant().id, cx.user(), cx.standing(), cx.now())
}

async fn with_names(cx: &OpContext, rows: Vec<memory_entry::Model>) -> Result<Vec<Stored>> {
    let names = cx.names(rows.iter().filter_map(|row| row.owner_id).collect::<Vec<_>>()).await?;
    let stored = |row: memory_entry::Model| Stored {
        id: row.id,
        revision: row.revision,
        record: row.record(),
        owner_name: row.owner_id.map(|owner| names.of(owner)),
        updated_at: row.updated_at,
        updated_by: row.updated_by,
        deleted_at: row.deleted_at,
    };
    Ok(rows.into_iter().map(stored).collect())
}

pub async fn list(cx: &OpContext, filter: &Filter, paging: Paging) -> Result<Paged<Stored>> {
    let db = cx.read(Standing::Member)?;
    let query = readable(cx)
        .filter(if filter.deleted { Column::DeletedAt.is_not_null() } else { Column::DeletedAt.is_null() })
        .apply_if(filter.kind, |query, kind| query.filter(Column::Kind.eq(Key(kind))))
        .apply_if(filter.area, |query, area| query.filter(Column::Area.eq(Key(area))))
        .apply_if(filter.source, |query, source| query.filter(Column::Source.eq(Key(source))))
        .apply_if(filter.disabled, |query, disabled| query.filter(Column::Disabled.eq(disabled)))
        .apply_if(filter.scope, |query, scope| match scope {
            Scope::Tenant => query.filter(Column::OwnerId.is_null()),
            Scope::User => query.filter(Column::OwnerId.is_not_null()),
        })
        .filter(store::matches(Column::SearchText, &filter.search));
    let query = match filter.order {
        Order::ByKey => query,
        Order::MostUsed => query.order_by_desc(Column::UseCount),
        Order::LatestChanged => query.order_by_desc(Column::UpdatedAt),
        Order::LeastRecentlyUsed => {
            query.order_by_with_nulls(Column::LastUsedAt, sea_orm::Order::Asc, NullOrdering::First)
        }
    };
    let (query, page) = paging.narrow(db, query.order_by_asc(Column::SortKey).order_by_asc(Column::Id)).await?;
    Ok(page.holding(with_names(cx, query.all(db).await?).await?))
}

pub async fn get(cx: &OpContext, id: MemoryId) -> Result<Stored> {
    get_all(cx, vec![id]).await?.pop().ok_or(Error::NotFound)
}

/// All of `ids` in the order of their keys, or NotFound.
pub async fn get_all(cx: &OpContext, ids: Vec<MemoryId>) -> Result<Vec<Stored>> {
    let wanted = ids.len();
    let query = readable(cx).filter(Column::Id.is_in(ids.into_iter().take(ENTRIES_LIMIT)));
    let rows = query.order_by_asc(Column::SortKey).all(cx.read(Standing::Member)?).await?;
    if rows.len() == wanted { with_names(cx, rows).await } else { Err(Error::NotFound) }
}

/// Those of `ids` that [`get`] would find.
pub async fn still_there(cx: &OpContext, ids: Vec<MemoryId>) -> Result<HashSet<MemoryId>> {
    if ids.is_empty() {
        return Ok(HashSet::new());
    }
    let query = readable(cx).filter(Column::Id.is_in(ids)).select_only().column(Column::Id);
    Ok(query.into_tuple().all(cx.read(Standing::Member)?).await?.into_iter().collect())
}

pub async fn usage(cx: &OpContext) -> Result<Usage> {
    let (query, limit) = match cx.standing() {
        Standing::Administrator => (live(cx.tenant().id), ENTRIES_LIMIT),
        _ => (readable(cx), PERSONAL_LIMIT),
    };
    Ok(Usage { used: query.count(cx.read(Standing::Member)?).await? as usize, limit })
}
