//! What a client may read in order to propose: the catalog, definitions, and its user's proposals.

use std::sync::Arc;

use plure_domain::{
    AgentId, DraftId, Problems,
    access::{Access, Permissions, role_excess},
    agent::{Agent, Definition},
    area::{Area, AreaKind, Endpoint},
    draft::{Content, DraftState, Subject},
    fit::{Fit, Stage},
    msg,
    people::Standing,
    policy::Policy,
    role::Role,
    skill::{Skill, SkillDefinition},
    text::Search,
    tools::{Listing, Tool, ToolGroup},
};

use super::{AgentFields, find, own, sight::Sight};
use crate::{
    calls::CallContext,
    drafts::{Note, checks, own_open, review},
    store::{draft, prelude::*},
    versions,
};

/// Closed proposals beyond these are on the Admin Center's pages.
const CLOSED_LISTED: u64 = 20;

/// What is allowed, with the catalog that numbers it.
pub struct Ceiling {
    pub catalog: Arc<plure_domain::access::Catalog>,
    pub allowed: Permissions,
}

pub struct Proposal {
    pub id: DraftId,
    pub subject: Subject,
    pub name: String,
    pub state: DraftState,
    pub base_version: i32,
    /// What would stop its publication today.
    pub obstacles: Problems,
    /// For an agent that could be published: the most that anyone could do through it.
    pub ceiling: Option<Ceiling>,
    pub notes: Vec<Note>,
}

async fn describe(cx: &OpContext, policy: &Policy, draft: draft::Model) -> Result<Proposal> {
    let (subject, state) = (draft.subject(), draft.state.0);
    let obstacles = match state.is_open() {
        true => checks::obstacles(cx.read(Standing::Member)?, policy, &draft, Stage::Publishing).await?,
        false => Problems::default(),
    };
    let is_shown = state.is_open() && !super::is_hidden(policy, cx.user(), subject);
    let ceiling = draft.content.0.agent().filter(|_| is_shown).and_then(|definition| {
        let proposed = Agent::unpublished(AgentId(subject.id()), definition.clone());
        let mut chain = policy.chain(definition.parent)?;
        chain.push(&proposed);
        Some(Ceiling { catalog: policy.catalog.clone(), allowed: Access::ceiling(policy, &chain).allowed().clone() })
    });
    let (notes, draft::Model { id, name, base_version, .. }) = (review::notes(cx, draft.id).await?, draft);
    Ok(Proposal { id, subject, name, state, base_version, obstacles, ceiling, notes })
}

/// As it stands after a change, which the call's own policy has not seen.
pub(super) async fn one(call: &CallContext, id: DraftId) -> Result<Proposal> {
    let (draft, cx) = (find(call, id).await?, call.op().refreshed().await?);
    describe(&cx, &*cx.unchecked_policy().await?, draft).await
}

/// The open ones, then the latest that are closed.
pub async fn list(call: &CallContext) -> Result<Vec<Proposal>> {
    use draft::Column::{Id, State, UpdatedAt};
    call.decide("plure_list_proposals")?;
    let (db, open) = (call.op().read(Standing::Member)?, DraftState::OPEN.map(Key));
    let latest = own(call).order_by_desc(UpdatedAt).order_by_desc(Id);
    let mut drafts = latest.clone().filter(State.is_in(open)).all(db).await?;
    drafts.extend(latest.filter(State.is_not_in(open)).limit(CLOSED_LISTED).all(db).await?);
    // Read after the drafts, so that it has each one's agent or skill.
    let (cx, mut proposals) = (call.op().refreshed().await?, Vec::new());
    let policy = cx.unchecked_policy().await?;
    for draft in drafts {
        proposals.push(describe(&cx, &policy, draft).await?);
    }
    Ok(proposals)
}

/// What a proposal may name. Under a parent, only what the parent allows.
pub struct Catalog<'a> {
    pub agents: Vec<&'a Agent>,
    /// Those that give no more than the user's own.
    pub roles: Vec<&'a Role>,
    pub sections: Vec<&'static Area>,
    pub skills: Vec<&'a Skill>,
    pub tools: Vec<&'a Tool>,
    pub may_send_email: bool,
}

/// `search` narrows the agents, roles, skills and other servers' tools, of which a tenant may have hundreds.
pub async fn catalog<'a>(call: &'a CallContext, parent: Option<&str>, search: &Search) -> Result<Catalog<'a>> {
    call.decide("plure_get_authoring_catalog")?;
    let (policy, sight) = (call.policy(), sight(call).await?);
    let parent = parent.map(|name| sight.parent(name)).transpose()?.flatten();
    let new = Agent::unpublished(AgentId::generate(), Definition { parent, ..Default::default() });
    let fit = Fit::new(policy, &new);
    let chain: Vec<_> = policy.chain(parent).unwrap_or_default().iter().map(|agent| agent.id).collect();
    let is_assignable =
        |role: &&Role| role_excess(policy, role, sight.person, &chain).is_none() && fit.role(role).is_none();
    let fits = |skill: &&Skill| fit.skill(skill.endpoint, &skill.id.to_string()).is_none();
    let is_listable = |tool: &&Tool| tool.listing == Listing::Listed && fit.tool(&tool.name).is_none();
    let is_sought = |tool: &&Tool| tool.group != ToolGroup::Servers || search.matches(&[&tool.name]);
    Ok(Catalog {
        agents: policy.agents_matching(search).filter(|agent| sight.sees(agent)).collect(),
        roles: policy.roles().iter().filter(|role| search.matches(&[role.name()])).filter(is_assignable).collect(),
        sections: Area::of_kind(AreaKind::Section)
            .filter(|area| fit.skill(Endpoint::Bc, &area.key).is_none())
            .collect(),
        skills: sight
            .skills()
            .filter(|skill| search.matches(&[&skill.name, &skill.description]))
            .filter(fits)
            .collect(),
        tools: policy.catalog.tools().filter(is_listable).filter(is_sought).collect(),
        may_send_email: fit.tool(plure_domain::tools::SEND_EMAIL).is_none(),
    })
}

async fn sight(call: &CallContext) -> Result<Sight<'_>> {
    Sight::of(call.op(), call.op().read(Standing::Member)?, call.policy()).await
}

async fn own_proposal(call: &CallContext, subject: Subject) -> Result<Option<draft::Model>> {
    let cx = call.op();
    let draft = own_open(cx.read(Standing::Member)?, cx.tenant().id, cx.user(), subject).await?;
    Ok(draft.filter(|draft| draft.client.is_some()))
}

pub struct AgentDefinition<'a> {
    pub agent: &'a Agent,
    /// For a system agent, Plur-e's with the tenant's overlay.
    pub published: Option<AgentFields>,
    /// The most that anyone can do through the published version.
    pub ceiling: Option<&'a Permissions>,
    pub proposed: Option<(DraftId, AgentFields)>,
    pub sub_agents: Vec<&'a Agent>,
    /// The roles and skills that either definition lists, by id.
    pub names: Vec<(String, &'a str)>,
}

pub async fn agent_definition<'a>(call: &'a CallContext, name: &str) -> Result<AgentDefinition<'a>> {
    call.decide("plure_get_agent_definition")?;
    let (policy, sight) = (call.policy(), sight(call).await?);
    let agent = sight.agent("agent", name)?;
    let published = agent.is_published().then(|| agent.copy_named(agent.name()));
    let draft = own_proposal(call, Subject::Agent(agent.id)).await?;
    let proposed = draft.as_ref().and_then(|draft| Some((draft.id, draft.content.0.agent()?)));

    let limits: Vec<_> = published.iter().chain(proposed.map(|(_, it)| it)).map(|each| &each.limits).collect();
    let roles = policy.roles().iter().filter(|role| limits.iter().any(|limits| limits.roles.lists(&role.id)));
    let skills = policy.skills().iter().map(|skill| (skill.id.to_string(), skill));
    let skills = skills.filter(|(id, skill)| limits.iter().any(|limits| limits.skills.on(skill.endpoint).lists(id)));
    let names = roles.map(|role| (role.id.to_string(), role.name()));
    Ok(AgentDefinition {
        agent,
        names: names.chain(skills.map(|(id, skill)| (id, skill.name.as_str()))).collect(),
        published: published.as_ref().map(|definition| AgentFields::of(policy, definition)),
        ceiling: policy.reach(agent.id).filter(|_| agent.is_published()).map(|reach| &reach.ceiling),
        proposed: proposed.map(|(id, definition)| (id, AgentFields::of(policy, definition))),
        sub_agents: policy.children(Some(agent.id)).filter(|child| sight.sees(child)).collect(),
    })
}

pub struct SkillText<'a> {
    pub skill: &'a Skill,
    pub published: Option<SkillDefinition>,
    pub proposed: Option<(DraftId, SkillDefinition)>,
}

pub async fn skill_definition<'a>(call: &'a CallContext, name: &str) -> Result<SkillText<'a>> {
    call.decide("plure_get_skill_definition")?;
    let unknown = || Error::invalid("skill", msg!("There is no skill “{name}”.", name = name));
    let (cx, skill) = (call.op(), sight(call).await?.skill(name).ok_or_else(unknown)?);
    let subject = Subject::Skill(skill.id);
    let published = versions::load(cx.read(Standing::Member)?, cx.tenant().id, call.policy(), subject, skill.version);
    let published = published.await?.as_ref().and_then(Content::skill).cloned();
    let proposed = own_proposal(call, subject).await?;
    let proposed = proposed.and_then(|draft| Some((draft.id, draft.content.0.skill()?.clone())));
    Ok(SkillText { skill, published, proposed })
}
