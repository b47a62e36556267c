//! The one writer of calls' records. Those that arrive during a commit share the next, and so its sync to disk.
//!
//! When a batch cannot be written, its calls get no answer, and later calls are refused before they run. The writer
//! tries that batch's rows again until the log takes them, which is also how it learns that calls may go on.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use plure_domain::{GrantId, Keyed, audit::Outcome};
use tokio::sync::{mpsc, oneshot};

use super::{caller::Effects, commit::Committer};
use crate::store::{Database, audit_row, prelude::*};

const BATCH_LIMIT: usize = 256;
const RETRY_AFTER: Duration = Duration::from_millis(500);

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

type Queue = mpsc::UnboundedReceiver<Queued>;
type Batch = (Vec<Waiting>, Vec<oneshot::Sender<()>>);

/// Goes from one commit to the next without a return to the runtime, where it would wait behind the calls each time.
/// Gives back the batch that needs the pool, if it meets one.
fn commit_while_quick(log: &mut Committer, queue: &mut Queue, mut arrived: Vec<Queued>) -> Option<Batch> {
    while !arrived.is_empty() {
        let (batch, callers): Batch = arrived.into_iter().unzip();
        if log.commit_directly(&batch).is_none() {
            return Some((batch, callers));
        }
        callers.into_iter().for_each(|caller| _ = caller.send(()));
        arrived = std::iter::from_fn(|| queue.try_recv().ok()).take(BATCH_LIMIT).collect();
    }
    None
}

async fn run(db: Database, mut queue: Queue, is_working: Arc<AtomicBool>) {
    let mut log = Committer::new(db);
    while let Some(arrived) = super::batches::next(&mut queue, BATCH_LIMIT).await {
        let left;
        if log.has_direct_way() {
            let work = move || (commit_while_quick(&mut log, &mut queue, arrived), log, queue);
            let Ok(back) = tokio::task::spawn_blocking(work).await else { break };
            (left, log, queue) = back;
        } else {
            left = Some(arrived.into_iter().unzip());
        }
        let Some((mut batch, callers)) = left else { continue };
        // Twice, since PostgreSQL ends a deadlock by failing one side.
        if log.commit(&batch).await.is_ok() || log.commit(&batch).await.is_ok() {
            callers.into_iter().for_each(|caller| _ = caller.send(()));
            continue;
        }
        is_working.store(false, Ordering::Relaxed);
        drop(callers);
        batch.iter_mut().for_each(mark_unanswered);
        while let Err(error) = log.commit(&batch).await {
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
    is_working.store(false, Ordering::Relaxed);
}

fn mark_unanswered(Waiting { row, effects, .. }: &mut Waiting) {
    *effects = Effects::default();
    if let (true, Ok(mut details)) = (row.outcome == Outcome::Done.key(), row.details.parse::<serde_json::Value>()) {
        details["reason"] = "The result was withheld, since the audit log could not be written just then.".into();
        (row.outcome, row.details) = (Outcome::Failed.key().to_owned(), details.to_string());
    }
}
