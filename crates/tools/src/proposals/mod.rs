//! Proposing agents and skills. Whatever a client writes is a draft, and no tool here publishes.

mod reading;

use std::sync::Arc;

use plure_domain::{
    DraftId, Problem, Problems,
    draft::{DraftState, SubjectKind},
};
use plure_service::{
    Error, OneOf,
    calls::CallContext,
    drafts::proposals::{self, AgentFields, SkillFields},
};
use reading::Allows;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Effect, NoArguments, Outside, Refusal, Reply, Tool, Toolbox};

pub fn register(toolbox: &mut Toolbox, outside: &Outside) {
    reading::register(toolbox);
    let pages = Pages(outside.public_url.as_str().into());

    let description = "Saves a draft of a new AI agent, or with `parent` of a sub-agent. It has no effect until the \
        user confirms, `plure_submit_proposal` submits it, and a reviewer publishes it. First read the skill \
        `agent-authoring` with `plure_read_skill`, and take ids and names from `plure_get_authoring_catalog`.";
    let handler = pages.showing(|call, NewAgent(fields)| async move {
        proposals::propose_agent(&call, fields).await.map_err(|error| refusal(error, ""))
    });
    toolbox.add(Tool::new("plure_propose_agent", "Propose an agent", Effect::Adds, description, handler));

    let description = "Saves a draft of a change to an AI agent, or revises the user's open proposal for it, new or \
        not. The published version works as before until a reviewer publishes the draft. System agents cannot be \
        changed. Read `plure_get_agent_definition` first, and the skill `agent-authoring` for how layers work.";
    let handler = pages.showing(|call, AgentChange { agent, updates }| async move {
        proposals::propose_agent_change(&call, &agent, updates).await.map_err(|error| refusal(error, "updates."))
    });
    let title = "Propose a change to an agent";
    toolbox.add(Tool::new("plure_propose_agent_change", title, Effect::Overwrites, description, handler));

    let description = "Saves a draft of a new skill, of a change to the skill with that name, or revises the user's \
        open proposal for it. A skill is Markdown guidance and gives no access. It has no effect until it is \
        submitted and a reviewer publishes it. The skill `agent-authoring` says how to write one.";
    let handler = pages.showing(|call, fields: SkillFields| async move {
        proposals::propose_skill(&call, fields).await.map_err(|error| refusal(error, ""))
    });
    toolbox.add(Tool::new("plure_propose_skill", "Propose a skill", Effect::Overwrites, description, handler));

    let description = "Lists the user's open proposals and their latest closed ones, each with its state, reviewers' \
        comments, and what to do next.";
    let handler = {
        let pages = pages.clone();
        move |call, _: NoArguments| list(pages.clone(), call)
    };
    toolbox.add(Tool::new("plure_list_proposals", "List proposals", Effect::Reads, description, handler));

    let description = "Submits a draft for review, which freezes it and notifies the reviewers. Call it only after \
        the user has seen what the draft says and has confirmed. It does not publish.";
    let handler = pages.showing(|call, Which { proposal_id }| async move {
        proposals::submit(&call, proposal_id).await.map_err(about_proposal)
    });
    toolbox.add(Tool::new("plure_submit_proposal", "Submit a proposal", Effect::Adds, description, handler));

    let description = "Withdraws one of the user's open proposals, submitted or not. Nothing published changes.";
    let handler = pages.showing(|call, Which { proposal_id }| async move {
        proposals::discard(&call, proposal_id).await.map_err(about_proposal)
    });
    toolbox.add(Tool::new("plure_discard_proposal", "Discard a proposal", Effect::Overwrites, description, handler));
}

#[derive(Deserialize, JsonSchema)]
#[schemars(extend("required" = ["name"]))]
struct NewAgent(AgentFields);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct AgentChange {
    /// The agent's present name.
    agent: String,
    updates: AgentFields,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Which {
    /// As a proposing tool or `plure_list_proposals` gave it.
    #[schemars(with = "String")]
    proposal_id: DraftId,
}

#[derive(Serialize, JsonSchema)]
struct Proposal {
    proposal_id: String,
    kind: OneOf<SubjectKind>,
    name: String,
    state: OneOf<DraftState>,
    /// The version that it changes; 0 for something new.
    base_version: i32,
    /// The most that anyone could do through the agent. Each user's own roles narrow it further.
    #[serde(skip_serializing_if = "Option::is_none")]
    allows: Option<Allows>,
    /// What would stop its publication today.
    obstacles: Vec<String>,
    /// Comments and decisions, oldest first.
    comments: Vec<Comment>,
    /// Its page in the Admin Center, for the user.
    url: String,
    next_step: &'static str,
}

#[derive(Serialize, JsonSchema)]
struct Comment {
    author: String,
    /// The state to which this moved the proposal; null for a plain comment.
    state: Option<OneOf<DraftState>>,
    text: String,
}

#[derive(Serialize, JsonSchema)]
struct Proposals {
    proposals: Vec<Proposal>,
}

/// The server's public address.
#[derive(Clone)]
struct Pages(Arc<str>);

impl Pages {
    fn show(&self, call: &CallContext, proposal: proposals::Proposal) -> Proposal {
        let proposals::Proposal { id, subject, name, state, base_version, obstacles, ceiling, notes } = proposal;
        let said = notes.into_iter().filter(|note| !note.text.is_empty());
        let said = said.map(|note| Comment { author: note.author, state: note.state.map(OneOf), text: note.text });
        Proposal {
            proposal_id: id.to_string(),
            kind: OneOf(subject.kind()),
            name,
            state: OneOf(state),
            base_version,
            allows: ceiling.map(|ceiling| Allows::of(ceiling.catalog.list(&ceiling.allowed))),
            obstacles: obstacles.0.iter().map(|problem| problem.message.to_string()).collect(),
            comments: said.collect(),
            url: format!("{}/t/{}/studio/{id}", self.0, call.op().tenant().slug),
            next_step: next_step(state),
        }
    }

    /// The handler of a tool that answers with the proposal on which `operation` worked.
    fn showing<A, F: Future<Output = Reply<proposals::Proposal>> + Send + 'static>(
        &self,
        operation: fn(CallContext, A) -> F,
    ) -> impl Fn(CallContext, A) -> futures_util::future::BoxFuture<'static, Reply<Proposal>> + use<A, F> {
        let pages = self.clone();
        move |call, arguments| {
            let (pages, working) = (pages.clone(), operation(call.clone(), arguments));
            Box::pin(async move { Ok(pages.show(&call, working.await?)) })
        }
    }
}

async fn list(pages: Pages, call: CallContext) -> Reply<Proposals> {
    let found = proposals::list(&call).await?;
    Ok(Proposals { proposals: found.into_iter().map(|proposal| pages.show(&call, proposal)).collect() })
}

fn next_step(state: DraftState) -> &'static str {
    match state {
        DraftState::Draft => "Tell the user what it says and allows. Once they confirm, call `plure_submit_proposal`.",
        DraftState::InReview => {
            "Wait: a reviewer decides in the Admin Center. `plure_list_proposals` shows the outcome."
        }
        DraftState::ChangesRequested => "Revise it as the comments ask, confirm with the user, and submit it again.",
        DraftState::Rejected => "Tell the user the reason.",
        DraftState::Withdrawn => "None: it was withdrawn.",
        DraftState::Published => "None: it is published, and can be used.",
    }
}

/// Names each problem's argument, which is under `prefix` if it is a field of the definition.
fn refusal(error: Error, prefix: &str) -> Refusal {
    let Error::Invalid(Problems(mut problems)) = error else { return error.into() };
    for Problem { field, .. } in problems.iter_mut().filter(|problem| !["", "agent"].contains(&&*problem.field)) {
        *field = format!("{prefix}{}", field.replace("skills_", "skills."));
    }
    Refusal::from(Problems(problems)).then(
        "Nothing was saved. `plure_get_authoring_catalog` shows what can be used, and the skill `agent-authoring` \
        says what to do about each refusal.",
    )
}

/// Here the fields at fault are the draft's, not the call's arguments.
fn about_proposal(error: Error) -> Refusal {
    let Error::Invalid(problems) = error else { return error.into() };
    Refusal::new(problems.to_string())
        .then("Nothing was changed. `plure_list_proposals` shows each proposal, and the proposing tools revise one.")
}
