//! Work that is saved in the transaction that causes it, and done later by any replica's worker.
//!
//! A claim is a lease: if its worker dies, the job falls due again. So every task must be safe to repeat.

use std::{collections::HashMap, ops::Range};

use parking_lot::Mutex;
use plure_domain::{
    DraftId, InvitationId, TenantId, UserId, draft::DraftState, invitation::Delivery, people::Language,
};
use sea_orm::sea_query::UpdateStatement;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{
    HOUR, MINUTE,
    store::{invitation, job, prelude::*},
};

/// Longer than any one attempt may take.
pub const LEASE: Millis = 5 * MINUTE;
/// With the waits between them, about a day.
pub const ATTEMPTS_LIMIT: i32 = 17;
const FIRST_WAIT: Millis = 5_000;
const LONGEST_WAIT: Millis = 4 * HOUR;

/// A task holds no secret. What it says is worked out when it runs, from how things stand then.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "task", rename_all = "snake_case")]
pub enum Task {
    PasswordReset { email: String, language: Language },
    Submitted { draft: DraftId, to: UserId },
    Decided { draft: DraftId, state: DraftState, by: String, reason: String },
    Invitation { id: InvitationId },
    RunFailed { run: plure_domain::RunId },
    WritesWaiting { tenant: TenantId, to: UserId },
}

impl Task {
    /// Someone who waits for a mail does not queue behind an import's thousands.
    fn priority(&self) -> i32 {
        match self {
            Self::PasswordReset { .. } => 0,
            Self::Submitted { .. } | Self::Decided { .. } | Self::WritesWaiting { .. } | Self::RunFailed { .. } => 1,
            Self::Invitation { .. } => 2,
        }
    }
}

/// A job that this worker holds.
#[derive(Debug)]
pub struct Job(pub(crate) job::Model);

impl Job {
    pub fn id(&self) -> Uuid {
        self.0.id
    }

    /// From 1.
    pub fn attempt(&self) -> i32 {
        self.0.attempts
    }
}

/// The work that this process holds, each piece with the end of its lease and the statement that gives it up.
#[derive(Default)]
pub(crate) struct Leases(Mutex<HashMap<Uuid, (Millis, UpdateStatement)>>);

impl Leases {
    /// `giving_up` must match nothing once the lease has passed to another process.
    pub fn hold(&self, id: Uuid, lease: Range<Millis>, giving_up: UpdateStatement) {
        let mut held = self.0.lock();
        held.retain(|_, (until, _)| *until > lease.start);
        held.insert(id, (lease.end, giving_up));
    }

    pub fn forget(&self, id: Uuid) {
        self.0.lock().remove(&id);
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Done,
    TryLater,
    /// Another attempt would fail alike.
    Hopeless,
}

pub(crate) async fn add(db: &impl ConnectionTrait, now: Millis, tasks: Vec<Task>) -> Result<()> {
    let row = |task: Task| job::Model {
        id: Uuid::now_v7(),
        priority: task.priority(),
        task: Json(task),
        attempts: 0,
        created_at: now,
        due_at: now,
    };
    insert_all(db, tasks.into_iter().map(row).collect()).await
}

/// Matches a job only while nobody else has claimed it since `row` was read.
fn unchanged(row: &job::Model) -> Condition {
    Condition::all().add(job::Column::Id.eq(row.id)).add(job::Column::Attempts.eq(row.attempts))
}

/// Takes the most urgent job that is due.
pub async fn claim(service: &Service) -> Result<Option<Job>> {
    loop {
        let now = service.now();
        let due = job::Entity::find().filter(job::Column::DueAt.lte(now));
        let next = due.order_by_asc(job::Column::Priority).order_by_asc(job::Column::DueAt);
        let Some(row) = next.one(&service.db.reader).await? else { return Ok(None) };
        let attempts = row.attempts + 1;
        let leased = job::ActiveModel { attempts: Set(attempts), due_at: Set(now + LEASE), ..Default::default() };
        let update = job::Entity::update_many().set(leased).filter(unchanged(&row));
        if update.exec(&service.db.writer).await?.rows_affected == 1 {
            let row = job::Model { attempts, ..row };
            let due_again = job::Entity::update_many().col_expr(job::Column::DueAt, Expr::value(now));
            service.leases.hold(row.id, now..now + LEASE, due_again.filter(unchanged(&row)).into_query());
            return Ok(Some(Job(row)));
        }
    }
}

/// Does nothing if the lease has passed to another worker.
pub async fn finish(service: &Service, Job(row): Job, outcome: Outcome) -> Result<()> {
    let db = service.db.write().await?;
    if outcome == Outcome::TryLater && row.attempts < ATTEMPTS_LIMIT {
        let due_at = service.now() + (FIRST_WAIT << (row.attempts - 1)).min(LONGEST_WAIT);
        let later = job::Entity::update_many().col_expr(job::Column::DueAt, Expr::value(due_at));
        later.filter(unchanged(&row)).exec(&db).await?;
    } else if job::Entity::delete_many().filter(unchanged(&row)).exec(&db).await?.rows_affected == 1
        && let Task::Invitation { id } = row.task.0
    {
        let delivery = if outcome == Outcome::Done { Delivery::Sent } else { Delivery::Failed };
        let noted =
            invitation::Entity::update_many().col_expr(invitation::Column::Delivery, Expr::value(Key(delivery)));
        noted.filter(invitation::Column::Id.eq(id)).exec(&db).await?;
    }
    db.commit().await?;
    service.leases.forget(row.id);
    Ok(())
}

/// An invitation whose mail is dropped shows as not sent, so that an administrator can send it again.
pub(crate) async fn drop_all(service: &Service) -> Result<()> {
    let db = service.db.write().await?;
    job::Entity::delete_many().exec(&db).await?;
    let failed =
        invitation::Entity::update_many().col_expr(invitation::Column::Delivery, Expr::value(Key(Delivery::Failed)));
    failed.filter(invitation::Column::Delivery.eq(Key(Delivery::Queued))).exec(&db).await?;
    Ok(db.commit().await?)
}

/// Lets another replica take this one's jobs and files at once. Call it when its workers have stopped.
pub async fn hand_back(service: &Service) -> Result<()> {
    let leases = std::mem::take(&mut *service.leases.0.lock());
    for (_, giving_up) in leases.into_values() {
        service.db.writer.execute(&giving_up).await?;
    }
    Ok(())
}
