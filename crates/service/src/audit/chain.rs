//! Appending to a chain. Each row's hash covers all of its columns and the hash of the row before it.

use plure_domain::TenantId;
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
pub async fn append(db: &impl ConnectionTrait, tenant: TenantId, mut rows: Vec<audit_row::Model>) -> Result<()> {
    let audit_head::Model { mut seq, mut hash, mut at, .. } = lock_head(db, tenant).await?;
    for row in &mut rows {
        // Replicas' clocks differ a little. Filters and retention rely on times that never fall along a chain.
        (seq, at) = (seq + 1, at.max(row.at));
        (row.seq, row.at) = (seq, at);
        hash = seal(&hash, row);
        row.hash.clone_from(&hash);
    }
    index::add(db, tenant, &rows).await?;
    insert_all(db, rows).await?;
    let head = audit_head::ActiveModel { seq: Set(seq), hash: Set(hash), at: Set(at), ..Default::default() };
    audit_head::Entity::update_many().set(head).filter(audit_head::Column::TenantId.eq(tenant)).exec(db).await?;
    Ok(())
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
