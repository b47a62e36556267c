//! Stopping runs from outside: cancelling, pausing, and clearing old ones away.

use std::collections::BTreeSet;

use plure_domain::{
    AgentId, Keyed, RunId,
    audit::Action,
    draft::Subject,
    msg,
    people::Standing,
    run::{RunKind, Stop},
};

use super::{event, is_under_way, read::visible, trees::Trees};
use crate::{
    DAY, grants,
    store::{agent_pause, grant, held_write, prelude::*, run, tenant},
    writes,
};

/// Each takes its steps with it, and SQLite has one writer for everyone.
const PURGED_AT_ONCE: u64 = 25;

/// Ends this tenant's runs that fit `which`, with their sub-agents and the writes that they wait for.
pub(crate) async fn stop_where(tx: &mut Transaction, which: Condition, stop: Stop, detail: &str) -> Result<()> {
    let found = run::Entity::find().filter(run::Column::TenantId.eq(tx.tenant.id)).filter(is_under_way());
    let found = found.filter(which).all(&tx.db).await?;
    if found.is_empty() {
        return Ok(());
    }
    let mut trees = Trees::lock(&tx.db, found.iter().map(|run| run.root_id).collect(), tx.now).await?;
    for run in &found {
        trees.end(run.id, Some(stop), detail);
        tx.record(event(Action::RunCancelled, run).detail("reason", stop.label().to_string()));
    }
    trees.save(&tx.db).await?;
    let theirs = Condition::all().add(held_write::Column::RunId.is_in(trees.ended));
    writes::cancel_where(tx, theirs, msg!("The run that asked for it was cancelled.")).await
}

/// Takes the locks for several calls of [`stop_where`] at once, so that they are taken in the journal's order.
pub(crate) async fn lock_where(tx: &Transaction, which: Condition) -> Result<()> {
    let found = run::Entity::find().filter(run::Column::TenantId.eq(tx.tenant.id)).filter(is_under_way()).filter(which);
    let roots = found.select_only().column(run::Column::RootId).into_tuple::<RunId>().all(&tx.db).await?;
    Trees::lock(&tx.db, roots.into_iter().collect(), tx.now).await.map(drop)
}

impl run::Model {
    pub(super) async fn has_lost_its_client(&self, service: &Service) -> Result<bool> {
        let Some(id) = self.terms.0.grant else { return Ok(false) };
        Ok(grant::Entity::find_by_id(id).filter(grants::live(service.now())).one(&service.db.reader).await?.is_none())
    }
}

/// Whether nothing more may be done in its name.
pub(crate) async fn has_ended(service: &Service, id: RunId) -> Result<bool> {
    match run::Entity::find_by_id(id).one(&service.db.reader).await? {
        Some(run) if !run.state.0.is_over() => run.has_lost_its_client(service).await,
        _ => Ok(true),
    }
}

/// An administrator cancels any run, and anyone else their own. A call that is under way still finishes.
pub async fn cancel(cx: &OpContext, id: RunId) -> Result<()> {
    let mut tx = cx.begin(Standing::Member).await?;
    let run = visible(cx).filter(run::Column::Id.eq(id)).one(&tx.db).await?.ok_or(Error::NotFound)?;
    if run.state.0.is_over() {
        return Ok(());
    }
    stop_where(&mut tx, Condition::all().add(run::Column::Id.eq(id)), Stop::Cancelled, &cx.user_name).await?;
    if tx.has_recorded() {
        tx.commit().await?;
        cx.service.wake_runner();
    }
    Ok(())
}

/// Pausing cancels the runs of the agent and its descendants, and lets none start. Chats and clients go on.
pub async fn set_paused(cx: &OpContext, id: AgentId, paused: bool) -> Result<()> {
    let mut tx = cx.begin(Standing::Administrator).await?;
    let policy = tx.policy().await?;
    let agent = policy.agent(id).ok_or(Error::NotFound)?;
    if policy.runner.paused.contains(&id) == paused {
        return Ok(());
    }
    tx.changes_policy();
    tx.record(Event::of_subject(
        if paused { Action::AgentPaused } else { Action::AgentResumed },
        Subject::Agent(id),
        agent.name(),
    ));
    if paused {
        insert(&tx.db, agent_pause::Model { agent_id: id, tenant_id: tx.tenant.id }).await?;
        let subtree: BTreeSet<_> = policy.descendants(id).iter().map(|(_, agent)| agent.id).chain([id]).collect();
        let is_no_chat =
            Condition::any().add(run::Column::Kind.ne(Key(RunKind::Chat))).add(run::Column::ParentId.is_not_null());
        let which = Condition::all().add(run::Column::AgentId.is_in(subtree)).add(is_no_chat);
        stop_where(&mut tx, which, Stop::Paused, "").await?;
    } else {
        agent_pause::Entity::delete_by_id(id).exec(&tx.db).await?;
    }
    tx.commit().await
}

/// A run holds what its calls returned, so it is kept no longer than the tenant's audit log.
pub async fn purge_expired(service: &Service) -> Result<()> {
    let retentions = tenant::Entity::find().select_only().column(tenant::Column::RetentionDays).distinct();
    for days in retentions.into_tuple::<i32>().all(&service.db.reader).await? {
        let tenants = tenant::Entity::find().filter(tenant::Column::RetentionDays.eq(days));
        let tenants = tenants.select_only().column(tenant::Column::Id).into_query();
        let expired = (run::Entity::find().filter(run::Column::TenantId.in_subquery(tenants)))
            .filter(run::Column::CreatedAt.lt(service.now() - i64::from(days) * DAY))
            .filter(run::Column::DueAt.is_null());
        let some = expired.select_only().column(run::Column::Id).limit(PURGED_AT_ONCE);
        while let ids = some.clone().into_tuple::<RunId>().all(&service.db.reader).await?
            && !ids.is_empty()
        {
            run::Entity::delete_many().filter(run::Column::Id.is_in(ids)).exec(&service.db.writer).await?;
        }
    }
    Ok(())
}
