//! Appending to a chain. Each row's hash covers all of its columns and the hash of the row before it.

use plure_domain::TenantId;
use sha2::{Digest, Sha256};

use crate::store::{audit_head, audit_row, prelude::*};

pub async fn start(db: &impl ConnectionTrait, tenant_id: TenantId) -> Result<()> {
    insert(db, audit_head::Model { tenant_id, seq: 0, hash: String::new(), pruned_seq: 0, pruned_hash: String::new() })
        .await
}

/// Numbers, seals and stores `rows`. It locks the chain's head, so it comes last in its transaction.
pub async fn append(db: &impl ConnectionTrait, tenant: TenantId, mut rows: Vec<audit_row::Model>) -> Result<()> {
    let head = audit_head::Entity::find_by_id(tenant).lock_exclusive().one(db).await?;
    let audit_head::Model { mut seq, mut hash, .. } =
        head.ok_or_else(|| Error::internal("an audit chain has no head"))?;
    for row in &mut rows {
        seq += 1;
        row.seq = seq;
        hash = seal(&hash, row);
        row.hash.clone_from(&hash);
    }
    insert_all(db, rows).await?;
    let head = audit_head::ActiveModel { seq: Set(seq), hash: Set(hash), ..Default::default() };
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
