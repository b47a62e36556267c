//! Finding runs that are due, and holding one while it is worked on.

use plure_domain::{
    AgentId, RunId, TriggerId,
    agent::Definition,
    run::{Log, RunKind, RunState, Step, Stop},
};
use sea_orm::{
    ExprTrait,
    sea_query::{LockBehavior, LockType},
};

use super::{
    Entry, Grant, Run, Terms,
    journal::{self, Signed},
    logs,
};
use crate::{
    calls::{Behalf, Caller, on_behalf},
    store::{draft, prelude::*, run},
};

/// How long after its server's last sign of life another may take a run up.
pub const LEASE: Millis = 15_000;

#[derive(Default)]
pub struct Due {
    pub runs: Vec<RunId>,
    pub triggers: Vec<TriggerId>,
}

/// One query, which reads only indexes and the runs that are under way. Those that someone is waiting for come
/// first, and tenants take turns.
pub async fn due(service: &Service) -> Result<Due> {
    let query = "SELECT r.id, 0 AS is_trigger, CASE WHEN r.kind IN ('chat', 'delegation') THEN 0 ELSE 1 END AS class, \
                row_number() OVER (PARTITION BY r.tenant_id ORDER BY r.created_at) AS turn \
            FROM runs r LEFT JOIN held_writes w ON w.id = r.awaits \
            WHERE r.due_at > 0 AND (r.due_at <= $1 OR w.state NOT IN ('waiting', 'sending') \
                OR (w.state = 'waiting' AND w.expires_at <= $1)) \
        UNION ALL SELECT id, 1, 0, 0 FROM triggers WHERE next_run_at <= $1 \
        ORDER BY class, turn LIMIT 500";
    let (db, mut due) = (&service.db.reader, Due::default());
    for row in db.query_all_raw(sql(db, query, [service.now().into()])).await? {
        match row.try_get_by_index::<i32>(1)? {
            0 => due.runs.push(row.try_get_by_index(0)?),
            _ => due.triggers.push(row.try_get_by_index(0)?),
        }
    }
    Ok(due)
}

/// Takes those of `runs` that no other server has taken meanwhile, each with its steps so far.
pub async fn claim(service: &Service, runs: &[RunId]) -> Result<Vec<(Lease, Log)>> {
    use run::Column::{Awaits, DueAt, Id, State};
    let (db, now) = (service.db.write().await?, service.now());
    let is_free = Condition::any().add(DueAt.lte(now)).add(Awaits.is_not_null());
    let free = run::Entity::find().filter(Id.is_in(runs.iter().copied())).filter(is_free);
    let rows = free.lock_with_behavior(LockType::NoKeyUpdate, LockBehavior::SkipLocked).all(&db).await?;
    let ids: Vec<_> = rows.iter().map(|row| row.id).collect();
    (run::Entity::update_many().filter(Id.is_in(ids.iter().copied())))
        .col_expr(State, Expr::value(Key(RunState::Running)))
        .col_expr(DueAt, Expr::value(now + LEASE))
        .col_expr(Awaits, Expr::value(None::<uuid::Uuid>))
        .col_expr(run::Column::Lease, Expr::col(run::Column::Lease).add(1))
        .exec(&db)
        .await?;
    db.commit().await?;

    let mut leases = Vec::new();
    for (row, log) in rows.into_iter().zip(logs(service, &service.db.reader, &ids, false).await?) {
        let draft = match row.terms.0.draft {
            Some(id) => draft::Entity::find_by_id(id).one(&service.db.reader).await?,
            None => None,
        };
        let draft = draft.and_then(|draft| Some((AgentId(draft.subject_id), draft.content.0.agent()?.clone())));
        leases.push((Lease { service: service.clone(), row, draft }, log));
    }
    Ok(leases)
}

/// A run that this server holds, for as long as it writes an entry within each [`LEASE`].
pub struct Lease {
    service: Service,
    /// As it was before it was taken.
    row: run::Model,
    draft: Option<(AgentId, Definition)>,
}

impl Lease {
    pub fn id(&self) -> RunId {
        self.row.id
    }

    pub fn agent(&self) -> AgentId {
        self.row.agent_id
    }

    pub fn terms(&self) -> &Terms {
        &self.row.terms.0
    }

    pub fn is_chat(&self) -> bool {
        self.row.kind.0 == RunKind::Chat && self.row.parent_id.is_none()
    }

    /// Whether the server that had it before stopped in the middle.
    pub fn was_interrupted(&self) -> bool {
        self.row.state.0 == RunState::Running
    }

    /// If it stopped while a model was answering, how many bytes of the reply are known to have come.
    pub fn lost_reply(&self) -> Option<usize> {
        (self.row.reserved > 0).then_some(self.row.partial.len())
    }

    /// As access stands now.
    pub async fn caller(&self) -> Result<Result<Caller, Stop>> {
        if self.row.has_lost_its_client(&self.service).await? {
            return Ok(Err(Stop::ClientRevoked));
        }
        let (row, &Terms { resource, pin, mandate, .. }) = (&self.row, self.terms());
        let (user, tenant, agent, run) = (row.user_id, row.tenant_id, Some(row.agent_id), Some(row.id));
        let behalf = Behalf { user, tenant, resource, agent, pin, client: row.source.clone(), mandate, run };
        let caller = on_behalf(&self.service, behalf).await?.ok_or(Stop::PersonGone);
        Ok(match &self.draft {
            Some((agent, definition)) => caller.map(|caller| caller.trying(*agent, definition)),
            None => caller,
        })
    }

    /// `after` is how many steps are stored already. Returns once the entry is durable.
    pub async fn write(&self, after: usize, entry: Entry) -> Result<Grant> {
        let (run, root, lease) = (self.row.id, self.row.root_id, self.row.lease + 1);
        let row = |(seq, (at, step)): (i64, &(Millis, Step))| super::row_of(&self.service, (run, seq, *at), step);
        let rows = (after as i64..).zip(&entry.steps).map(row).collect::<Result<_>>()?;
        journal::write(&self.service, Signed { run, root, lease, after: after as i64, entry, rows }).await
    }

    /// The runs that it has delegated, oldest first.
    pub async fn children(&self) -> Result<Vec<Run>> {
        let tree = run::Entity::find().filter(run::Column::RootId.eq(self.row.root_id));
        let children = tree.filter(run::Column::ParentId.eq(self.row.id)).order_by_asc(run::Column::Id);
        Ok(children.all(&self.service.db.reader).await?.into_iter().map(Run::from).collect())
    }

    /// What one of them has reported.
    pub async fn report_of(&self, child: &Run) -> Result<Option<String>> {
        super::delegations::report(&self.service, child).await
    }
}
