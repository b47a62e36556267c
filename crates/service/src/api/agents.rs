//! Reading agents, for a key or for an AI client.

use std::{collections::HashMap, sync::Arc};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use plure_domain::{
    AgentId, Keyed, UserId, agent,
    policy::Policy,
    text::{Search, fold, name_key},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::{
    Agent, Failure, KeyContext, Outcome, SystemAgent,
    view::{AccessMode, History, KnowledgeEntry},
};
use crate::{calls::CallContext, knowledge, store::prelude::*};

const DEFAULT_LIMIT: usize = 50;
const LIMIT: usize = 200;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Query {
    /// How many to return: 50 unless given, and at most 200.
    #[param(minimum = 1, maximum = 200)]
    pub limit: Option<usize>,
    /// The `next_cursor` of the page before.
    pub cursor: Option<String>,
    /// Words that the name, display name, category or description must hold.
    pub q: Option<String>,
    /// Only this category, whatever its letter case.
    pub category: Option<String>,
    /// Only the direct sub-agents of this one.
    pub parent_id: Option<Uuid>,
    #[param(inline)]
    pub access_mode: Option<AccessMode>,
}

#[derive(Debug, Serialize, JsonSchema, ToSchema)]
pub struct AgentList {
    /// In alphabetical order.
    pub items: Vec<Agent>,
    pub next_cursor: Option<String>,
    pub has_more: bool,
}

#[derive(Debug, Serialize, JsonSchema, ToSchema)]
pub struct SystemAgentList {
    pub items: Vec<SystemAgent>,
}

/// One person's sight of a tenant's published agents.
pub struct Reader {
    cx: OpContext,
    pub(super) policy: Arc<Policy>,
    with_text: bool,
}

/// A place in the alphabetical order, which stays the same whatever is added or deleted round it.
type Place = (String, AgentId);

fn write_cursor((name, id): &Place) -> String {
    URL_SAFE_NO_PAD.encode([id.0.as_bytes().as_slice(), name.as_bytes()].concat())
}

fn read_cursor(cursor: &str) -> Option<Place> {
    let bytes = URL_SAFE_NO_PAD.decode(cursor).ok()?;
    let (id, name) = bytes.split_first_chunk()?;
    Some((String::from_utf8(name.to_vec()).ok()?, AgentId(Uuid::from_bytes(*id))))
}

impl Reader {
    pub async fn of_key(key: &KeyContext) -> Result<Self> {
        let policy = key.cx.unchecked_policy().await?;
        Ok(Self { with_text: key.reads_text(&policy), cx: key.cx.clone(), policy })
    }

    /// Sees what has changed since the request began.
    pub(super) async fn afresh(key: &KeyContext) -> Result<Self> {
        let cx = key.cx.refreshed().await?;
        let policy = cx.unchecked_policy().await?;
        Ok(Self { with_text: key.reads_text(&policy), cx, policy })
    }

    /// Whoever may call one of the API's tools has Read on `AI agents`, which shows definitions whole.
    pub async fn of_call(call: &CallContext, tool: &str) -> Result<Self> {
        call.decide(tool)?;
        Ok(Self { cx: call.op().clone(), policy: call.op().unchecked_policy().await?, with_text: true })
    }

    pub async fn list(&self, query: Query) -> Outcome<AgentList> {
        let limit = query.limit.unwrap_or(DEFAULT_LIMIT);
        if !(1..=LIMIT).contains(&limit) {
            return Err(Failure::invalid("limit", format!("This must be from 1 to {LIMIT}.")));
        }
        let not_ours = || Failure::invalid("cursor", "This is not the next_cursor of an earlier page.");
        let after = query.cursor.as_deref().map(|cursor| read_cursor(cursor).ok_or_else(not_ours)).transpose()?;
        let (search, category) =
            (Search::new(query.q.as_deref().unwrap_or("")), query.category.as_deref().map(name_key));
        let fits = |agent: &agent::Agent| {
            category.as_ref().is_none_or(|wanted| name_key(&agent.appearance().category) == *wanted)
                && query.parent_id.is_none_or(|id| agent.parent() == Some(AgentId(id)))
                && query.access_mode.is_none_or(|mode| AccessMode::of(&agent.definition.limits.audience) == mode)
                && is_listed(&self.policy, self.cx.user(), agent)
        };
        let mut places = Vec::<Place>::new();
        for agent in self.policy.agents_matching(&search) {
            let place = (fold(agent.name()), agent.id);
            // They come in the order of their names, but those that fold alike not in that of their ids.
            if places.get(limit).is_some_and(|(beyond, _)| *beyond != place.0) {
                break;
            } else if after.as_ref().is_none_or(|after| place > *after) && fits(agent) {
                places.push(place);
            }
        }
        places.sort();
        let has_more = places.len() > limit;
        places.truncate(limit);
        let agents: Vec<_> = places.iter().filter_map(|(_, id)| self.policy.agent(*id)).collect();
        let next_cursor = places.last().filter(|_| has_more).map(write_cursor);
        Ok(AgentList { items: self.views(&agents).await?, next_cursor, has_more })
    }

    pub async fn get(&self, id: AgentId) -> Outcome<Agent> {
        Ok(self.whole(find(&self.policy, self.cx.user(), id)?).await?)
    }

    /// `agent` may be one that is only proposed.
    pub(super) async fn whole(&self, agent: &agent::Agent) -> Result<Agent> {
        let entries = &agent.definition.knowledge;
        let readable = if self.with_text { entries.as_slice() } else { &[] };
        let mut texts = knowledge::typed_texts_in(&self.cx.service.db.reader, self.cx.tenant().id, readable).await?;
        let entry = |entry: &plure_domain::knowledge::Entry| KnowledgeEntry {
            id: entry.id.0,
            title: entry.title.clone(),
            kind: entry.kind.key().to_owned(),
            content: texts.remove(&entry.id),
        };
        let knowledge_entries = Some(entries.iter().map(entry).collect());
        Ok(Agent { knowledge_entries, ..self.views(&[agent]).await?.pop().ok_or(Error::NotFound)? })
    }

    pub async fn system_agents(&self) -> Result<SystemAgentList> {
        let agents = self.policy.agents().filter(|agent| agent.system.is_some());
        let agents: Vec<_> = agents.filter(|agent| is_known(&self.policy, self.cx.user(), agent)).collect();
        let mut histories = self.histories(&agents).await?;
        let item = |agent: &&agent::Agent| {
            let (system, personalized) = (agent.system.as_ref()?, agent.is_customised());
            let editor = histories.remove(&agent.id).and_then(|history| history.editor).filter(|_| personalized);
            let (personalized_by, personalized_by_name) = editor.unzip();
            Some(SystemAgent {
                key: system.key.clone(),
                id: agent.id.0,
                name: agent.name().to_owned(),
                description: system.definition.description.clone(),
                icon: system.definition.icon.key().to_owned(),
                color: system.definition.color.key().to_owned(),
                parent_id: agent.parent().map(|id| id.0),
                sections: system.definition.limits.skills.bc.items().cloned().collect(),
                enabled: self.is_enabled(agent),
                personalized,
                personalized_by,
                personalized_by_name,
            })
        };
        Ok(SystemAgentList { items: agents.iter().filter_map(item).collect() })
    }

    fn is_enabled(&self, agent: &agent::Agent) -> bool {
        let chain = self.policy.chain(Some(agent.id));
        chain.is_some_and(|chain| chain.iter().all(|level| !level.disabled && level.staff_block.is_none()))
    }

    async fn views(&self, agents: &[&agent::Agent]) -> Result<Vec<Agent>> {
        let (mut histories, models) = (self.histories(agents).await?, &self.policy.runner);
        let view = |agent: &&agent::Agent| Agent {
            system_prompt: self.with_text.then(|| agent.definition.instructions.clone()),
            ..Agent::of(agent, self.is_enabled(agent), histories.remove(&agent.id).unwrap_or_default(), models)
        };
        Ok(agents.iter().map(view).collect())
    }

    async fn histories(&self, agents: &[&agent::Agent]) -> Result<HashMap<AgentId, History>> {
        type Stamp = (Option<UserId>, Option<Millis>);
        let db = &self.cx.service.db.reader;
        let marks: String = (0..agents.len()).map(|index| format!(", ${}", index + 2)).collect();
        let query = format!(
            "SELECT a.id, a.system_key, a.based_on, a.created_by, a.created_at, \
                f.author_id AS first_by, f.published_at AS first_at, l.author_id AS last_by, l.published_at AS last_at \
            FROM agents a \
            LEFT JOIN versions f ON f.tenant_id = a.tenant_id AND f.subject_id = a.id AND f.number = 1 \
            LEFT JOIN versions l ON l.tenant_id = a.tenant_id AND l.subject_id = a.id AND l.number = a.version \
            WHERE a.id IN (NULL{marks}) AND a.tenant_id = $1"
        );
        let values = [self.cx.tenant().id.0].into_iter().chain(agents.iter().map(|agent| agent.id.0));
        let values: Vec<_> = values.map(sea_orm::Value::from).collect();
        let mut found = Vec::<(AgentId, Option<String>, Stamp, Stamp)>::new();
        for row in
            db.query_all_raw(sea_orm::Statement::from_sql_and_values(db.get_database_backend(), query, values)).await?
        {
            let stamp = |by: &str, at: &str| Ok::<Stamp, Error>((row.try_get_by(by)?, row.try_get_by(at)?));
            // An overlay begins with its first version; its row is as old as the tenant.
            let created = match row.try_get_by::<Option<String>, _>("system_key")? {
                Some(_) => stamp("first_by", "first_at")?,
                None => stamp("created_by", "created_at")?,
            };
            found.push((row.try_get_by("id")?, row.try_get_by("based_on")?, created, stamp("last_by", "last_at")?));
        }
        let people: Vec<_> =
            found.iter().flat_map(|(_, _, created, updated)| [created.0, updated.0]).flatten().collect();
        let (names, now) = (self.cx.names(people).await?, self.cx.now());
        let named = |id: Option<UserId>| id.map(|id| (id.0, names.of(id)));
        let history = |(id, based_on, created, updated): (AgentId, Option<String>, Stamp, Stamp)| {
            let (created_at, updated_at) = (created.1.unwrap_or(now), updated.1.or(created.1).unwrap_or(now));
            (id, History { based_on, creator: named(created.0), editor: named(updated.0), created_at, updated_at })
        };
        Ok(found.into_iter().map(history).collect())
    }
}

pub(super) fn is_known(policy: &Policy, user: UserId, agent: &agent::Agent) -> bool {
    policy.people.get(user).is_some_and(|person| policy.is_known_to(agent.id, person))
}

/// Drafts and system agents are not, but overlays are.
fn is_listed(policy: &Policy, user: UserId, agent: &agent::Agent) -> bool {
    (if agent.system.is_some() { agent.is_customised() } else { agent.is_published() }) && is_known(policy, user, agent)
}

pub(super) fn find(policy: &Policy, user: UserId, id: AgentId) -> Outcome<&agent::Agent> {
    policy.agent(id).filter(|agent| is_listed(policy, user, agent)).ok_or_else(Failure::no_such_agent)
}

pub(super) fn system_agent<'a>(policy: &'a Policy, user: UserId, key: &str) -> Option<&'a agent::Agent> {
    let mut agents = policy.agents().filter(|agent| agent.system.as_ref().is_some_and(|system| system.key == key));
    agents.find(|agent| is_known(policy, user, agent))
}
