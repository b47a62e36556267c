//! Checking a chain from its first kept row to its head, a batch at a time.

use plure_domain::{Keyed, TenantId, audit::Action};
use sea_orm::ExprTrait;

use super::{chain, index, list::parse_details};
use crate::store::{audit_head, audit_row, prelude::*, tenant};

const BATCH_ROWS: u64 = 1_024;
/// What the platform's chain is called among tenants' short names, none of which can hold a bracket.
pub const PLATFORM_CHAIN: &str = "(platform)";

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Fault {
    #[error("row {0} was altered")]
    Altered(i64),
    #[error("row {0} is missing")]
    Missing(i64),
    #[error("row {0} lies outside the chain")]
    Stray(i64),
    #[error("row {0} is hidden from the filters: their index was altered")]
    Hidden(i64),
    #[error("the record of where the chain ends is missing")]
    NoHead,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Intact {
    pub rows: i64,
    pub last_seq: i64,
    pub last_hash: String,
}

#[derive(Clone, Debug)]
pub struct Verdict {
    /// A tenant's short name, or [`PLATFORM_CHAIN`].
    pub chain: String,
    pub result: Result<Intact, Fault>,
}

/// For the operator: checks one tenant's chain, or every tenant's and the platform's. Writes may go on meanwhile.
pub async fn verify(service: &Service, only: Option<&str>) -> Result<Vec<Verdict>> {
    let tenants = tenant::Entity::find().select_only().columns([tenant::Column::Id, tenant::Column::Slug]);
    let mut chains: Vec<(TenantId, String)> =
        tenants.order_by_asc(tenant::Column::Slug).into_tuple().all(&service.db.reader).await?;
    chains.push((TenantId::PLATFORM, PLATFORM_CHAIN.to_owned()));
    let mut verdicts = Vec::new();
    for (tenant, chain) in chains.into_iter().filter(|(_, name)| only.is_none_or(|only| only == name)) {
        verdicts.push(Verdict { chain, result: check(&service.db.snapshot().await?, tenant).await? });
    }
    if verdicts.is_empty() { Err(Error::NotFound) } else { Ok(verdicts) }
}

/// A place in a chain, up to which it is known to hold.
pub(super) struct Walk {
    tenant: TenantId,
    pub seq: i64,
    pub hash: String,
}

impl Walk {
    pub fn from_start(head: &audit_head::Model) -> Self {
        Self { tenant: head.tenant_id, seq: head.pruned_seq, hash: head.pruned_hash.clone() }
    }

    /// Checks and returns the next batch of the rows up to `last`.
    pub async fn step(&mut self, db: &impl ConnectionTrait, last: i64) -> Result<Result<Vec<audit_row::Model>, Fault>> {
        let query = chain::rows(self.tenant).filter(audit_row::Column::Seq.between(self.seq + 1, last));
        let query = query.order_by_asc(audit_row::Column::Seq).limit(BATCH_ROWS).build(db.get_database_backend());
        let mut rows = Vec::new();
        for stored in db.query_all_raw(query).await? {
            let expected = self.seq + 1;
            if stored.try_get_by::<i64, _>("seq").ok() != Some(expected) {
                return Ok(Err(Fault::Missing(expected)));
            }
            // SQLite lets a column hold a value of the wrong type, and that is an alteration like any other.
            match audit_row::Model::from_query_result(&stored, "") {
                Ok(row) if row.hash == chain::seal(&self.hash, &row) => {
                    (self.seq, self.hash) = (expected, row.hash.clone());
                    rows.push(row);
                }
                _ => return Ok(Err(Fault::Altered(expected))),
            }
        }
        Ok(if rows.is_empty() { Err(Fault::Missing(self.seq + 1)) } else { Ok(rows) })
    }
}

async fn check(db: &impl ConnectionTrait, tenant: TenantId) -> Result<Result<Intact, Fault>> {
    let Some(head) = audit_head::Entity::find_by_id(tenant).one(db).await? else { return Ok(Err(Fault::NoHead)) };
    let (mut walk, mut pruned_through, mut hidden) = (Walk::from_start(&head), 0, None);
    while walk.seq < head.seq {
        let rows = match walk.step(db, head.seq).await? {
            Ok(rows) => rows,
            Err(fault) => return Ok(Err(fault)),
        };
        if let Some(row) = rows.iter().rfind(|row| row.action == Action::AuditPruned.key()) {
            pruned_through = parse_details(&row.details)["through"].as_i64().unwrap_or_default();
        }
        if hidden.is_none() {
            hidden = index::first_hidden(db, tenant, &rows, head.seq).await?;
        }
    }
    let seq = audit_row::Column::Seq;
    let outside = chain::rows(tenant).filter(seq.lte(head.pruned_seq).or(seq.gt(head.seq)));
    let stray = outside.select_only().column(seq).order_by_asc(seq).into_tuple().one(db).await?;
    // Retention says inside the chain how far it went, so moving the chain's start cannot hide a removal.
    let fault = (pruned_through != head.pruned_seq).then_some(Fault::Missing(pruned_through + 1));
    let fault = fault
        .or(stray.map(Fault::Stray))
        .or((walk.hash != head.hash).then_some(Fault::Altered(head.seq)))
        .or(hidden.map(Fault::Hidden));
    Ok(fault.map_or(Ok(Intact { rows: head.seq - head.pruned_seq, last_seq: head.seq, last_hash: head.hash }), Err))
}
