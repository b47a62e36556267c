//! Putting a write in the inbox.

use plure_domain::{
    ConnectionId, Message, WriteId,
    audit::Action,
    msg,
    people::Standing,
    writes::{VALID_HOURS, WAITING_LIMIT, WriteState},
};
use serde_json::json;

use super::{Origin, Request, event, is_waiting, of_tenant};
use crate::{
    HOUR, MINUTE,
    calls::CallContext,
    jobs::{self, Task},
    secrets::digest,
    store::{held_write, prelude::*},
};

const SUMMARY_LIMIT: usize = 200;
/// Approvers get one mail for a burst of writes, not one for each.
const QUIET_FOR: Millis = 15 * MINUTE;

/// The same request sent again joins the one that waits.
pub async fn hold(
    call: &CallContext,
    tool: &str,
    connection: Option<ConnectionId>,
    summary: Message,
    request: Request,
) -> Result<WriteId> {
    use held_write::Column;
    let (agent, user) = (call.agent(), call.person().id);
    let origin = Origin {
        resource: call.resource(),
        agent: agent.map(|agent| agent.id),
        agent_name: agent.map(|agent| agent.name().to_owned()),
        pin: call.pin(),
        client: call.client().to_owned(),
        mandate: call.mandate(),
        connection_name: connection.and_then(|id| Some(call.policy().connection(id)?.name().to_owned())),
    };
    let Request { arguments, company, version, .. } = &request;
    let mut same = json!([
        user,
        call.grant(),
        call.run(),
        origin.agent,
        origin.pin,
        connection,
        tool,
        arguments,
        company,
        version
    ]);
    same.sort_all_objects();
    let (fingerprint, request_sealed) = (digest(&same.to_string()), call.op().service.vault.seal_json(&request)?);

    let tx = call.op().begin(Standing::Member).await?;
    // The connection may have been pointed elsewhere since the call read its record.
    let policy = tx.policy().await?;
    let revision = |policy: &plure_domain::policy::Policy| Some(policy.connection(connection?)?.revision);
    if revision(&policy) != revision(call.policy()) {
        return Err(Error::refused(msg!("The connection has just been changed. Try again.")));
    }
    let waiting = of_tenant(tx.tenant.id).filter(is_waiting(tx.now)).select_only();
    let waiting = waiting.columns([Column::Id, Column::Fingerprint, Column::CreatedAt]);
    let waiting: Vec<(WriteId, String, Millis)> = waiting.into_tuple().all(&tx.db).await?;
    if let Some((id, ..)) = waiting.iter().find(|(_, other, ..)| *other == fingerprint) {
        return Ok(*id);
    } else if waiting.len() as u64 >= WAITING_LIMIT {
        return Err(Error::TooMany(msg!(
            "{limit} writes are waiting in this tenant, which is the limit. An administrator must decide on some first.",
            limit = WAITING_LIMIT
        )));
    }

    let (id, expires_at) = (WriteId::generate(), tx.now + VALID_HOURS * HOUR);
    let summary = summary.shortened(SUMMARY_LIMIT);
    let event = event(Action::WriteHeld, id, &summary).detail("tool", tool);
    let row = held_write::Model {
        id,
        tenant_id: tx.tenant.id,
        user_id: user,
        grant_id: call.grant(),
        run_id: call.run(),
        connection_id: connection,
        origin: Json(origin),
        tool: tool.to_owned(),
        summary: Json(summary),
        request_sealed,
        fingerprint,
        state: Key(WriteState::Waiting),
        created_at: tx.now,
        expires_at,
        decided_by: None,
        decided_at: None,
        reason: Json::default(),
        result_sealed: None,
    };
    insert(&tx.db, row).await?;
    if tx.sends_mail() && waiting.iter().all(|(_, _, created_at)| created_at + QUIET_FOR <= tx.now) {
        let approvers = policy.people.all().iter().filter(|person| person.standing == Standing::Administrator);
        let tasks = approvers.map(|person| Task::WritesWaiting { tenant: tx.tenant.id, to: person.id });
        jobs::add(&tx.db, tx.now, tasks.collect()).await?;
    }
    tx.commit_with(event).await.map(|()| id)
}
