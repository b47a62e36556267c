//! How long rows are kept, and removing those that are older.

use plure_domain::{
    TenantId,
    audit::{Action, DEFAULT_RETENTION_DAYS, ObjectKind, RETENTION_DAYS},
    msg,
    people::Standing,
};
use serde_json::json;

use super::{Actor, chain, index, verify::Walk};
use crate::{
    DAY,
    store::{audit_head, audit_row, prelude::*, tenant},
};

/// Rows removed in one transaction, during which the tenant's changes wait.
const ROWS_AT_ONCE: i64 = 50_000;

pub async fn retention_days(cx: &OpContext) -> Result<i32> {
    let tenant = tenant::Entity::find_by_id(cx.tenant().id).one(cx.read(Standing::Reviewer)?).await?;
    Ok(tenant.ok_or(Error::NotFound)?.retention_days)
}

/// `seen` is the number of days that was shown.
pub async fn set_retention_days(cx: &OpContext, typed: &str, seen: i32) -> Result<()> {
    let tx = cx.begin(Standing::Administrator).await?;
    let (least, most) = RETENTION_DAYS.into_inner();
    let days = typed.trim().parse().ok().filter(|days| RETENTION_DAYS.contains(days)).ok_or_else(|| {
        Error::invalid("days", msg!("Enter a whole number of days from {least} to {most}.", least = least, most = most))
    })?;
    if days == tx.tenant.retention_days {
        return Ok(());
    } else if seen != tx.tenant.retention_days {
        return Err(Error::stale());
    }
    tenant::ActiveModel { retention_days: Set(days), ..tx.tenant.clone().into() }.update(&tx.db).await?;
    let event = Event::of_tenant(Action::RetentionChanged, &tx.tenant);
    tx.commit_with(event.change(json!({"retention_days": seen}), json!({"retention_days": days}))).await
}

/// Removes from every chain the whole UTC days that are past its retention. Returns how many rows went.
pub async fn prune(service: &Service) -> Result<i64> {
    let tenants = tenant::Entity::find().select_only().columns([tenant::Column::Id, tenant::Column::RetentionDays]);
    let mut chains: Vec<(TenantId, i32)> = tenants.into_tuple().all(&service.db.reader).await?;
    chains.push((TenantId::PLATFORM, DEFAULT_RETENTION_DAYS));
    let mut removed = 0;
    for (tenant, days) in chains {
        let (db, cutoff) = (&service.db.reader, (service.now() / DAY - i64::from(days)) * DAY);
        let Some(head) = audit_head::Entity::find_by_id(tenant).one(db).await? else { continue };
        let last = chain::first_from(db, tenant, cutoff).await?.map_or(head.seq, |seq| seq - 1);
        for start in (head.pruned_seq..last).step_by(ROWS_AT_ONCE as usize) {
            match remove_through(service, tenant, last.min(start + ROWS_AT_ONCE), cutoff).await? {
                0 => break,
                count => removed += count,
            }
        }
    }
    Ok(removed)
}

/// Rows that fail verification stay, since removing them would remove the evidence.
async fn remove_through(service: &Service, tenant: TenantId, last: i64, cutoff: Millis) -> Result<i64> {
    let db = service.db.write().await?;
    let head = chain::lock_head(&db, tenant).await?;
    let mut walk = Walk::from_start(&head);
    while walk.seq < last {
        match walk.step(&db, last).await? {
            Ok(rows) if rows.iter().all(|row| row.at < cutoff) => {}
            Ok(_) => return Ok(0),
            Err(fault) => {
                tracing::error!(%tenant, %fault, "the audit log fails verification, so it was not pruned");
                return Ok(0);
            }
        }
    }
    let count = walk.seq - head.pruned_seq;
    if count > 0 {
        let (own, old) = (audit_row::Column::TenantId.eq(tenant), audit_row::Column::Seq.lte(last));
        audit_row::Entity::delete_many().filter(own).filter(old).exec(&db).await?;
        index::forget(&db, tenant, last).await?;
        let kind = if tenant == TenantId::PLATFORM { ObjectKind::Platform } else { ObjectKind::Tenant };
        let event = Event::new(Action::AuditPruned, kind, None, "").detail("rows", count);
        let event = event.detail("through", last).detail("hash", &walk.hash);
        audit_head::ActiveModel { pruned_seq: Set(last), pruned_hash: Set(walk.hash), ..head.into() }
            .update(&db)
            .await?;
        chain::append(&db, tenant, vec![event.into_row(tenant, &Actor::server(), service.now())]).await?;
        db.commit().await?;
    }
    Ok(count)
}
