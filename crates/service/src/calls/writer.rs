//! The one writer of calls' records. Those that arrive during a commit share the next, and so its sync to disk.
//!
//! When a batch cannot be written, its calls get no answer, and later calls are refused before they run. The writer
//! tries that batch's rows again until the log takes them, which is also how it learns that calls may go on.

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use plure_domain::{GrantId, Keyed, MemoryId, audit::Outcome};
use sea_orm::ExprTrait;
use tokio::sync::{mpsc, oneshot};

use super::caller::Effects;
use crate::{
    audit,
    store::{Database, audit_row, grant, mcp_session, memory_entry, prelude::*},
};

const BATCH_LIMIT: usize = 256;
const RETRY_AFTER: Duration = Duration::from_millis(500);
/// A database that has vanished without closing its connections would otherwise hold the one writer for good.
const COMMIT_TIMEOUT: Duration = Duration::from_secs(60);

pub(super) struct Waiting {
    pub row: audit_row::Model,
    pub grant: GrantId,
    pub session: Option<String>,
    pub effects: Effects,
}

type Queued = (Waiting, oneshot::Sender<()>);

#[derive(Clone)]
pub struct Writer {
    queue: mpsc::UnboundedSender<Queued>,
    is_working: Arc<AtomicBool>,
}

impl Writer {
    /// It runs until the last clone is dropped.
    pub fn start(db: Database) -> Self {
        let ((queue, waiting), is_working) = (mpsc::unbounded_channel(), Arc::new(AtomicBool::new(true)));
        tokio::spawn(run(db, waiting, is_working.clone()));
        Self { queue, is_working }
    }

    pub fn is_working(&self) -> bool {
        self.is_working.load(Ordering::Relaxed)
    }

    pub(super) async fn write(&self, waiting: Waiting) -> Result<()> {
        let (done, committed) = oneshot::channel();
        _ = self.queue.send((waiting, done));
        committed.await.map_err(|_| Error::internal("the audit log cannot be written"))
    }
}

async fn run(db: Database, mut queue: mpsc::UnboundedReceiver<Queued>, is_working: Arc<AtomicBool>) {
    let mut arrived = Vec::new();
    while queue.recv_many(&mut arrived, BATCH_LIMIT).await > 0 {
        let (mut batch, callers): (Vec<_>, Vec<_>) = arrived.drain(..).unzip();
        // Twice, since PostgreSQL ends a deadlock by failing one side.
        if commit(&db, &batch).await.is_ok() || commit(&db, &batch).await.is_ok() {
            callers.into_iter().for_each(|caller| _ = caller.send(()));
            continue;
        }
        is_working.store(false, Ordering::Relaxed);
        drop(callers);
        batch.iter_mut().for_each(mark_unanswered);
        while let Err(error) = commit(&db, &batch).await {
            tracing::error!(%error, "the audit log cannot be written, so calls are refused");
            tokio::time::sleep(RETRY_AFTER).await;
            if queue.is_closed() {
                return;
            }
            while let Ok((mut waiting, _)) = queue.try_recv() {
                mark_unanswered(&mut waiting);
                batch.push(waiting);
            }
        }
        is_working.store(true, Ordering::Relaxed);
    }
}

fn mark_unanswered(Waiting { row, effects, .. }: &mut Waiting) {
    *effects = Effects::default();
    if let (true, Ok(mut details)) = (row.outcome == Outcome::Done.key(), row.details.parse::<serde_json::Value>()) {
        details["reason"] = "The result was withheld, since the audit log could not be written just then.".into();
        (row.outcome, row.details) = (Outcome::Failed.key().to_owned(), details.to_string());
    }
}

async fn commit(db: &Database, batch: &[Waiting]) -> Result<()> {
    let started = Instant::now();
    tokio::time::timeout(COMMIT_TIMEOUT, write(db, batch)).await.map_err(Error::internal)??;
    metrics::histogram!("plure_audit_commit_duration_seconds").record(started.elapsed());
    for alike in batch.chunk_by(|a, b| (&a.row.action, &a.row.outcome) == (&b.row.action, &b.row.outcome)) {
        let row = &alike[0].row;
        let calls =
            metrics::counter!("plure_calls_total", "action" => row.action.clone(), "outcome" => row.outcome.clone());
        calls.increment(alike.len() as u64);
    }
    Ok(())
}

async fn write(db: &Database, batch: &[Waiting]) -> Result<()> {
    let db = db.write().await?;
    store_selections(&db, batch).await?;
    count_uses(&db, batch).await?;
    // Heads are locked last, and in the order of their ids.
    let mut chains = BTreeMap::<_, Vec<_>>::new();
    batch.iter().for_each(|waiting| chains.entry(waiting.row.tenant_id).or_default().push(waiting.row.clone()));
    for (tenant, rows) in chains {
        audit::append(&db, tenant, rows).await?;
    }
    Ok(db.commit().await?)
}

/// With the session where there is one, else with the grant.
async fn store_selections(db: &impl ConnectionTrait, batch: &[Waiting]) -> Result<()> {
    for Waiting { grant, session, effects, .. } in batch {
        let Some(selection) = effects.selection.clone().map(Json).map(Expr::value) else { continue };
        if let Some(id_hash) = session {
            let session = mcp_session::Entity::update_many().filter(mcp_session::Column::IdHash.eq(id_hash));
            session.col_expr(mcp_session::Column::Selection, selection).exec(db).await?;
        } else {
            let grant = grant::Entity::update_many().filter(grant::Column::Id.eq(*grant));
            grant.col_expr(grant::Column::Selection, selection).exec(db).await?;
        }
    }
    Ok(())
}

/// One statement for all the entries that were recalled equally often.
async fn count_uses(db: &impl ConnectionTrait, batch: &[Waiting]) -> Result<()> {
    use memory_entry::Column::{Id, LastUsedAt, UseCount};
    let (mut uses, mut by_uses) = (BTreeMap::<MemoryId, i64>::new(), BTreeMap::<_, Vec<_>>::new());
    batch.iter().flat_map(|waiting| &waiting.effects.recalled).for_each(|id| *uses.entry(*id).or_default() += 1);
    uses.into_iter().for_each(|(id, uses)| by_uses.entry(uses).or_default().push(id));
    let now = batch.iter().map(|waiting| waiting.row.at).max();
    for (uses, ids) in by_uses {
        let used = memory_entry::Entity::update_many().filter(Id.is_in(ids)).col_expr(LastUsedAt, Expr::value(now));
        used.col_expr(UseCount, Expr::col(UseCount).add(uses)).exec(db).await?;
    }
    Ok(())
}
