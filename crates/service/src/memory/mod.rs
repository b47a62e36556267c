//! A tenant's memory. Administrators manage all of it; anyone else sees and deletes only their personal entries.

mod change;
mod export;
mod fields;
mod history;
mod import;
mod index;
mod ledger;
mod list;
mod model;

pub use change::{Bulk, add, add_all, apply, update};
pub use export::{Format, export};
pub use history::{Earlier, earlier, purge_expired, restore_earlier};
pub use import::{Imported, Strangers, import};
pub use index::Recalled;
pub use list::{Filter, Order, Usage, get, get_all, list, still_there, usage};
pub(crate) use model::Indexes;
pub use model::{Digest, Remember, digest, forget, recall, remember};
use plure_domain::{
    MemoryId, TenantId, UserId,
    memory::{Entry, HISTORY_DAYS, Source},
    people::Standing,
};
use sea_orm::ExprTrait;

use crate::{
    DAY,
    store::{memory_entry, prelude::*},
};

/// An entry, with who wrote it and how much it has been used. That travels with it in a file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    pub entry: Entry,
    pub source: Source,
    pub use_count: i64,
    pub last_used_at: Option<Millis>,
}

impl From<Entry> for Record {
    fn from(entry: Entry) -> Self {
        Self { entry, ..Default::default() }
    }
}

#[derive(Clone, Debug)]
pub struct Stored {
    pub id: MemoryId,
    pub revision: i32,
    pub record: Record,
    pub owner_name: Option<String>,
    pub updated_at: Millis,
    pub updated_by: String,
    pub deleted_at: Option<Millis>,
}

impl memory_entry::Model {
    fn entry(&self) -> Entry {
        Entry {
            key: self.key.clone(),
            content: self.content.clone(),
            kind: self.kind.0,
            area: self.area.0,
            owner: self.owner_id,
            tags: self.tags.0.clone(),
            disabled: self.disabled,
        }
    }

    fn record(&self) -> Record {
        Record {
            entry: self.entry(),
            source: self.source.0,
            use_count: self.use_count,
            last_used_at: self.last_used_at,
        }
    }
}

/// What was replaced or deleted at or before this time is gone, whether or not it has been purged yet.
fn horizon(now: Millis) -> Millis {
    now - HISTORY_DAYS * DAY
}

fn of_tenant(tenant: TenantId) -> sea_orm::Select<memory_entry::Entity> {
    memory_entry::Entity::find().filter(memory_entry::Column::TenantId.eq(tenant))
}

fn live(tenant: TenantId) -> sea_orm::Select<memory_entry::Entity> {
    of_tenant(tenant).filter(memory_entry::Column::DeletedAt.is_null())
}

/// Administrators also see deleted entries for as long as those can be brought back.
fn visible(tenant: TenantId, user: UserId, standing: Standing, now: Millis) -> sea_orm::Select<memory_entry::Entity> {
    use memory_entry::Column::{DeletedAt, OwnerId};
    match standing {
        Standing::Administrator => of_tenant(tenant).filter(DeletedAt.is_null().or(DeletedAt.gt(horizon(now)))),
        _ => live(tenant).filter(OwnerId.eq(user)),
    }
}

/// All of `ids`, or NotFound.
async fn find_all(tx: &Transaction, ids: &[MemoryId]) -> Result<Vec<memory_entry::Model>> {
    let ids: std::collections::BTreeSet<_> = ids.iter().copied().collect();
    let query = visible(tx.tenant.id, tx.user()?, tx.standing.unwrap_or_default(), tx.now);
    let query = query.filter(memory_entry::Column::Id.is_in(ids.iter().copied()));
    let rows = query.order_by_asc(memory_entry::Column::SortKey).all(&tx.db).await?;
    if rows.len() == ids.len() { Ok(rows) } else { Err(Error::NotFound) }
}

async fn find(tx: &Transaction, id: MemoryId) -> Result<memory_entry::Model> {
    find_all(tx, &[id]).await?.pop().ok_or(Error::NotFound)
}
