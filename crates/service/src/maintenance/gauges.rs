//! The metrics that are read when they are asked for, and so cost nothing in between.

use metrics::gauge;
use sea_orm::DbBackend;

use crate::store::prelude::*;

/// Fails if the database does not answer.
pub async fn note_gauges(service: &Service) -> Result<()> {
    let (db, now) = (&service.db.reader, service.now());
    gauge!("plure_audit_writable").set(u8::from(service.records_calls()));
    if db.get_database_backend() == DbBackend::Postgres {
        let pool = db.get_postgres_connection_pool();
        gauge!("plure_database_connections_in_use").set(pool.size().saturating_sub(pool.num_idle() as u32));
    }
    let query = "SELECT count(*), coalesce(min(due_at), $1) FROM jobs WHERE due_at <= $1";
    if let Some(row) = db.query_one_raw(sql(db, query, [now.into()])).await? {
        let (due, since): (i64, i64) = row.try_get_many_by_index()?;
        gauge!("plure_jobs_due").set(due as f64);
        gauge!("plure_jobs_oldest_due_seconds").set((now - since) as f64 / 1_000.0);
    }
    let query = "SELECT count(*), count(CASE WHEN due_at <= $1 THEN 1 END) FROM runs WHERE due_at > 0";
    if let Some(row) = db.query_one_raw(sql(db, query, [now.into()])).await? {
        let (under_way, due): (i64, i64) = row.try_get_many_by_index()?;
        gauge!("plure_runs_under_way").set(under_way as f64);
        gauge!("plure_runs_due").set(due as f64);
    }
    Ok(())
}
