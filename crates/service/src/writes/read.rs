//! Seeing writes: an administrator all of the tenant's, anyone else their own.

use plure_domain::{ConnectionId, Message, RunId, UserId, WriteId, people::Standing, writes::WriteState};
use serde_json::Value;

use super::{Origin, Request, is_waiting, of_tenant, state_at};
use crate::{
    Paged, Paging,
    calls::CallContext,
    store::{
        held_write::{self, Column},
        prelude::*,
    },
};

#[derive(Clone, Debug)]
pub struct Summary {
    pub id: WriteId,
    pub summary: Message,
    pub person: UserId,
    pub person_name: String,
    pub origin: Origin,
    pub state: WriteState,
    pub created_at: Millis,
    pub expires_at: Millis,
}

#[derive(Clone, Debug)]
pub struct Detail {
    pub summary: Summary,
    pub tool: String,
    pub connection: Option<ConnectionId>,
    pub run: Option<RunId>,
    pub request: Request,
    pub decision: Option<(String, Millis)>,
    pub outcome: Outcome,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub state: WriteState,
    /// Why it was rejected or cancelled, or how it failed.
    pub reason: Option<Message>,
    pub result: Option<Value>,
}

fn visible(cx: &OpContext) -> sea_orm::Select<held_write::Entity> {
    let own = (!cx.is(Standing::Administrator)).then(|| Column::UserId.eq(cx.user()));
    of_tenant(cx.tenant().id).filter(Condition::all().add_option(own))
}

/// Those that wait, oldest first, or the others, latest first.
pub async fn list(cx: &OpContext, waiting: bool, paging: Paging) -> Result<Paged<Summary>> {
    use Column::*;
    let (db, now) = (cx.read(Standing::Member)?, cx.now());
    let query = match waiting {
        true => visible(cx).filter(is_waiting(now)).order_by_asc(CreatedAt),
        false => visible(cx).filter(is_waiting(now).not()).order_by_desc(CreatedAt),
    };
    let (query, page) = paging.narrow(db, query.order_by_asc(Id)).await?;
    let query = query.select_only().columns([Id, Summary, UserId, Origin, State, CreatedAt, ExpiresAt, DecidedAt]);
    let rows: Vec<(_, Json<_>, _, Json<_>, Key<_>, _, _, _)> = query.into_tuple().all(db).await?;
    let names = cx.names(rows.iter().map(|row| row.2)).await?;
    let summary = |(id, Json(summary), person, Json(origin), Key(state), created_at, expires_at, decided_at)| {
        let (person_name, state) = (names.of(person), state_at(state, expires_at, decided_at, now));
        self::Summary { id, summary, person, person_name, origin, state, created_at, expires_at }
    };
    Ok(page.holding(rows.into_iter().map(summary).collect()))
}

/// How many the caller could decide on now.
pub async fn waiting(cx: &OpContext) -> Result<u64> {
    let Ok(db) = cx.read(Standing::Administrator) else { return Ok(0) };
    let query = "SELECT count(*) FROM held_writes WHERE tenant_id = $1 AND state = 'waiting' AND expires_at > $2";
    let row = db.query_one_raw(sql(db, query, [cx.tenant().id.into(), cx.now().into()])).await?;
    Ok(row.map(|row| row.try_get_by_index::<i64>(0)).transpose()?.unwrap_or(0) as u64)
}

/// Records are shown to administrators alone: a member may since have lost the right to read them.
pub async fn get(cx: &OpContext, id: WriteId) -> Result<Detail> {
    let row = visible(cx).filter(Column::Id.eq(id)).one(cx.read(Standing::Member)?).await?.ok_or(Error::NotFound)?;
    let (mut outcome, mut request) =
        (outcome(&cx.service, &row)?, cx.service.vault.open_json::<Request>(&row.request_sealed)?);
    if !cx.is(Standing::Administrator) {
        (request.present, outcome.result) = (None, None);
    }
    let summary = Summary {
        id,
        summary: row.summary.0,
        person: row.user_id,
        person_name: cx.names([row.user_id]).await?.of(row.user_id),
        origin: row.origin.0,
        state: outcome.state,
        created_at: row.created_at,
        expires_at: row.expires_at,
    };
    let decision = row.decided_by.zip(row.decided_at);
    Ok(Detail { summary, tool: row.tool, connection: row.connection_id, run: row.run_id, request, decision, outcome })
}

fn outcome(service: &Service, row: &held_write::Model) -> Result<Outcome> {
    let result = row.result_sealed.as_ref().map(|sealed| service.vault.open_json(sealed)).transpose()?;
    Ok(Outcome { state: row.state_at(service.now()), reason: row.reason.0.clone(), result })
}

/// For the run that asked for it.
pub async fn outcome_of(service: &Service, id: WriteId) -> Result<Outcome> {
    outcome(service, &held_write::Entity::find_by_id(id).one(&service.db.reader).await?.ok_or(Error::NotFound)?)
}

/// For the person who asked for it. The system's answer goes only to the agent that asked, while it may still ask.
pub async fn outcome_for(call: &CallContext, id: WriteId) -> Result<Outcome> {
    let own = of_tenant(call.op().tenant().id).filter(Column::Id.eq(id)).filter(Column::UserId.eq(call.person().id));
    let row = own.one(call.op().read(Standing::Member)?).await?.ok_or(Error::NotFound)?;
    let is_asker = row.origin.0.agent == call.agent().map(|agent| agent.id) && call.decide(&row.tool).is_ok();
    let outcome = outcome(&call.op().service, &row)?;
    Ok(match outcome.state {
        WriteState::Done | WriteState::Failed if !is_asker => Outcome { result: None, reason: None, ..outcome },
        _ => outcome,
    })
}
