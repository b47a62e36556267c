//! Creating and updating. A dry run makes the change and rolls it back, so it runs the very checks that the change does.

use plure_domain::{
    AgentId, access,
    agent::{self, Definition, KeptLimits},
    api_key::Permission,
    draft::Subject,
    model::Runner,
    people::Standing,
    policy::Policy,
};
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;
use uuid::Uuid;

use super::{
    AccessDiff, Agent, Code, Failure, Fields, KeyContext, Outcome, Sending, State,
    agents::{Reader, find, system_agent},
    confirm::Ticket,
    view::History,
};
use crate::{
    agents,
    drafts::{self, Route, proposals::Sight},
    knowledge,
    store::prelude::*,
    triggers,
};

#[derive(Debug, Serialize, ToSchema)]
#[serde(untagged)]
pub enum PreviewOrChange {
    Preview(Box<DryRun>),
    Change(Box<Changed>),
}

#[derive(Debug, Serialize, ToSchema)]
pub struct DryRun {
    pub preview: Preview,
    /// Send the same body again with this in place of `dry_run`.
    pub confirm_token: String,
    pub confirm_expires_at: i64,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Preview {
    /// Where the change will end up.
    pub state: State,
    pub changed_fields: Vec<String>,
    pub access_diff: AccessDiff,
    /// The triggers that use the agent.
    pub triggers: Vec<Trigger>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Trigger {
    pub name: String,
    pub enabled: bool,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Changed {
    pub agent_id: Uuid,
    /// In review, it is the agent as proposed.
    pub agent: Agent,
    pub state: State,
    /// Its review in the Admin Center, unless nothing changed.
    pub draft_id: Option<Uuid>,
}

pub async fn create(key: &KeyContext, fields: Fields, sending: Sending) -> Outcome<PreviewOrChange> {
    key.require(Permission::Create)?;
    change(key, None, fields, sending).await.map_err(Failure::in_api_terms)
}

pub async fn update(key: &KeyContext, id: AgentId, fields: Fields, sending: Sending) -> Outcome<PreviewOrChange> {
    key.require(Permission::Live)?;
    change(key, Some(id), fields, sending).await.map_err(Failure::in_api_terms)
}

async fn change(
    key: &KeyContext,
    id: Option<AgentId>,
    mut fields: Fields,
    sending: Sending,
) -> Outcome<PreviewOrChange> {
    let (cx, ticket) = (&key.cx, Ticket::open(key, &sending, ("agent", id, &fields)).await?);
    let mut tx = key.begin(Standing::Member).await?;
    let (policy, route) = (tx.policy().await?, key.route_in(&tx));
    key.require_editor(&policy)?;
    let Start { current, mut definition, original } = match id {
        Some(id) => Start::of_update(&tx, find(&policy, cx.user(), id)?, &fields).await?,
        None => Start::of_creation(&policy, cx, AgentId(ticket.seed), &mut fields)?,
    };
    let subject = Subject::Agent(current.id);
    if current.system.is_some() && matches!(route, Route::Propose(_)) {
        let message = "Only an administrator's key with live_ai_agents can customise a system agent.";
        return Err(Code::AiAgentAccessDenied.saying(message));
    }

    let untouched = definition.clone();
    let entries = fields.apply(&Sight::of(cx, &tx.db, &policy).await?, &mut definition)?;
    if let Some(original) = original.filter(|original| original.parent() != definition.parent) {
        definition.kept.extend(KeptLimits::of_ancestors(&policy.chain(original.parent()).unwrap_or_default()));
    }
    _ = definition.tidy();
    if current.system.is_some() {
        keep_to_overlay(&current, &mut definition, &policy.runner)?;
    }
    let proposed = agent::Agent { definition: definition.clone(), ..current.clone() };

    let (state, draft, diff) = if id.is_some() && definition == untouched {
        (State::Unchanged, None, None)
    } else {
        check_no_open_draft(&tx, subject, &route).await?;
        knowledge::store_in(&mut tx, &entries).await?;
        let (draft, diff) = drafts::put_forward(&mut tx, &policy, subject, definition.into(), &route).await?;
        if let Some(system) = original.and_then(|original| original.system.as_ref()) {
            agents::note_based_on(&mut tx, current.id, &system.key).await?;
        }
        (State::after(&route), Some(draft.id), diff)
    };
    let gains = diff.as_ref().map(access::AccessDiff::digest).unwrap_or_default();

    if sending.dry_run {
        tx.db.rollback().await?;
        let after = policy.with_agent(proposed.clone());
        let preview = Preview {
            state,
            changed_fields: changed_fields(&current, &proposed, &policy.runner),
            access_diff: diff.map(|diff| AccessDiff::of(&diff, &after, cx.is(Standing::Reviewer))).unwrap_or_default(),
            triggers: if id.is_some() { triggers_of(cx, current.id).await? } else { Vec::new() },
        };
        let (confirm_token, confirm_expires_at) = ticket.issue(key, gains).await?;
        return Ok(PreviewOrChange::Preview(Box::new(DryRun { preview, confirm_token, confirm_expires_at })));
    }
    ticket.spend(&tx, &gains).await?;
    match state {
        State::Unchanged => tx.db.commit().await?,
        _ => tx.commit().await?,
    }
    let version = current.version + i32::from(state == State::Published);
    let agent = Reader::afresh(key).await?.whole(&agent::Agent { version, ..proposed }).await?;
    Ok(PreviewOrChange::Change(Box::new(Changed {
        agent_id: current.id.0,
        agent,
        state,
        draft_id: draft.map(|id| id.0),
    })))
}

/// What a request's fields are applied to.
struct Start<'a> {
    /// Blank, for a new one.
    current: agent::Agent,
    definition: Definition,
    /// The system agent that it duplicates.
    original: Option<&'a agent::Agent>,
}

impl<'a> Start<'a> {
    fn of(current: agent::Agent) -> Self {
        Self { definition: current.definition.clone(), current, original: None }
    }

    async fn of_update(tx: &Transaction, agent: &agent::Agent, fields: &Fields) -> Outcome<Self> {
        let row = store::agent::Entity::find_by_id(agent.id).one(&tx.db).await?.ok_or(Error::NotFound)?;
        let fixed = |field| Err(Failure::invalid(field, "The link to a system agent never changes."));
        if fields.based_on_system_id.is_some() && fields.based_on_system_id != row.system_key.or(row.based_on) {
            return fixed("based_on_system_id");
        } else if fields.replaces_system_agent.is_some_and(|sent| sent != agent.system.is_some()) {
            return fixed("replaces_system_agent");
        }
        Ok(Self::of(agent.clone()))
    }

    fn of_creation(policy: &'a Policy, cx: &OpContext, id: AgentId, fields: &mut Fields) -> Outcome<Self> {
        let blank = agent::Agent::unpublished(id, Definition::default());
        let is_overlay = fields.replaces_system_agent == Some(true);
        let Some(key) = &fields.based_on_system_id else {
            let alone = Failure::invalid("replaces_system_agent", "Send based_on_system_id with it.");
            return if is_overlay { Err(alone) } else { Ok(Self::of(blank)) };
        };
        let unknown = "based_on_system_id is not a system agent's key. GET /v1/ai/system-agents lists them.";
        let original =
            system_agent(policy, cx.user(), key).ok_or_else(|| Code::AiAgentSystemUnknown.saying(unknown))?;
        if is_overlay && original.is_customised() {
            let message = format!("{} already has an overlay. Update {} instead.", original.name(), original.id);
            return Err(Code::AiAgentPersonalizationExists.saying(message));
        } else if is_overlay {
            return Ok(Self::of(original.clone()));
        }
        let mut definition = drafts::copy_of(policy, original.id, "")?;
        definition.knowledge.retain(|entry| !entry.kind.is_upload());
        fields.system_prompt.take_if(|sent| sent.trim().is_empty());
        Ok(Self { current: blank, definition, original: Some(original) })
    }
}

/// Refuses, by name, a value that an overlay cannot set. Sending back what was read is no such value.
fn keep_to_overlay(current: &agent::Agent, definition: &mut Definition, models: &Runner) -> Outcome<()> {
    let as_if_own = |definition: &Definition| agent::Agent::unpublished(current.id, definition.clone());
    let sent = as_if_own(definition);
    definition.keep_only_what_an_overlay_sets();
    let dropped = changed_fields(&as_if_own(definition), &sent, models);
    let unlike_original = changed_fields(&as_if_own(current.appearance()), &sent, models);
    match dropped.iter().find(|field| unlike_original.contains(field)) {
        Some(field) => {
            Err(Failure::invalid(field, "An overlay cannot change this. Duplicate the system agent instead."))
        }
        None => Ok(()),
    }
}

/// A change that is published at once needs no place among its author's drafts. One that waits does.
pub(super) async fn check_no_open_draft(tx: &Transaction, subject: Subject, route: &Route) -> Outcome<()> {
    match drafts::own_open(&tx.db, tx.tenant.id, tx.user()?, subject).await? {
        Some(open) if *route != Route::Publish => Err(Code::AiAgentDraftOpen.saying(format!(
            "This key's person has an open draft of {}. It must be decided or withdrawn in Agent Studio first.",
            open.name
        ))),
        _ => Ok(()),
    }
}

fn changed_fields(before: &agent::Agent, after: &agent::Agent, models: &Runner) -> Vec<String> {
    let [before, after] = [before, after].map(|agent| {
        let system_prompt = Some(agent.definition.instructions.clone());
        let mut fields =
            serde_json::json!(Agent { system_prompt, ..Agent::of(agent, true, History::default(), models) });
        // Two models can share a provider and a name.
        fields["model"] = serde_json::json!(agent.definition.model);
        fields["knowledge_count"] = Value::Null;
        fields["knowledge_entries"] = serde_json::json!(agent.definition.knowledge);
        fields
    });
    differing(&before, &after)
}

/// The names of the fields of `after` that `before` has otherwise.
pub(super) fn differing(before: &Value, after: &Value) -> Vec<String> {
    let fields = after.as_object().into_iter().flatten();
    fields.filter(|(name, value)| before[name.as_str()] != **value).map(|(name, _)| name.clone()).collect()
}

async fn triggers_of(cx: &OpContext, id: AgentId) -> Result<Vec<Trigger>> {
    let all = triggers::of_agent(cx, id).await?;
    Ok(all.into_iter().map(|trigger| Trigger { name: trigger.name, enabled: trigger.enabled }).collect())
}
