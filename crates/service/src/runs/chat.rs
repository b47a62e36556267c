//! The training chat: a run that reads as the person chatting, never writes, and goes on with each message.

use plure_domain::{
    AgentId, DraftId, Keyed, ModelId, Problems, RunId,
    area::Endpoint,
    model::Model,
    msg,
    people::Standing,
    policy::Policy,
    run::{CHAT_BUDGET, CHATS_LIMIT, RunKind, RunState, Step, Stop, TASK_LIMIT},
    writes::Mandate,
};

use super::{NewRun, Terms, add, is_under_way, trees::Trees};
use crate::{
    drafts,
    store::{
        prelude::*,
        run::{self, Column},
    },
};

/// What the audit log names as the client.
const SOURCE: &str = "Training chat";
/// Steps of any kind, since a message that is never answered counts towards no other limit.
const LOGGED_LIMIT: i64 = 1_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Partner {
    Published(AgentId),
    /// As it stands at each message, so that it can be edited in between.
    Draft(DraftId),
}

pub struct NewChat {
    pub partner: Partner,
    pub endpoint: Endpoint,
    /// By default, the agent's own.
    pub model: Option<ModelId>,
    pub message: String,
}

/// The agent as a chat with this draft would have it.
pub async fn agent_of_draft(cx: &OpContext, id: DraftId) -> Result<plure_domain::agent::Agent> {
    let (draft, policy) = (drafts::find(cx, cx.read(Standing::Reviewer)?, id).await?, cx.policy().await?);
    let (agent, definition) =
        policy.agent(AgentId(draft.subject_id)).zip(draft.content.0.agent()).ok_or(Error::NotFound)?;
    Ok(agent.publishing(definition.clone()))
}

pub async fn start(cx: &OpContext, NewChat { partner, endpoint, model, mut message }: NewChat) -> Result<RunId> {
    let tried = match partner {
        Partner::Draft(id) => Some((id, agent_of_draft(cx, id).await?)),
        Partner::Published(_) => None,
    };
    let mut tx = cx.begin(Standing::Member).await?;
    let policy = tx.policy().await?;
    let person = policy.people.get(cx.user()).ok_or(Error::NotFound)?;
    let agent = match partner {
        Partner::Published(id) => policy.agent(id).filter(|_| policy.is_usable_by(id, person)),
        Partner::Draft(_) => tried.as_ref().map(|(_, agent)| agent),
    };
    let agent = agent.ok_or_else(|| Error::invalid("agent", msg!("Choose an agent that you can use.")))?;
    let model = model.or(policy.runner.choice_of(agent));
    check(&tx, &policy, model, &mut message).await?;
    if !policy.runner.for_chat().any(|offered: &Model| Some(offered.id) == model) {
        return Err(Error::invalid("model", msg!("The agent's own model is not offered in the chat. Choose another.")));
    }
    let draft = tried.as_ref().map(|(id, _)| *id);
    // A role that requires an agent vouches for what was published, not for a draft.
    let pin = draft.is_none().then_some(agent.id);
    let new = NewRun {
        user: cx.user(),
        agent,
        kind: RunKind::Chat,
        parent: None,
        trigger: None,
        firing: None,
        source: SOURCE,
        terms: Terms { resource: endpoint.into(), pin, mandate: Mandate::ReadOnly, grant: None, model, draft },
        budget: CHAT_BUDGET,
        task: message,
        delivery: None,
    };
    let id = add(&cx.service, &mut tx, new).await?;
    tx.commit().await?;
    cx.service.wake_runner();
    Ok(id)
}

/// Only the person whose chat it is can go on with it.
pub async fn say(cx: &OpContext, id: RunId, mut message: String) -> Result<()> {
    let tx = cx.begin(Standing::Member).await?;
    let own = run::Entity::find_by_id(id).filter(Column::TenantId.eq(tx.tenant.id)).filter(own_chats(cx.user()));
    let row = own.one(&tx.db).await?.ok_or(Error::NotFound)?;
    if let Some(draft) = row.terms.0.draft {
        drafts::find(cx, &tx.db, draft).await?;
    }
    let trees = Trees::lock(&tx.db, [id].into(), tx.now).await?;
    let node = trees.get(id).ok_or(Error::NotFound)?;
    if node.is_active() {
        return Err(Error::invalid("message", msg!("The agent is still answering. Wait for it, or stop it.")));
    }
    let is_used_up = matches!(node.stop, Some(Key(Stop::Steps | Stop::Budget | Stop::Context | Stop::Time)));
    if is_used_up || node.logged >= LOGGED_LIMIT {
        return Err(Error::invalid("message", msg!("This chat has reached its limit. Start a new one.")));
    }
    check(&tx, &*tx.policy().await?, row.terms.0.model, &mut message).await?;
    let asked = Step::Asked { text: message, delivery: None };
    insert(&tx.db, super::row_of(&cx.service, (id, node.logged, tx.now), &asked)?).await?;
    let queued = run::ActiveModel {
        id: Set(id),
        state: Set(Key(RunState::Queued)),
        stop: Set(None),
        detail: Set(String::new()),
        due_at: Set(Some(tx.now)),
        ended_at: Set(None),
        lease: Set(node.lease + 1),
        logged: Set(node.logged + 1),
        ..Default::default()
    };
    queued.update(&tx.db).await?;
    // It changes nothing of the tenant's, and the calls that it leads to are recorded.
    tx.db.commit().await?;
    cx.service.wake_runner();
    Ok(())
}

fn own_chats(user: plure_domain::UserId) -> Condition {
    Condition::all()
        .add(Column::UserId.eq(user))
        .add(Column::Kind.eq(Key(RunKind::Chat)))
        .add(Column::ParentId.is_null())
}

async fn check(tx: &Transaction, policy: &Policy, model: Option<ModelId>, message: &mut String) -> Result<()> {
    let mut problems = Problems::default();
    // A character for each token leaves room for the tools, and a message that does not fit would end the chat.
    let room = model
        .and_then(|id| policy.runner.model(id))
        .map(|it| it.definition.context_tokens - it.definition.reply_tokens);
    problems.check_prose("message", message, room.map_or(TASK_LIMIT, |room| TASK_LIMIT.min(room as usize)));
    if !policy.runner.is_on {
        problems.add("", Stop::RunnerOff.label());
    }
    problems.or_ok()?;
    if run::Entity::find().filter(own_chats(tx.user()?)).filter(is_under_way()).count(&tx.db).await? >= CHATS_LIMIT {
        return Err(Error::TooMany(msg!(
            "{limit} of your chats are answering, which is the limit.",
            limit = CHATS_LIMIT
        )));
    }
    Ok(())
}
