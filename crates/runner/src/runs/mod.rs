//! The agent loop: takes up runs that are due, and fires schedules.
//!
//! A run is a task only while there is work to do. One that waits for a person or for its sub-agents is just a row.

mod asking;
mod calling;
mod conversation;
mod execution;

use std::{collections::HashMap, sync::Arc, time::Duration};

use execution::Execution;
use plure_domain::RunId;
use plure_service::{Result, Service, runs, triggers};
use plure_tools::Toolbox;
use tokio::{
    sync::watch,
    task::{self, JoinSet},
    time::sleep,
};

const POLL_EVERY: Duration = Duration::from_secs(1);
/// So that a burst of new runs is taken up in a few transactions.
const SHORTEST_PAUSE: Duration = Duration::from_millis(20);
/// How many runs one process works on at once. More wait in the queue.
const CAPACITY: usize = 400;

#[derive(Clone)]
pub struct Runner {
    pub service: Service,
    pub toolbox: Arc<Toolbox>,
    pub stopping: watch::Receiver<bool>,
}

#[derive(Default)]
struct AtWork {
    tasks: JoinSet<()>,
    runs: HashMap<task::Id, RunId>,
}

impl Runner {
    /// Once it is told to stop, it lets tool calls finish, hands every run back, and returns.
    pub async fn run(self) {
        let mut at_work = AtWork::default();
        while !self.is_stopping() {
            if let Err(error) = self.take_up(&mut at_work).await {
                tracing::error!(%error, "the runs that are due cannot be taken up");
            }
            sleep(SHORTEST_PAUSE).await;
            tokio::select! {
                () = sleep(POLL_EVERY) => {}
                () = self.service.a_run_is_due() => {}
                () = self.stopped() => {}
                Some(ended) = at_work.tasks.join_next_with_id() => at_work.forget(ended),
            }
            while let Some(ended) = at_work.tasks.try_join_next_with_id() {
                at_work.forget(ended);
            }
        }
        while at_work.tasks.join_next().await.is_some() {}
    }

    fn is_stopping(&self) -> bool {
        *self.stopping.borrow() || self.stopping.has_changed().is_err()
    }

    async fn stopped(&self) {
        _ = self.stopping.clone().wait_for(|is_stopping| *is_stopping).await;
    }

    async fn take_up(&self, at_work: &mut AtWork) -> Result<()> {
        let mut due = runs::due(&self.service).await?;
        for trigger in due.triggers {
            if let Err(error) = triggers::fire(&self.service, trigger).await {
                tracing::error!(%trigger, %error, "a schedule could not be fired");
            }
        }
        // While the database was away our own leases lapsed, but their tasks may hold what they could not store.
        due.runs.retain(|run| at_work.runs.values().all(|held| held != run));
        due.runs.truncate(CAPACITY - at_work.runs.len());
        if due.runs.is_empty() {
            return Ok(());
        }
        for (lease, log) in runs::claim(&self.service, &due.runs).await? {
            let run = lease.id();
            at_work.runs.insert(at_work.tasks.spawn(Execution::new(self.clone(), lease, log).run()).id(), run);
        }
        Ok(())
    }
}

impl AtWork {
    fn forget(&mut self, ended: Result<(task::Id, ()), task::JoinError>) {
        self.runs.remove(&ended.map_or_else(|panicked| panicked.id(), |(id, ())| id));
    }
}
