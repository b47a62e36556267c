//! Agents at work on the server. A run is a row and its steps; whichever server holds its lease takes it forward.
//!
//! A run and those that it delegated are a tree, and the root's row is the tree's lock. It is taken after the
//! tenant's row, and before the head of the audit chain.

pub mod chat;
pub mod delegations;
mod journal;
mod lease;
mod read;
mod stop;
mod trees;
mod usage;

use std::sync::{
    OnceLock,
    atomic::{AtomicBool, Ordering},
};

pub use journal::{Entry, Grant, Then, Wish};
pub use lease::{Due, LEASE, Lease, claim, due};
use plure_domain::{
    AgentId, DraftId, ModelId, RunId, TriggerId, UserId,
    agent::Agent,
    audit::{Action, ObjectKind},
    grant::Resource,
    model::Money,
    run::{Log, RunKind, RunState, Step},
    writes::Mandate,
};
pub use read::{Filter, Outline, Run, Story, active, get, list, outline};
use serde::{Deserialize, Serialize};
pub use stop::{cancel, purge_expired, set_paused};
pub(crate) use stop::{has_ended, lock_where, stop_where};
use tokio::sync::{Notify, mpsc};
pub use usage::{Tally, Usage, usage};

use crate::{
    store::{prelude::*, run, run_step},
    vault::Sealed,
};

const TITLE_LIMIT: usize = 120;

/// What one process shares among its runs. Other processes find the same things out by asking every second.
#[derive(Default)]
pub(crate) struct Signals {
    journal: OnceLock<mpsc::UnboundedSender<journal::Queued>>,
    due: Notify,
    ended: Notify,
    /// Set by each call of an AI client, and cleared by each commit of the journal.
    has_clients: AtomicBool,
}

impl Service {
    /// Returns when this process has made a run due.
    pub async fn a_run_is_due(&self) {
        self.runs.due.notified().await;
    }

    pub(crate) fn note_a_client(&self) {
        self.runs.has_clients.store(true, Ordering::Relaxed);
    }

    pub(crate) fn wake_runner(&self) {
        self.runs.due.notify_one();
    }
}

/// Fixed when a run starts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Terms {
    pub resource: Resource,
    pub pin: Option<AgentId>,
    pub mandate: Mandate,
    /// That of the client that delegated it, or its root. It ends with that.
    pub grant: Option<plure_domain::GrantId>,
    pub model: Option<ModelId>,
    /// A chat tries this draft in place of its agent's published version.
    pub draft: Option<DraftId>,
}

pub(crate) struct NewRun<'a> {
    pub user: UserId,
    pub agent: &'a Agent,
    pub kind: RunKind,
    pub parent: Option<&'a run::Model>,
    pub trigger: Option<TriggerId>,
    pub firing: Option<String>,
    /// The name of its trigger, or of the client that delegated it.
    pub source: &'a str,
    pub terms: Terms,
    pub budget: Money,
    pub task: String,
    pub delivery: Option<String>,
}

/// Queues it. Wake the runner after the commit.
pub(crate) async fn add(service: &Service, tx: &mut Transaction, new: NewRun<'_>) -> Result<RunId> {
    let (id, agent) = (RunId::generate(), new.agent);
    let first_line = new.task.trim().lines().next().unwrap_or_default();
    let row = run::Model {
        id,
        tenant_id: tx.tenant.id,
        user_id: new.user,
        agent_id: agent.id,
        agent_name: agent.name().to_owned(),
        root_id: new.parent.map_or(id, |parent| parent.root_id),
        parent_id: new.parent.map(|parent| parent.id),
        kind: Key(new.kind),
        trigger_id: new.trigger,
        firing: new.firing,
        source: new.source.to_owned(),
        title: first_line.chars().take(TITLE_LIMIT).collect(),
        terms: Json(new.terms),
        budget: new.budget.0,
        created_at: tx.now,
        state: Key(RunState::Queued),
        stop: None,
        detail: String::new(),
        partial: String::new(),
        lease: 0,
        due_at: Some(tx.now),
        awaits: None,
        ended_at: None,
        logged: 1,
        steps: 0,
        refusals: 0,
        tokens: 0,
        cost: 0,
        reserved: 0,
    };
    tx.record(event(Action::RunStarted, &row).detail("kind", new.kind).detail("source", new.source));
    insert(&tx.db, row).await?;
    let asked = Step::Asked { text: new.task, delivery: new.delivery };
    insert(&tx.db, row_of(service, (id, 0, tx.now), &asked)?).await?;
    Ok(id)
}

fn event(action: Action, run: &run::Model) -> Event {
    Event::new(action, ObjectKind::Run, run.id.0, &run.agent_name)
}

/// As a range, since SQLite uses no index for `IS NOT NULL`. Its negation holds for no run.
pub(crate) fn is_under_way() -> Condition {
    Condition::all().add(run::Column::DueAt.gt(0))
}

fn row_of(service: &Service, (run_id, seq, at): (RunId, i64, Millis), step: &Step) -> Result<run_step::Model> {
    let brief_sealed = step.brief().map(|brief| service.vault.seal_json(&brief)).transpose()?;
    Ok(run_step::Model { run_id, seq, at, brief_sealed, step_sealed: service.vault.seal_json(step)? })
}

fn step_of(service: &Service, sealed: &Sealed) -> Step {
    service.vault.open_json(sealed).unwrap_or(Step::Unreadable)
}

/// In the order of `runs`.
async fn logs(service: &Service, db: &impl ConnectionTrait, runs: &[RunId], in_brief: bool) -> Result<Vec<Log>> {
    use run_step::Column::{At, RunId as Of, Seq};
    let step = Expr::cust(if in_brief { "coalesce(brief_sealed, step_sealed)" } else { "step_sealed" });
    let steps = run_step::Entity::find().filter(Of.is_in(runs.iter().copied())).order_by_asc(Of).order_by_asc(Seq);
    let steps: Vec<(RunId, Millis, Sealed)> =
        steps.select_only().columns([Of, At]).expr(step).into_tuple().all(db).await?;
    let mut logs = std::collections::HashMap::<_, Log>::new();
    for (run, at, sealed) in steps {
        logs.entry(run).or_default().0.push((at, step_of(service, &sealed)));
    }
    Ok(runs.iter().map(|id| logs.remove(id).unwrap_or_default()).collect())
}
