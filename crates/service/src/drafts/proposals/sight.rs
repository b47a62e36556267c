//! Which agents and skills exist for someone who proposes.

use std::{collections::BTreeSet, sync::Arc};

use plure_domain::{
    AgentId, Keyed, UserId,
    agent::{Agent, RESERVED_NAME},
    area::Endpoint,
    draft::{Content, Subject},
    layer::Audience,
    msg,
    people::{People, Person},
    policy::Policy,
    skill::Skill,
    text::name_key,
};
use uuid::Uuid;

use crate::{
    drafts::open,
    store::{draft, prelude::*},
};

/// What is published and meant for them, and what they themselves have in an open draft.
pub struct Sight<'a> {
    pub policy: &'a Policy,
    pub person: &'a Person,
    drafted: Vec<Uuid>,
}

impl<'a> Sight<'a> {
    pub async fn of(cx: &OpContext, db: &impl ConnectionTrait, policy: &'a Policy) -> Result<Self> {
        let own = open(cx.tenant().id).filter(draft::Column::AuthorId.eq(cx.user()));
        let drafted = own.select_only().column(draft::Column::SubjectId).into_tuple().all(db).await?;
        Ok(Self { policy, person: policy.people.get(cx.user()).ok_or(Error::NotFound)?, drafted })
    }

    pub fn sees(&self, agent: &Agent) -> bool {
        (agent.is_published() || self.drafted.contains(&agent.id.0)) && self.policy.is_known_to(agent.id, self.person)
    }

    pub fn skills(&self) -> impl Iterator<Item = &'a Skill> {
        self.policy.skills().iter().filter(|skill| skill.version > 0 || self.drafted.contains(&skill.id.0))
    }

    /// By name or id. A refusal concerns `field`.
    pub fn agent(&self, field: &str, name: &str) -> Result<&'a Agent> {
        let agent = self.policy.agent_named(name).or_else(|| self.policy.agent(name.parse().ok()?));
        let unknown = || Error::invalid(field, msg!("There is no agent “{name}”.", name = name));
        agent.filter(|agent| self.sees(agent)).ok_or_else(unknown)
    }

    /// `none` is the root.
    pub fn parent(&self, name: &str) -> Result<Option<AgentId>> {
        (name_key(name) != RESERVED_NAME).then(|| self.agent("parent", name).map(|parent| parent.id)).transpose()
    }

    /// By name or id.
    pub fn skill(&self, name: &str) -> Option<&'a Skill> {
        let (key, id) = (name_key(name), name.parse().ok());
        self.skills().find(|skill| skill.name == key || Some(skill.id) == id)
    }
}

/// Whether the agent of someone's draft has since been taken out of their sight.
pub fn is_hidden(policy: &Policy, user: UserId, subject: Subject) -> bool {
    let Subject::Agent(id) = subject else { return false };
    !policy.people.get(user).is_some_and(|person| policy.is_known_to(id, person))
}

/// Only the agents, roles, skills and people that `contents` name, less the agents that do not exist for `user`.
pub fn excerpt<'a>(policy: &Policy, user: UserId, contents: impl Iterator<Item = &'a Content>) -> Policy {
    let definitions: Vec<_> = contents.filter_map(Content::agent).collect();
    let kept = definitions.iter().flat_map(|definition| &definition.kept).map(|kept| &kept.limits);
    let limits: Vec<_> = definitions.iter().map(|definition| &definition.limits).chain(kept).collect();

    let parents: BTreeSet<AgentId> = definitions.iter().filter_map(|definition| definition.parent).collect();
    let parents = parents.into_iter().filter(|id| !is_hidden(policy, user, Subject::Agent(*id)));
    let roles = policy.roles().iter().filter(|role| limits.iter().any(|limits| limits.name_role(role.id)));
    let skills = policy.skills().iter().filter(|skill| {
        let id = skill.id.to_string();
        limits.iter().any(|limits| Endpoint::ALL.iter().any(|&endpoint| limits.skills.on(endpoint).lists(&id)))
    });
    let people = limits.iter().filter_map(|limits| match &limits.audience {
        Audience::People(ids) => Some(ids),
        _ => None,
    });
    let people: BTreeSet<_> = people.flatten().collect();
    let mut excerpt = Policy::new(
        parents.filter_map(|id| policy.agent(id)).cloned().collect(),
        roles.cloned().collect(),
        skills.cloned().collect(),
        policy.connections.clone(),
        Arc::new(People::new(people.into_iter().filter_map(|id| policy.people.get(*id)).cloned().collect())),
    );
    excerpt.runner = policy.runner.clone();
    excerpt
}
