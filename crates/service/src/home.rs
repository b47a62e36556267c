//! What someone should know on entering a tenant, as far as their standing lets them see it.

use plure_domain::{
    Keyed,
    audit::{Action, Outcome},
    draft::DraftState,
    people::Standing,
    policy::Policy,
};

use crate::{
    Paged, Paging,
    audit::{self, Cursor, Log},
    drafts::{self, Summary},
    memory, settings,
    store::prelude::*,
    writes,
};

const DRAFTS_SHOWN: usize = 5;
const CHANGES_SHOWN: usize = 8;
/// The groups of actions that AI clients take all day. They would crowd out everything else.
const TRAFFIC: [&str; 2] = ["call", "write"];
/// Those that are news only to the person who took them.
const ROUTINE: [&str; 5] = ["draft", "memory", "audit", "client", "email"];
/// Changes to what reviewers may read.
const FOR_REVIEWERS: [Action; 9] = {
    use Action::*;
    [
        Published,
        AgentDisabled,
        AgentEnabled,
        AgentDeleted,
        AgentRestored,
        SkillDeleted,
        RoleCreated,
        RoleChanged,
        RoleDeleted,
    ]
};

/// What a new tenant has to do before an AI client can work in it, in order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    ConnectSystem,
    CreateRole,
    InvitePeople,
    AssignRoles,
    PublishAgent,
}

pub struct Overview {
    /// Others' proposals on which the caller could decide.
    pub to_review: Paged<Summary>,
    /// How many wait for the caller's approval.
    pub writes: u64,
    pub sent_back: Paged<Summary>,
    /// Who asks the caller to agree that the two-person rule be turned off.
    pub off_asked_by: Option<String>,
    /// The caller's other drafts, latest first, whatever became of them.
    pub own_drafts: Paged<Summary>,
    /// Without their details. A member gets only what they did themselves.
    pub changes: Vec<audit::Row>,
    /// Each with whether it is done. Empty once all are, and for anyone but an administrator.
    pub steps: Vec<(Step, bool)>,
    /// The names of the caller's roles.
    pub roles: Vec<String>,
    pub memory: memory::Usage,
}

pub async fn overview(cx: &OpContext) -> Result<Overview> {
    let policy = cx.unchecked_policy().await?;
    let own = |states| {
        let filter = drafts::Filter { states, author: Some(cx.user()), ..Default::default() };
        drafts::list(cx, filter, Paging::first(DRAFTS_SHOWN))
    };
    let other_states = DraftState::ALL.iter().copied().filter(|state| *state != DraftState::ChangesRequested);
    let asked_by =
        if cx.is(Standing::Reviewer) && cx.tenant().two_person { settings::get(cx).await?.off_asked_by } else { None };
    let roles = policy.people.get(cx.user()).into_iter().flat_map(|person| &person.roles);

    Ok(Overview {
        to_review: drafts::to_review(cx, Paging::first(DRAFTS_SHOWN)).await?,
        writes: writes::waiting(cx).await?,
        sent_back: own(vec![DraftState::ChangesRequested]).await?,
        off_asked_by: asked_by.filter(|(id, _)| *id != cx.user()).map(|(_, name)| name),
        own_drafts: own(other_states.collect()).await?,
        changes: changes(cx).await?,
        steps: if cx.is(Standing::Administrator) { steps(&policy) } else { Vec::new() },
        roles: roles.filter_map(|id| policy.role(*id)).map(|role| role.name().to_owned()).collect(),
        memory: memory::usage(cx).await?,
    })
}

async fn changes(cx: &OpContext) -> Result<Vec<audit::Row>> {
    let deeds = Action::ALL.iter().copied().filter(|action| !TRAFFIC.contains(&action.group()));
    let is_news = |action: &Action| *action == Action::Published || !ROUTINE.contains(&action.group());
    let mut filter = audit::Filter { outcome: Some(Outcome::Done), ..Default::default() };
    match cx.standing() {
        Standing::Administrator => filter.actions = deeds.filter(is_news).collect(),
        Standing::Reviewer => filter.actions = FOR_REVIEWERS.to_vec(),
        Standing::Member => {
            filter.person = Some(cx.user());
            filter.actions = deeds.collect();
        }
    }
    let page = Log::unchecked(cx).page(&filter, Cursor::Latest, CHANGES_SHOWN).await?;
    Ok(page.rows.into_iter().map(audit::Row::without_details).collect())
}

fn steps(policy: &Policy) -> Vec<(Step, bool)> {
    let people = policy.people.all();
    let steps = vec![
        (Step::ConnectSystem, !policy.connections.is_empty()),
        (Step::CreateRole, !policy.roles().is_empty()),
        (Step::InvitePeople, people.len() > 1),
        (Step::AssignRoles, people.iter().any(|person| !person.roles.is_empty())),
        (Step::PublishAgent, policy.agents().any(|agent| agent.version > 0)),
    ];
    if steps.iter().all(|(_, done)| *done) { Vec::new() } else { steps }
}
