//! Deleting and restoring. An overlay has no row of its own to put in the trash: its removal is a publication, and
//! the draft of that publication is its item.

use plure_domain::{
    AgentId, DraftId, access,
    agent::{self, Definition, TRASH_DAYS},
    api_key::Permission,
    draft::{Content, DraftState, Subject},
    people::Standing,
    policy::Policy,
};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use super::{
    Code, Failure, KeyContext, Outcome, State,
    agents::{Reader, find, is_known, system_agent},
    change::{Changed, check_no_open_draft},
    fields::sent,
};
use crate::{
    DAY,
    drafts::{self, Route},
    store::prelude::*,
    trash::{self, Restoration},
    triggers, versions,
};

#[derive(Debug, Serialize, ToSchema)]
pub struct Deleted {
    pub ok: bool,
    /// Null while an overlay's removal waits for review.
    pub trash_item_id: Option<Uuid>,
    pub trash_expires_at: Option<i64>,
    pub state: State,
    /// The review of an overlay's removal.
    pub draft_id: Option<Uuid>,
}

/// Needed only if its name has been taken, or its parent is gone.
#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Restore {
    pub name: Option<String>,
    /// Null makes it a root. It keeps its old ancestors' limits as its own.
    #[serde(default, deserialize_with = "sent")]
    #[schema(value_type = Option<Uuid>)]
    pub parent_id: Option<Option<Uuid>>,
}

fn require_administrator(key: &KeyContext, policy: &Policy) -> Outcome<()> {
    key.require_editor(policy)?;
    let denied = || Code::AiAgentAccessDenied.saying("Only an administrator can delete or restore an agent.");
    key.cx.is(Standing::Administrator).then_some(()).ok_or_else(denied)
}

/// `named` is an agent's id. A system agent is also known by its key, so that the refusal can say why.
pub async fn delete(key: &KeyContext, named: &str) -> Outcome<Deleted> {
    key.require(Permission::Delete)?;
    let (cx, policy) = (&key.cx, key.cx.unchecked_policy().await?);
    let by_id = named.parse().ok().and_then(|id| policy.agent(id)).filter(|agent| is_known(&policy, cx.user(), agent));
    let is_original = by_id.is_some_and(|agent| agent.system.is_some() && !agent.is_customised());
    if is_original || system_agent(&policy, cx.user(), named).is_some() {
        return Err(Code::AiAgentSystemNotDeletable.saying("A system agent cannot be deleted. Disable it instead."));
    }
    let agent = find(&policy, cx.user(), by_id.ok_or_else(Failure::no_such_agent)?.id)?;
    require_administrator(key, &policy)?;

    let (state, item, draft_id) = if agent.system.is_some() {
        let (state, draft) = replace_overlay(key, agent, agent.blank_overlay()).await?;
        (state, (state == State::Published).then_some(draft.0), Some(draft.0))
    } else {
        if let Some(obstacle) = trash::obstacle(&policy, agent) {
            return Err(Code::AiAgentHasSubAgents.saying(obstacle));
        }
        trash::delete(cx, agent.id).await.map_err(in_live_seat)?;
        (State::Published, Some(agent.id.0), None)
    };
    let trash_expires_at = item.map(|_| cx.now() + TRASH_DAYS * DAY);
    Ok(Deleted { ok: true, trash_item_id: item, trash_expires_at, state, draft_id })
}

fn in_live_seat(error: Error) -> Failure {
    let in_use =
        if let Error::Invalid(problems) = &error { problems.on(triggers::IN_USE).next().cloned() } else { None };
    in_use.map_or(Failure::Other(error), |why| Code::AiAgentInLiveSeat.saying(why))
}

/// There is no dry run to show gains in, so a change that has any is published at once only by a key that could
/// have made it by an update.
async fn replace_overlay(key: &KeyContext, seen: &agent::Agent, overlay: Definition) -> Outcome<(State, DraftId)> {
    let mut tx = key.begin(Standing::Administrator).await?;
    let (policy, subject) = (tx.policy().await?, Subject::Agent(seen.id));
    let agent = policy.agent(seen.id).filter(|agent| agent.version == seen.version).ok_or_else(Error::stale)?;
    if overlay == agent.blank_overlay() {
        triggers::check_unused(&tx, agent.id).await.map_err(in_live_seat)?;
    }
    let gives = access::AccessDiff::between(&policy, &policy.with_agent(agent.publishing(overlay.clone()))).has_gains();
    let waits = tx.tenant.two_person || (gives && !key.has(Permission::Live));
    let route = if waits { Route::Submit } else { Route::Publish };
    check_no_open_draft(&tx, subject, &route).await?;
    let (draft, _) = drafts::put_forward(&mut tx, &policy, subject, overlay.into(), &route).await?;
    tx.commit().await?;
    Ok((State::after(&route), draft.id))
}

/// An ordinary agent comes back disabled.
pub async fn restore(key: &KeyContext, item: Uuid, Restore { name, parent_id }: Restore) -> Outcome<Changed> {
    // The trash has its own transaction, which knows the person but not the key.
    drop(key.begin(Standing::Member).await?);
    key.require(Permission::Delete)?;
    let (cx, policy) = (&key.cx, key.cx.unchecked_policy().await?);
    require_administrator(key, &policy)?;
    let (id, proposed, state, draft_id) = match trash::get(cx, AgentId(item)).await {
        Ok(deleted) if deleted.agent.is_published() => {
            let name = name.unwrap_or(deleted.agent.definition.name);
            let restoration = Restoration { name, new_parent: parent_id.map(|id| id.map(AgentId)) };
            trash::restore(cx, AgentId(item), restoration)
                .await
                .map_err(|error| Failure::from(error).in_api_terms())?;
            (AgentId(item), None, State::Published, None)
        }
        Ok(_) | Err(Error::NotFound) => {
            let (agent, overlay) = removed_overlay(cx, &policy, DraftId(item)).await?;
            let (state, draft) = replace_overlay(key, agent, overlay.clone()).await?;
            (agent.id, Some(overlay), state, Some(draft.0))
        }
        Err(other) => return Err(other.into()),
    };
    let reader = Reader::afresh(key).await?;
    let mut agent = reader.policy.agent(id).ok_or_else(Failure::no_such_agent)?.clone();
    agent.definition = proposed.unwrap_or(agent.definition);
    Ok(Changed { agent_id: id.0, agent: reader.whole(&agent).await?, state, draft_id })
}

async fn removed_overlay<'a>(
    cx: &OpContext,
    policy: &'a Policy,
    id: DraftId,
) -> Outcome<(&'a agent::Agent, Definition)> {
    let gone =
        || Code::NotFound.saying(format!("There is no such item in the trash. It keeps them {TRASH_DAYS} days."));
    let db = cx.read(Standing::Administrator)?;
    let draft = match drafts::find(cx, db, id).await {
        Err(Error::NotFound) => return Err(gone()),
        found => found?,
    };
    let is_removal = |agent: &&agent::Agent| {
        let is_recent = draft.state.0 == DraftState::Published && draft.updated_at + TRASH_DAYS * DAY > cx.now();
        is_recent && agent.system.is_some() && draft.content.0.agent() == Some(&agent.blank_overlay())
    };
    let agent = policy.agent(AgentId(draft.subject_id)).filter(is_removal).ok_or_else(gone)?;
    if agent.is_customised() {
        return Err(Code::AiAgentPersonalizationExists.saying(format!("{} has an overlay again.", agent.name())));
    }
    let earlier = versions::load(db, cx.tenant().id, policy, Subject::Agent(agent.id), draft.base_version).await?;
    Ok((agent, earlier.as_ref().and_then(Content::agent).cloned().ok_or_else(gone)?))
}
