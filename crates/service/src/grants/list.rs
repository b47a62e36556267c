//! Connected clients, and the agents that a new one could start with.

use std::collections::BTreeSet;

use plure_domain::{AgentId, GrantId, TenantId, UserId, grant::Resource, people::Standing, text::Search};

use super::live_in;
use crate::{
    Paged, Paging, StaffContext,
    platform::agents as platform_agents,
    store::{grant, prelude::*},
};

#[derive(Clone, Debug)]
pub struct Grant {
    pub id: GrantId,
    pub user: UserId,
    pub user_name: String,
    pub name: String,
    pub resource: Resource,
    pub starts_with: StartsWith,
    pub pinned: bool,
    pub created_at: Millis,
    /// Only a personal token has a fixed end.
    pub token_expires_at: Option<Millis>,
    pub first_used_at: Option<Millis>,
    pub last_used_at: Option<Millis>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StartsWith {
    NoAgent,
    Agent(AgentId, String),
    DeletedAgent,
    /// Which one, and with which agent, is not this tenant's to know.
    AnotherTenant,
}

#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// For the client's name, or its person's.
    pub search: String,
    pub resource: Option<Resource>,
    /// Always so for anyone but an administrator.
    pub only_own: bool,
}

fn shown(row: grant::Model, here: TenantId, user_name: String, name_of: impl Fn(AgentId) -> Option<String>) -> Grant {
    let starts_with = match row.agent_id {
        _ if row.tenant_id != here => StartsWith::AnotherTenant,
        None => StartsWith::NoAgent,
        Some(id) => name_of(id).map_or(StartsWith::DeletedAgent, |name| StartsWith::Agent(id, name)),
    };
    Grant {
        id: row.id,
        user: row.user_id,
        user_name,
        name: row.client_name,
        resource: row.resource.0,
        starts_with,
        pinned: row.pinned,
        created_at: row.created_at,
        token_expires_at: row.client_id.is_none().then_some(row.expires_at),
        first_used_at: row.first_used_at,
        last_used_at: row.last_used_at,
    }
}

async fn latest(db: &impl ConnectionTrait, which: Condition, paging: Paging) -> Result<Paged<grant::Model>> {
    let (query, page) = paging.narrow(db, grant::Entity::find().filter(which)).await?;
    Ok(page.holding(query.order_by_desc(grant::Column::Id).all(db).await?))
}

/// The latest first.
pub async fn list(cx: &OpContext, filter: &Filter, paging: Paging) -> Result<Paged<Grant>> {
    let (db, policy, here) = (cx.read(Standing::Member)?, cx.unchecked_policy().await?, cx.tenant().id);
    let own = (filter.only_own || !cx.is(Standing::Administrator)).then(|| grant::Column::UserId.eq(cx.user()));
    let resource = filter.resource.map(|resource| grant::Column::Resource.eq(Key(resource)));
    let mut which = live_in(here, cx.now()).add_option(own).add_option(resource);

    let search = Search::new(&filter.search);
    if !search.is_empty() {
        // Only those who have a grant are looked at: a common letter matches thousands of people.
        let pairs = grant::Entity::find().filter(which.clone()).select_only();
        let pairs = pairs.columns([grant::Column::ClientName, grant::Column::UserId]).distinct();
        let (mut names, mut people): (BTreeSet<String>, BTreeSet<UserId>) =
            pairs.into_tuple::<(String, UserId)>().all(db).await?.into_iter().unzip();
        names.retain(|name| search.matches(&[name]));
        people.retain(|id| policy.people.get(*id).is_some_and(|person| search.matches(&[&person.name, &person.email])));
        let by_person = grant::Column::UserId.is_in(people);
        which = which.add(Condition::any().add(grant::Column::ClientName.is_in(names)).add(by_person));
    }

    let page = latest(db, which, paging).await?;
    let names = cx.names(page.items.iter().map(|row| row.user_id)).await?;
    let name_of = |id| policy.agent(id).map(|agent| agent.name().to_owned());
    Ok(page.holding(page.items.iter().map(|row| shown(row.clone(), here, names.of(row.user_id), name_of)).collect()))
}

/// The caller's own grants for `/super`, the latest first.
pub async fn list_for_staff(cx: &StaffContext, paging: Paging) -> Result<Paged<Grant>> {
    let own = live_in(TenantId::PLATFORM, cx.service.now()).add(grant::Column::UserId.eq(cx.actor.id));
    let (page, agents) = (latest(&cx.service.db.reader, own, paging).await?, platform_agents::list(cx).await?);
    let name_of = |id| agents.iter().find(|agent| agent.id == id).map(|agent| agent.definition.name.clone());
    let shown = |row: &grant::Model| shown(row.clone(), TenantId::PLATFORM, cx.actor.name.clone(), name_of);
    Ok(page.holding(page.items.iter().map(shown).collect()))
}

/// Those that the caller may use, by name.
pub async fn usable_agents(cx: &OpContext) -> Result<Vec<(AgentId, String)>> {
    let policy = cx.unchecked_policy().await?;
    let person = policy.people.get(cx.user()).ok_or(Error::NotFound)?;
    let usable = policy.agents().filter(|agent| policy.is_usable_by(agent.id, person));
    Ok(usable.map(|agent| (agent.id, agent.name().to_owned())).collect())
}

/// Like [`usable_agents`], for `/super`.
pub async fn usable_platform_agents(cx: &StaffContext) -> Result<Vec<(AgentId, String)>> {
    let enabled = platform_agents::list(cx).await?.into_iter().filter(|agent| !agent.disabled);
    Ok(enabled.map(|agent| (agent.id, agent.definition.name)).collect())
}
