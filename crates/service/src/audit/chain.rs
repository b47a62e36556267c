//! Appending to a chain. Each row's hash covers all of its columns and the hash of the row before it.

use plure_domain::TenantId;
use sea_orm::{DbBackend, Statement};
use sha2::{Digest, Sha256};

use super::index;
use crate::store::{audit_head, audit_row, prelude::*};

pub async fn start(db: &impl ConnectionTrait, tenant_id: TenantId) -> Result<()> {
    let (hash, pruned_hash) = Default::default();
    insert(db, audit_head::Model { tenant_id, seq: 0, hash, at: 0, pruned_seq: 0, pruned_hash }).await
}

fn found(head: Option<audit_head::Model>) -> Result<audit_head::Model> {
    head.ok_or_else(|| Error::internal("an audit chain has no head"))
}

pub(super) async fn head(db: &impl ConnectionTrait, tenant: TenantId) -> Result<audit_head::Model> {
    found(audit_head::Entity::find_by_id(tenant).one(db).await?)
}

pub(super) async fn lock_head(db: &impl ConnectionTrait, tenant: TenantId) -> Result<audit_head::Model> {
    found(audit_head::Entity::find_by_id(tenant).lock_exclusive().one(db).await?)
}

pub(super) fn rows(tenant: TenantId) -> sea_orm::Select<audit_row::Entity> {
    audit_row::Entity::find().filter(audit_row::Column::TenantId.eq(tenant))
}

/// The number of the first row written at or after `time`.
pub(super) async fn first_from(db: &impl ConnectionTrait, tenant: TenantId, time: Millis) -> Result<Option<i64>> {
    use audit_row::Column::{At, Seq};
    let later = rows(tenant).filter(At.gte(time)).order_by_asc(At).order_by_asc(Seq);
    Ok(later.select_only().column(Seq).into_tuple().one(db).await?)
}

/// Numbers, seals and stores `rows`. It locks the chain's head, so it comes last in its transaction.
pub async fn append(db: &impl ConnectionTrait, tenant: TenantId, rows: Vec<audit_row::Model>) -> Result<()> {
    Head::lock(db, tenant).await?.append(db, rows).await
}

/// Where a chain ends, as this process last saw it.
pub struct Head(audit_head::Model);

impl Head {
    pub async fn lock(db: &impl ConnectionTrait, tenant: TenantId) -> Result<Self> {
        lock_head(db, tenant).await.map(Self)
    }

    /// `db` is the transaction that locked it.
    pub async fn append(&mut self, db: &impl ConnectionTrait, mut rows: Vec<audit_row::Model>) -> Result<()> {
        let is_index_due = index::is_due(self.0.seq, rows.len());
        self.link(&mut rows);
        if is_index_due {
            index::catch_up(db, self.0.tenant_id, &rows).await?;
        }
        insert_all(db, rows).await?;
        self.saving().exec(db).await?;
        Ok(())
    }

    /// For SQLite: [`Self::append`] as statements that read nothing back. The first changes no row if the chain no
    /// longer ends here. `None` when the index is due, since that has to be read.
    pub fn append_blindly(&mut self, mut rows: Vec<audit_row::Model>) -> Option<[Statement; 2]> {
        if index::is_due(self.0.seq, rows.len()) {
            return None;
        }
        let is_unmoved = audit_head::Column::Hash.eq(&self.0.hash);
        self.link(&mut rows);
        let insert = audit_row::Entity::insert_many(rows.into_iter().map(IntoActiveModel::into_active_model));
        Some([self.saving().filter(is_unmoved).build(DbBackend::Sqlite), insert.build(DbBackend::Sqlite)])
    }

    fn link(&mut self, rows: &mut [audit_row::Model]) {
        let head = &mut self.0;
        for row in rows {
            // Replicas' clocks differ a little. Filters and retention rely on times that never fall along a chain.
            (head.seq, head.at) = (head.seq + 1, head.at.max(row.at));
            (row.seq, row.at) = (head.seq, head.at);
            head.hash = seal(&head.hash, row);
            row.hash.clone_from(&head.hash);
        }
    }

    fn saving(&self) -> sea_orm::UpdateMany<audit_head::Entity> {
        let audit_head::Model { tenant_id, seq, ref hash, at, .. } = self.0;
        let end = audit_head::ActiveModel { seq: Set(seq), hash: Set(hash.clone()), at: Set(at), ..Default::default() };
        audit_head::Entity::update_many().set(end).filter(audit_head::Column::TenantId.eq(tenant_id))
    }
}

/// SHA-256 over a JSON array, which leaves no doubt where one column ends and the next begins.
pub(super) fn seal(previous: &str, row: &audit_row::Model) -> String {
    let audit_row::Model {
        tenant_id,
        seq,
        at,
        actor_id,
        actor_name,
        by_staff,
        action,
        outcome,
        object_kind,
        object_id,
        object_name,
        agent_id,
        client,
        details,
        hash: _,
    } = row;
    let columns = (
        previous,
        tenant_id,
        seq,
        at,
        actor_id,
        actor_name,
        by_staff,
        action,
        outcome,
        object_kind,
        object_id,
        object_name,
        agent_id,
        client,
        details,
    );
    hex::encode(Sha256::digest(serde_json::to_vec(&columns).expect("text and numbers can be written as JSON")))
}
