//! The one writer of runs' progress. What arrives while it commits shares its next transaction.
//!
//! An entry stores steps, renews the lease, reserves money and parks or ends the run, all or nothing. Writing it
//! again after a lost answer changes nothing more.

use std::{collections::BTreeSet, sync::atomic::Ordering, time::Duration};

use plure_domain::{
    RunId, WriteId,
    model::Money,
    run::{CallEnding, RunKind, RunState, Step, Stop},
};
use sea_orm::DatabaseTransaction;
use tokio::{
    sync::{mpsc, oneshot},
    time::{Instant, sleep_until},
};

use super::{LEASE, trees::Trees};
use crate::{
    HOUR,
    jobs::{self, Task},
    store::{prelude::*, run, run_step},
};

const BATCH_LIMIT: usize = 500;
/// From one commit's start to the next. It leaves SQLite's one writer to interactive calls for most of the time.
const PACE: Duration = Duration::from_millis(20);
/// Entries a second while AI clients are calling, at two for each step. Every step passes through here, so this is
/// where runs give way to the people who are waiting.
const GIVING_WAY: f64 = 700.0;
/// A waiting run is woken by what it waits for. This is only in case that is missed.
const LOOK_AGAIN: Millis = HOUR;

/// What the next reply may cost.
#[derive(Clone, Copy, Debug)]
pub struct Wish {
    pub least: Money,
    pub most: Money,
}

#[derive(Clone, Debug, Default)]
pub enum Then {
    #[default]
    GoOn,
    /// Like `GoOn`, but the money stays reserved. It has the reply so far.
    StillAt(String),
    Reserve(Wish),
    AwaitWrite(WriteId),
    AwaitSubAgents,
    /// For another server to take up at once.
    HandBack,
    End(Option<Stop>, String),
}

#[derive(Clone, Debug, Default)]
pub struct Entry {
    pub steps: Vec<(Millis, Step)>,
    pub then: Then,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Grant {
    Stored,
    Reserved(Money),
    /// Other runs of the tree have reserved what is left, and may not need it all.
    NotYet,
    Spent,
    /// The run was cancelled, or another server has it.
    Lost,
}

pub(super) struct Signed {
    pub run: RunId,
    pub root: RunId,
    pub lease: i64,
    /// How many steps there are before these.
    pub after: i64,
    pub entry: Entry,
    /// The entry's steps, encrypted outside the transaction.
    pub rows: Vec<run_step::Model>,
}

/// It carries the service, so that the writer does not keep alive what keeps it alive.
pub(super) type Queued = (Service, Signed, oneshot::Sender<Grant>);

pub(super) async fn write(service: &Service, signed: Signed) -> Result<Grant> {
    let queue = service.runs.journal.get_or_init(|| {
        let (queue, waiting) = mpsc::unbounded_channel();
        tokio::spawn(keep(waiting));
        queue
    });
    let (done, committed) = oneshot::channel();
    _ = queue.send((service.clone(), signed, done));
    committed.await.map_err(|_| Error::internal("a run's steps cannot be written"))
}

async fn keep(mut queue: mpsc::UnboundedReceiver<Queued>) {
    let (mut batch, mut limit) = (Vec::<Queued>::new(), BATCH_LIMIT);
    while queue.recv_many(&mut batch, limit).await > 0 {
        let (began, signals) = (Instant::now(), batch[0].0.runs.clone());
        let entries: Vec<_> = batch.iter().map(|(_, signed, _)| signed).collect();
        match commit(&batch[0].0, &entries).await {
            Ok(grants) => batch.drain(..).zip(grants).for_each(|((.., done), grant)| _ = done.send(grant)),
            Err(error) => {
                tracing::error!(%error, "runs' steps cannot be written");
                batch.clear();
            }
        }
        sleep_until(began + PACE).await;
        let share = (began.elapsed().as_secs_f64() * GIVING_WAY) as usize;
        limit =
            if signals.has_clients.swap(false, Ordering::Relaxed) { share.clamp(1, BATCH_LIMIT) } else { BATCH_LIMIT };
    }
}

async fn commit(service: &Service, entries: &[&Signed]) -> Result<Vec<Grant>> {
    let (db, now) = (service.db.write().await?, service.now());
    let mut trees = Trees::lock(&db, entries.iter().map(|signed| signed.root).collect(), now).await?;
    let mut steps = Vec::new();
    let grants: Vec<_> = entries.iter().map(|signed| apply(&mut trees, signed, now, &mut steps)).collect();
    if service.sends_mail() {
        announce_failures(&db, &trees, now).await?;
    }
    insert_all(&db, steps).await?;
    trees.save(&db).await?;
    db.commit().await?;
    if trees.made_one_due() {
        service.wake_runner();
    }
    if !trees.ended.is_empty() {
        service.runs.ended.notify_waiters();
    }
    Ok(grants)
}

fn apply(trees: &mut Trees, signed: &Signed, now: Millis, rows: &mut Vec<run_step::Model>) -> Grant {
    let (id, Entry { steps, then }) = (signed.run, &signed.entry);
    let has_children = !trees.active_children(id).is_empty();
    let is_held = trees.get(id).is_some_and(|node| node.lease == signed.lease);
    let Some(node) = is_held.then(|| trees.change(id)).flatten() else { return Grant::Lost };
    // Also once it is cancelled: what it did before it learnt of that belongs in its story.
    if node.logged == signed.after {
        rows.extend_from_slice(&signed.rows);
        for (_, step) in steps {
            node.logged += 1;
            match step {
                Step::Replied(reply) => {
                    node.steps += 1;
                    node.tokens += i64::from(reply.input_tokens) + i64::from(reply.output_tokens);
                    node.cost = node.cost.saturating_add(reply.cost.0);
                }
                Step::BrokeOff { tokens, cost } => {
                    (node.tokens, node.cost) = (node.tokens + i64::from(*tokens), node.cost.saturating_add(cost.0));
                }
                Step::Answered { answer, .. } => node.refusals += i64::from(answer.ending == CallEnding::Refused),
                _ => {}
            }
        }
    }
    if node.state.0 != RunState::Running {
        return Grant::Lost;
    }
    node.due_at = Some(now + LEASE);
    if let Then::StillAt(partial) = then {
        node.partial.clone_from(partial);
        return Grant::Stored;
    }
    (node.reserved, node.partial) = (0, String::new());
    match then {
        Then::GoOn | Then::StillAt(_) => {}
        Then::Reserve(wish) => return reserve(trees, id, *wish),
        Then::AwaitWrite(write) => {
            (node.state, node.awaits) = (Key(RunState::AwaitingApproval), Some(*write));
            node.due_at = Some(now + LOOK_AGAIN);
        }
        Then::AwaitSubAgents => {
            node.state = Key(RunState::AwaitingSubAgents);
            node.due_at = Some(if has_children { now + LOOK_AGAIN } else { now });
        }
        Then::HandBack => node.due_at = Some(now),
        Then::End(stop, detail) => trees.end(id, *stop, detail),
    }
    Grant::Stored
}

fn reserve(trees: &mut Trees, id: RunId, Wish { least, most }: Wish) -> Grant {
    let budget = trees.get(id).map_or(0, |node| node.budget);
    let unspent = trees.around(id).fold(budget, |left, node| left.saturating_sub(node.cost));
    let promised: i64 = trees.around(id).map(|node| node.reserved).sum();
    if unspent < least.0 {
        return Grant::Spent;
    } else if promised > 0 && unspent - promised < most.0 {
        return Grant::NotYet;
    }
    let reserved = most.0.min(unspent - promised);
    trees.change(id).into_iter().for_each(|node| node.reserved = reserved);
    Grant::Reserved(Money(reserved))
}

/// A trigger that keeps failing sends one mail, and another only after an hour without a failure.
async fn announce_failures(db: &DatabaseTransaction, trees: &Trees, now: Millis) -> Result<()> {
    use run::Column::{EndedAt, Kind, State, TriggerId};
    let ended = trees.ended.iter().filter_map(|id| trees.get(*id));
    let failed = ended.filter(|node| node.state.0 == RunState::Failed && node.kind.0 != RunKind::Test);
    let failed: Vec<_> = failed.filter_map(|node| Some((node.id, node.trigger_id?))).collect();
    let (mut told, mut tasks) = (BTreeSet::new(), Vec::new());
    for (run, trigger) in failed {
        let earlier = run::Entity::find().filter(TriggerId.eq(trigger)).filter(Kind.ne(Key(RunKind::Test)));
        let earlier = earlier.filter(State.eq(Key(RunState::Failed))).filter(EndedAt.gt(now - HOUR));
        if told.insert(trigger) && earlier.count(db).await? == 0 {
            tasks.push(Task::RunFailed { run });
        }
    }
    jobs::add(db, now, tasks).await
}
