//! Earlier contents, kept for [`plure_domain::memory::HISTORY_DAYS`].

use plure_domain::{MemoryId, audit::Action, memory::Entry, people::Standing};

use super::{Record, change::naming, find, get, horizon, ledger::Ledger};
use crate::store::{
    memory_entry,
    memory_history::{self, Column},
    prelude::*,
};

#[derive(Clone, Debug)]
pub struct Earlier {
    pub revision: i32,
    pub entry: Entry,
    pub replaced_at: Millis,
    pub replaced_by: String,
}

fn kept(id: MemoryId, now: Millis) -> sea_orm::Select<memory_history::Entity> {
    memory_history::Entity::find().filter(Column::EntryId.eq(id)).filter(Column::ReplacedAt.gt(horizon(now)))
}

/// Latest first.
pub async fn earlier(cx: &OpContext, id: MemoryId, paging: crate::Paging) -> Result<crate::Paged<Earlier>> {
    let db = cx.read(Standing::Administrator)?;
    get(cx, id).await?;
    let (query, page) = paging.narrow(db, kept(id, cx.now()).order_by_desc(Column::Revision)).await?;
    let earlier = |memory_history::Model { revision, entry, replaced_at, replaced_by, .. }| Earlier {
        revision,
        entry: entry.0,
        replaced_at,
        replaced_by,
    };
    Ok(page.holding(query.all(db).await?.into_iter().map(earlier).collect()))
}

/// Brings back what the entry said at `revision`. Who can read it, and whether it is enabled, stay as they are now.
pub async fn restore_earlier(cx: &OpContext, id: MemoryId, seen: i32, revision: i32) -> Result<()> {
    let mut ledger = Ledger::open(cx, Standing::Administrator).await?;
    let old = find(&ledger.tx, id).await?;
    let earlier = kept(id, ledger.tx.now).filter(Column::Revision.eq(revision)).one(&ledger.tx.db).await?;
    let earlier = earlier.ok_or(Error::NotFound)?;
    if old.revision != seen {
        return Err(Error::stale());
    }
    let entry = Entry { owner: old.owner_id, disabled: old.disabled, ..earlier.entry.0 };
    let (key, record) = (entry.key.clone(), Record { entry, source: earlier.source.0, ..old.record() });
    ledger.replace(old, record, Action::MemoryReverted).await.map_err(|error| naming(&key, error))?;
    ledger.commit().await
}

/// Frees the space of what can no longer be brought back, in every tenant. Nobody could see it, so it is not audited.
pub async fn purge_expired(service: &Service) -> Result<()> {
    let (db, horizon) = (&service.db.writer, horizon(service.now()));
    memory_history::Entity::delete_many().filter(Column::ReplacedAt.lte(horizon)).exec(db).await?;
    memory_entry::Entity::delete_many().filter(memory_entry::Column::DeletedAt.lte(horizon)).exec(db).await?;
    Ok(())
}
