//! Handing a task to a sub-agent, from a client or from a run. Refusals here are worded for a model.

use plure_domain::{
    Keyed, Message, Problems, RunId,
    people::Standing,
    run::{DELEGATION_BUDGET, DELEGATIONS_LIMIT, RunKind, RunState, Step, TASK_LIMIT, untrusted},
    text::name_key,
    writes::Mandate,
};
use sea_orm::DbBackend;

use super::{NewRun, Run, Terms, add, is_under_way, trees::Trees};
use crate::{
    calls::CallContext,
    store::{
        prelude::*,
        run::{self, Column},
        run_step,
    },
};

fn refusal(text: impl Into<String>) -> Error {
    Error::Forbidden(Message::verbatim(text))
}

pub async fn start(call: &CallContext, agent: &str, mut task: String, allow_writes: bool) -> Result<RunId> {
    let mut problems = Problems::default();
    problems.check_prose("task", &mut task, TASK_LIMIT);
    problems.or_ok()?;
    let Some(agent) = call.sub_agents().find(|child| name_key(child.name()) == name_key(agent)) else {
        return Err(refusal(
            "That is not an enabled, direct sub-agent of the active agent. `plure_list_agents` gives those under \
            `sub_agents`.",
        ));
    };
    if allow_writes && call.run().is_some() {
        return Err(refusal("Only a person at a client can let a sub-agent write. Call again without `allowWrites`."));
    }
    let mut tx = call.op().begin(Standing::Member).await?;
    // Read again under the lock, so that nothing starts just after a pause.
    let policy = tx.policy().await?;
    let model = policy.why_no_runs(agent.id).map_or_else(|| policy.runner.model_of(agent), Err);
    let model = model.map_err(|stop| refusal(format!("“{}” cannot be run. {}", agent.name(), stop.label())))?;
    let parent = match call.run() {
        Some(id) => Some(run::Entity::find_by_id(id).one(&tx.db).await?.ok_or(Error::NotFound)?),
        None => None,
    };
    check_room(&tx, parent.as_ref()).await?;
    let new = NewRun {
        user: call.person().id,
        agent,
        kind: parent.as_ref().map_or(RunKind::Delegation, |parent| parent.kind.0),
        parent: parent.as_ref(),
        trigger: None,
        firing: None,
        source: call.client(),
        terms: Terms {
            resource: call.resource(),
            pin: call.pin(),
            mandate: if allow_writes { call.mandate() } else { Mandate::ReadOnly },
            grant: parent.as_ref().map_or(call.grant(), |parent| parent.terms.0.grant),
            model: Some(model.id),
            draft: parent.as_ref().and_then(|parent| parent.terms.0.draft),
        },
        budget: parent.as_ref().map_or(DELEGATION_BUDGET, |parent| plure_domain::model::Money(parent.budget)),
        task,
        delivery: None,
    };
    let id = add(&call.op().service, &mut tx, new).await?;
    tx.commit().await?;
    call.op().service.wake_runner();
    Ok(id)
}

/// What a person delegates counts against them, however deep. A trigger's run, or a chat, has a count of its own.
async fn check_room(tx: &Transaction, parent: Option<&run::Model>) -> Result<()> {
    let under_way = run::Entity::find().filter(is_under_way());
    let counted = match parent.filter(|parent| parent.kind.0 != RunKind::Delegation) {
        Some(parent) => under_way.filter(Column::RootId.eq(parent.root_id)).filter(Column::ParentId.is_not_null()),
        None => {
            // The count spans tenants, so the tenant's lock is not enough. Not the person's row, which others lock
            // before their tenant's.
            if tx.db.get_database_backend() == DbBackend::Postgres {
                let key = tx.user()?.0.as_u64_pair().1.cast_signed();
                tx.db.execute_raw(sql(&tx.db, "SELECT pg_advisory_xact_lock($1)", [key.into()])).await?;
            }
            under_way.filter(Column::UserId.eq(tx.user()?)).filter(Column::Kind.eq(Key(RunKind::Delegation)))
        }
    };
    if let Some(parent) = parent {
        let trees = Trees::lock(&tx.db, [parent.root_id].into(), tx.now).await?;
        if !trees.get(parent.id).is_some_and(|parent| parent.is_active()) {
            return Err(refusal("This run has been cancelled."));
        }
    }
    if counted.count(&tx.db).await? >= DELEGATIONS_LIMIT {
        let text =
            format!("The limit is {DELEGATIONS_LIMIT} delegations at once. Wait for one to end, then call again.");
        return Err(Error::TooMany(Message::verbatim(text)));
    }
    Ok(())
}

/// Returns when this process has ended any run since this was called.
pub fn one_ends(call: &CallContext) -> impl Future<Output = ()> {
    call.op().service.runs.ended.notified()
}

/// Only for the person who delegated it, and through a client that could have.
pub async fn find(call: &CallContext, id: RunId) -> Result<(Run, Option<String>)> {
    let own = run::Entity::find_by_id(id).filter(Column::TenantId.eq(call.op().tenant().id));
    let own = own.filter(Column::UserId.eq(call.person().id)).filter(Column::Kind.eq(Key(RunKind::Delegation)));
    let row = own.one(call.op().read(Standing::Member)?).await?.ok_or(Error::NotFound)?;
    let chain = call.policy().chain(Some(row.agent_id)).unwrap_or_default();
    let fixed = call.agent().map(|agent| agent.id).filter(|_| call.is_fixed());
    let is_within = call.pin().into_iter().chain(fixed).all(|bound| chain.iter().any(|level| level.id == bound));
    if !is_within || row.terms.0.resource != call.resource() {
        return Err(Error::NotFound);
    }
    let run = Run::from(row);
    let report = report(&call.op().service, &run).await?;
    Ok((run, report))
}

/// Marked as untrusted: the sub-agent may have read anything.
pub(super) async fn report(service: &Service, run: &Run) -> Result<Option<String>> {
    if run.state != RunState::Succeeded {
        return Ok(None);
    }
    let latest =
        run_step::Entity::find().filter(run_step::Column::RunId.eq(run.id)).order_by_desc(run_step::Column::Seq);
    // A note that it was taken up again may follow its last reply.
    let replies = latest.limit(8).all(&service.db.reader).await?.into_iter();
    let mut texts = replies.filter_map(|row| {
        if let Step::Replied(reply) = super::step_of(service, &row.step_sealed) { Some(reply.text) } else { None }
    });
    Ok(texts.next().map(|text| untrusted("a sub-agent's report", run.id, &text)))
}
