//! Starting a trigger's run. It happens under the tenant's lock, so no two servers start the same one.

use plure_domain::{
    Keyed, Message, RunId, TenantId, TriggerId, msg,
    people::Standing,
    run::{RunKind, Stop},
    trigger::UNATTENDED_LIMIT,
    writes::Mandate,
};

use super::{find_living, upcoming};
use crate::{
    MINUTE,
    audit::Actor,
    context::check_not_suspended,
    mail::{Letter, Link, Reader},
    runs::{self, NewRun, Terms},
    secrets::digest,
    store::{prelude::*, run, trigger},
};

/// What is wrong with the agent or its model is left for the run to find, so that it fails where people look.
async fn start(
    service: &Service,
    tx: &mut Transaction,
    row: &trigger::Model,
    kind: RunKind,
    (firing, delivery): (Option<String>, Option<String>),
) -> Result<RunId> {
    check_not_suspended(&tx.tenant.name, tx.tenant.suspension.as_deref())?;
    let (policy, definition) = (tx.policy().await?, &row.definition.0);
    let refused = |stop: Stop| Error::refused(stop.label());
    policy.why_no_runs(row.agent_id).map_or(Ok(()), |stop| Err(refused(stop)))?;
    let agent = policy.agent(row.agent_id).ok_or_else(|| refused(Stop::AgentUnavailable))?;
    let is_queued_or_at_work = runs::is_under_way().add(run::Column::Awaits.is_null());
    let unattended = run::Entity::find().filter(run::Column::TenantId.eq(tx.tenant.id)).filter(is_queued_or_at_work);
    // Schedules count apart, so that a busy webhook cannot crowd them out.
    let (column, scheduled) = (run::Column::Kind, Key(RunKind::Scheduled));
    let unattended =
        unattended.filter(if kind == RunKind::Scheduled { column.eq(scheduled) } else { column.ne(scheduled) });
    if unattended.filter(run::Column::TriggerId.is_not_null()).count(&tx.db).await? >= UNATTENDED_LIMIT {
        let limit = UNATTENDED_LIMIT;
        return Err(Error::TooMany(msg!(
            "This tenant's triggers have {limit} runs under way, which is the limit.",
            limit = limit
        )));
    }
    let new = NewRun {
        user: row.user_id,
        agent,
        kind,
        parent: None,
        trigger: Some(row.id),
        firing,
        source: &definition.name,
        terms: Terms {
            resource: definition.endpoint.into(),
            pin: Some(agent.id),
            mandate: if kind == RunKind::Test { Mandate::ReadOnly } else { definition.mandate() },
            grant: None,
            model: policy.runner.choice_of(agent),
            draft: None,
        },
        budget: definition.budget,
        task: definition.task.clone(),
        delivery,
    };
    runs::add(service, tx, new).await
}

async fn commit(service: &Service, tx: Transaction, id: RunId) -> Result<RunId> {
    tx.commit().await?;
    service.wake_runner();
    Ok(id)
}

/// Also for a trigger that is disabled. A test never writes or sends.
pub async fn run_now(cx: &OpContext, id: TriggerId, is_test: bool) -> Result<RunId> {
    let mut tx = cx.begin(Standing::Administrator).await?;
    let (row, kind) = (find_living(&tx, cx, id).await?, if is_test { RunKind::Test } else { RunKind::Manual });
    let run = start(&cx.service, &mut tx, &row, kind, (None, None)).await?;
    commit(&cx.service, tx, run).await
}

/// The trigger as it is once its tenant is locked, if it fits `which` both before and after.
async fn lock(service: &Service, id: TriggerId, which: Condition) -> Result<(Transaction, trigger::Model)> {
    let found = trigger::Entity::find_by_id(id).filter(which);
    let tenant = found.clone().one(&service.db.reader).await?.ok_or(Error::NotFound)?.tenant_id;
    crate::turns::charge(tenant);
    let tx = Transaction::open(service, tenant, Actor::server()).await?;
    let row = found.one(&tx.db).await?.ok_or(Error::NotFound)?;
    Ok((tx, row))
}

async fn run_of(tx: &Transaction, id: TriggerId, firing: &str) -> Result<Option<RunId>> {
    let same = run::Entity::find().filter(run::Column::TriggerId.eq(id)).filter(run::Column::Firing.eq(firing));
    Ok(same.one(&tx.db).await?.map(|run| run.id))
}

/// Fires a schedule if it is still due. However many firings were missed, that is one run. While the agent is paused,
/// the tenant suspended or the runner off, it is none. At the limit on runs, it is put off for a minute.
pub async fn fire(service: &Service, id: TriggerId) -> Result<Option<RunId>> {
    let is_due = Condition::all().add(trigger::Column::NextRunAt.lte(service.now()));
    let (mut tx, row) = match lock(service, id, is_due).await {
        Err(Error::NotFound) => return Ok(None),
        locked => locked?,
    };
    let next = row.definition.0.schedule.as_ref().and_then(|schedule| upcoming(schedule, tx.now, 1).ok());
    let next_run_at = Set(next.map(|firings| firings[0]));
    trigger::ActiveModel { id: Set(id), next_run_at, ..Default::default() }.update(&tx.db).await?;
    // The server's own clock can be set back, too.
    let firing = row.next_run_at.unwrap_or_default().to_string();
    if run_of(&tx, id, &firing).await?.is_none() {
        match start(service, &mut tx, &row, RunKind::Scheduled, (Some(firing), None)).await {
            Ok(run) => return commit(service, tx, run).await.map(Some),
            Err(Error::Invalid(_) | Error::Forbidden(_)) => {}
            Err(Error::TooMany(_)) => {
                let next_run_at = Set(Some(tx.now + MINUTE));
                trigger::ActiveModel { id: Set(id), next_run_at, ..Default::default() }.update(&tx.db).await?;
            }
            Err(other) => return Err(other),
        }
    }
    tx.db.commit().await?;
    Ok(None)
}

pub struct Delivery<'a> {
    pub secret: &'a str,
    /// The sender's name for it, the same when it is sent again.
    pub id: &'a str,
    pub body: String,
    /// How many the trigger takes in a minute; 0 lifts the limit.
    pub rate: u64,
}

#[derive(Debug, PartialEq)]
pub struct Delivered {
    pub run: RunId,
    pub is_new: bool,
}

/// A wrong secret answers like a trigger that does not exist.
pub async fn deliver(service: &Service, id: TriggerId, delivery: Delivery<'_>) -> Result<Delivered> {
    let has_secret = Condition::all().add(trigger::Column::SecretHash.eq(digest(delivery.secret)));
    let ((mut tx, row), firing) = (lock(service, id, has_secret).await?, digest(delivery.id));
    if let Some(run) = run_of(&tx, id, &firing).await? {
        return Ok(Delivered { run, is_new: false });
    } else if !row.enabled {
        return Err(Error::refused(Message::verbatim("This trigger is disabled.")));
    }
    let recent =
        run::Entity::find().filter(run::Column::TriggerId.eq(id)).filter(run::Column::CreatedAt.gt(tx.now - MINUTE));
    if delivery.rate > 0 && recent.count(&tx.db).await? >= delivery.rate {
        let text = format!("The limit is {} deliveries a minute for each trigger.", delivery.rate);
        return Err(Error::TooMany(Message::verbatim(text)));
    }
    let body = Some(delivery.body).filter(|body| !body.is_empty());
    let run = start(service, &mut tx, &row, RunKind::Webhook, (Some(firing), body)).await?;
    Ok(Delivered { run: commit(service, tx, run).await?, is_new: true })
}

/// `None` unless `secret` is the trigger's.
pub async fn tenant_of_secret(service: &Service, id: TriggerId, secret: &str) -> Result<Option<TenantId>> {
    let found = trigger::Entity::find_by_id(id).filter(trigger::Column::SecretHash.eq(digest(secret)));
    Ok(found.one(&service.db.reader).await?.map(|trigger| trigger.tenant_id))
}

/// For the trigger's owner. It quotes nothing that a model wrote.
pub(crate) async fn failure_letter(service: &Service, id: RunId) -> Result<Letter> {
    let db = &service.db.reader;
    let run = run::Entity::find_by_id(id).one(db).await?.ok_or(Error::NotFound)?;
    let (trigger, Key(stop)) = run.trigger_id.zip(run.stop).ok_or(Error::NotFound)?;
    let trigger = trigger::Entity::find_by_id(trigger).one(db).await?.ok_or(Error::NotFound)?;
    let reader = Reader::of(service, run.tenant_id, trigger.owner_id, Standing::Administrator).await?;
    let opening = vec![
        msg!("The run of {agent} that {trigger} started has failed.", agent = &run.agent_name, trigger = &run.source),
        stop.label(),
        msg!("While this trigger keeps failing within the hour, you get no further mail. See the run:"),
    ];
    let subject = msg!("A run of {trigger} has failed", trigger = &run.source);
    Ok(reader.letter(subject, opening, |tenant_slug| Link::Run { tenant_slug, id }))
}
