//! What becomes of a waiting write. Every step from `waiting` is taken while holding the tenant's row.

use plure_domain::{
    Keyed, Message, Problems, TenantId, WriteId,
    audit::{Action, Outcome},
    msg,
    people::Standing,
    writes::{REASON_LIMIT, WriteState},
};
use serde_json::Value;

use super::{KEPT_FOR, Request, SENDING_LIMIT, event, is_waiting, of_tenant};
use crate::{
    audit::Actor,
    calls::{Behalf, Caller, kept_result, on_behalf},
    grants, people,
    store::{
        grant,
        held_write::{self, Column},
        prelude::*,
    },
};

/// A waiting write, with whoever asked for it as their access stands now.
pub struct Release {
    pub tool: String,
    pub request: Request,
    /// `None` if the person has left, or the client has been disconnected.
    pub caller: Option<Caller>,
}

/// How sending ended.
pub enum Ending {
    Done(Value),
    /// With the system's whole answer, if that says more than the reason.
    Failed(String, Option<Value>),
    Unknown(String),
}

async fn still_waiting(db: &impl ConnectionTrait, cx: &OpContext, id: WriteId) -> Result<held_write::Model> {
    let row = of_tenant(cx.tenant().id).filter(Column::Id.eq(id)).one(db).await?.ok_or(Error::NotFound)?;
    match row.state_at(cx.now()) {
        WriteState::Waiting => Ok(row),
        state => Err(Error::refused(msg!("This write no longer waits: {state}.", state = state.label()))),
    }
}

pub async fn for_release(cx: &OpContext, id: WriteId) -> Result<Release> {
    let db = cx.read(Standing::Administrator)?;
    let row = still_waiting(db, cx, id).await?;
    let is_connected = match row.grant_id {
        Some(id) => grant::Entity::find_by_id(id).filter(grants::live(cx.now())).one(db).await?.is_some(),
        None => true,
    };
    // It may have been asked for at the very moment that its run was cancelled.
    let is_connected = match row.run_id {
        Some(run) => !crate::runs::has_ended(&cx.service, run).await?,
        None => is_connected,
    };
    let super::Origin { resource, agent, pin, client, mandate, .. } = row.origin.0;
    let behalf =
        Behalf { user: row.user_id, tenant: row.tenant_id, resource, agent, pin, client, mandate, run: row.run_id };
    let caller = on_behalf(&cx.service, behalf).await?.filter(|_| is_connected);
    Ok(Release { tool: row.tool, request: cx.service.vault.open_json(&row.request_sealed)?, caller })
}

fn decided(tx: &Transaction, state: WriteState, reason: Option<Message>) -> held_write::ActiveModel {
    held_write::ActiveModel {
        state: Set(Key(state)),
        decided_by: Set(Some(tx.actor.name.clone())),
        decided_at: Set(Some(tx.now)),
        reason: Set(Json(reason)),
        ..Default::default()
    }
}

async fn decide(cx: &OpContext, id: WriteId, state: WriteState, action: Action, reason: Option<Message>) -> Result<()> {
    let tx = cx.begin(Standing::Administrator).await?;
    let row = still_waiting(&tx.db, cx, id).await?;
    held_write::ActiveModel { id: Set(id), ..decided(&tx, state, reason.clone()) }.update(&tx.db).await?;
    let event = event(action, id, &row.summary.0).detail("tool", &row.tool);
    tx.commit_with(reason.into_iter().fold(event, |event, reason| event.detail("reason", reason.to_string()))).await
}

/// Succeeds once for a write, and only then may it be sent.
pub async fn begin_sending(cx: &OpContext, id: WriteId) -> Result<()> {
    decide(cx, id, WriteState::Sending, Action::WriteApproved, None).await
}

/// The client reads `reason`, which may be empty.
pub async fn reject(cx: &OpContext, id: WriteId, reason: &str) -> Result<()> {
    let (mut problems, mut reason) = (Problems::default(), reason.trim().to_owned());
    problems.check_text("reason", &mut reason, REASON_LIMIT);
    problems.or_ok()?;
    decide(cx, id, WriteState::Rejected, Action::WriteRejected, (!reason.is_empty()).then(|| Message::verbatim(reason)))
        .await
}

/// For a write that was approved, and turned out to be allowed or possible no longer.
pub async fn cancel(cx: &OpContext, id: WriteId, reason: &str) -> Result<()> {
    decide(cx, id, WriteState::Cancelled, Action::WriteCancelled, Some(Message::verbatim(reason))).await
}

/// It asks no standing: what happened must be stored, whatever has become of the approver meanwhile.
pub async fn conclude(cx: &OpContext, id: WriteId, ending: Ending) -> Result<WriteState> {
    let tx = Transaction::open(&cx.service, cx.tenant().id, Actor::server()).await?;
    let sending = of_tenant(tx.tenant.id).filter(Column::Id.eq(id)).filter(Column::DecidedAt.is_not_null());
    let sending = sending.filter(Column::State.is_in([WriteState::Sending, WriteState::Unknown].map(Key)));
    let row = sending.one(&tx.db).await?.ok_or(Error::NotFound)?;
    let event = event(Action::WriteSent, id, &row.summary.0).detail("tool", &row.tool);
    let (state, event, reason, result) = match ending {
        Ending::Done(result) => {
            (WriteState::Done, event.detail("result", kept_result(result.clone())), None, Some(result))
        }
        Ending::Failed(reason, result) => {
            (WriteState::Failed, event.ending(Outcome::Failed, &reason), Some(reason), result)
        }
        Ending::Unknown(reason) => (WriteState::Unknown, event.ending(Outcome::Unknown, &reason), Some(reason), None),
    };
    let result = result.map(|result| cx.service.vault.seal_json(&result)).transpose()?;
    let (state_column, reason, result_sealed) =
        (Set(Key(state)), Set(Json(reason.map(Message::verbatim))), Set(result));
    let ended =
        held_write::ActiveModel { id: Set(id), state: state_column, reason, result_sealed, ..Default::default() };
    ended.update(&tx.db).await?;
    tx.commit_with(event).await.map(|()| state)
}

async fn summaries(tx: &Transaction, which: Condition) -> Result<Vec<(WriteId, Json<Message>)>> {
    let found = of_tenant(tx.tenant.id).filter(which).select_only().columns([Column::Id, Column::Summary]);
    Ok(found.into_tuple().all(&tx.db).await?)
}

/// Cancels this tenant's waiting writes that fit `which`. The client reads `reason`.
pub(crate) async fn cancel_where(tx: &mut Transaction, which: Condition, reason: Message) -> Result<()> {
    let found = summaries(tx, is_waiting(tx.now).add(which)).await?;
    let cancelled = held_write::Entity::update_many().set(decided(tx, WriteState::Cancelled, Some(reason.clone())));
    cancelled.filter(Column::Id.is_in(found.iter().map(|(id, _)| *id))).exec(&tx.db).await?;
    for (id, Json(summary)) in found {
        tx.record(event(Action::WriteCancelled, id, &summary).detail("reason", reason.to_string()));
    }
    Ok(())
}

/// Call it once the memberships have been changed.
pub(crate) async fn cancel_of_deactivated(tx: &mut Transaction) -> Result<()> {
    let theirs = Condition::all().add(Column::UserId.in_subquery(people::deactivated_ids(tx.tenant.id)));
    cancel_where(tx, theirs, msg!("The person who asked for it was deactivated.")).await
}

/// Stores and records what time has done to writes, and removes old ones.
pub async fn sweep(service: &Service) -> Result<()> {
    let (now, in_state) = (service.now(), |state| Condition::all().add(Column::State.eq(Key(state))));
    let expired = in_state(WriteState::Waiting).add(Column::ExpiresAt.lte(now));
    let cut_off = in_state(WriteState::Sending).add(Column::DecidedAt.lte(now - SENDING_LIMIT));
    for (which, state) in [(expired, WriteState::Expired), (cut_off, WriteState::Unknown)] {
        let tenants = held_write::Entity::find().filter(which.clone()).select_only().column(Column::TenantId);
        for tenant in tenants.distinct().into_tuple::<TenantId>().all(&service.db.reader).await? {
            let mut tx = Transaction::open(service, tenant, Actor::server()).await?;
            let found = summaries(&tx, which.clone()).await?;
            if found.is_empty() {
                continue;
            }
            let ended = held_write::Entity::update_many().col_expr(Column::State, Expr::value(Key(state)));
            ended.filter(Column::TenantId.eq(tenant)).filter(which.clone()).exec(&tx.db).await?;
            for (id, Json(summary)) in found {
                tx.record(match state {
                    WriteState::Expired => event(Action::WriteExpired, id, &summary),
                    _ => {
                        event(Action::WriteSent, id, &summary).ending(Outcome::Unknown, "The server stopped meanwhile.")
                    }
                });
            }
            tx.commit().await?;
        }
    }
    held_write::Entity::delete_many().filter(Column::CreatedAt.lte(now - KEPT_FOR)).exec(&service.db.writer).await?;
    Ok(())
}
