//! Each tenant's policy, kept in memory for as long as its revisions are the ones in force.
//!
//! A caller reads the revisions with its own identity, so no replica ever decides on a stale policy.

use std::{collections::HashMap, sync::Arc};

use parking_lot::RwLock;
use plure_domain::{
    TenantId,
    agent::Agent,
    connection::Connections,
    people::{People, Person},
    policy::Policy,
    role::Role,
    skill::Skill,
    system::SystemAgent,
};

use crate::{store::prelude::*, tenants};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Revisions {
    pub tenant: i64,
    pub platform: i64,
}

#[derive(Clone)]
struct Cached {
    revisions: Revisions,
    people_revision: i64,
    policy: Arc<Policy>,
}

#[derive(Default)]
pub struct Cache(RwLock<HashMap<TenantId, Cached>>);

impl Cache {
    fn get(&self, tenant: TenantId, wanted: Revisions) -> Option<Arc<Policy>> {
        self.0.read().get(&tenant).filter(|cached| cached.revisions == wanted).map(|cached| cached.policy.clone())
    }
}

/// The policy at `revisions`, or a later one.
pub async fn at(service: &Service, tenant: TenantId, revisions: Revisions) -> Result<Arc<Policy>> {
    match service.policies.get(tenant, revisions) {
        Some(policy) => Ok(policy),
        None => latest(service, tenant).await,
    }
}

async fn latest(service: &Service, tenant: TenantId) -> Result<Arc<Policy>> {
    let snapshot = service.db.snapshot().await?;
    let tenant = tenants::find(&snapshot, tenant).await?;
    current(service, &snapshot, &tenant).await
}

/// The platform agents as a policy with no roles or people, so that `/super` selects as other endpoints do.
pub async fn of_platform(service: &Service, revision: i64) -> Result<Arc<Policy>> {
    let revisions = Revisions { tenant: 0, platform: revision };
    if let Some(policy) = service.policies.get(TenantId::PLATFORM, revisions) {
        return Ok(policy);
    }
    let agent = |row: store::platform_agent::Model| Agent {
        version: row.revision,
        disabled: row.disabled,
        ..Agent::unpublished(row.id, row.definition.0)
    };
    let agents = store::platform_agent::Entity::find().all(&service.db.reader).await?.into_iter().map(agent);
    let policy =
        Arc::new(Policy::new(agents.collect(), Vec::new(), Vec::new(), Connections::default(), Arc::default()));
    let cached = Cached { revisions, people_revision: 0, policy: policy.clone() };
    service.policies.0.write().insert(TenantId::PLATFORM, cached);
    Ok(policy)
}

/// `db` must see the tenant as it was when `tenant` was read: a snapshot, or a transaction that holds its row.
pub async fn current(
    service: &Service,
    db: &impl ConnectionTrait,
    tenant: &store::tenant::Model,
) -> Result<Arc<Policy>> {
    let revisions = Revisions { tenant: tenant.revision, platform: tenants::platform(db).await?.revision };
    let cached = service.policies.0.read().get(&tenant.id).cloned();
    let earlier = cached.as_ref().map(|cached| cached.policy.connections.clone()).unwrap_or_default();
    let people = match cached {
        Some(cached) if cached.revisions == revisions => return Ok(cached.policy),
        Some(cached) if cached.people_revision == tenant.people_revision => cached.policy.people.clone(),
        _ => Arc::new(People::new(members(db, tenant.id, true).await?)),
    };
    let mut policy = load(db, tenant.id, people, &earlier).await?;
    policy.runner = Arc::new(crate::models::runner_of(db, tenant.id).await?);
    let policy = Arc::new(policy);
    let cached = Cached { revisions, people_revision: tenant.people_revision, policy: policy.clone() };
    service.policies.0.write().insert(tenant.id, cached);
    Ok(policy)
}

async fn load(
    db: &impl ConnectionTrait,
    tenant: TenantId,
    people: Arc<People>,
    earlier: &Connections,
) -> Result<Policy> {
    use store::{agent, role, skill};
    let system = system_agents(db).await?;
    let mut agents = Vec::new();
    let live =
        agent::Entity::find().filter(agent::Column::TenantId.eq(tenant)).filter(agent::Column::DeletedAt.is_null());
    for row in live.all(db).await? {
        let original = |key| system.get(key).cloned().ok_or_else(|| Error::internal("an unknown system agent"));
        agents.push(Agent { system: row.system_key.as_ref().map(original).transpose()?, ..ordinary_agent(&row) });
    }
    let roles = role::Entity::find().filter(role::Column::TenantId.eq(tenant)).all(db).await?;
    let roles = roles.into_iter().map(|row| Role { id: row.id, revision: row.revision, definition: row.definition.0 });
    let skills = skill::Entity::find().filter(skill::Column::TenantId.eq(tenant)).all(db).await?;
    let skills = skills.into_iter().map(|skill::Model { id, name, description, endpoint, version, .. }| Skill {
        id,
        name,
        description,
        endpoint: endpoint.0,
        version,
    });
    let connections = crate::upstream::load(db, tenant, earlier).await?;
    Ok(Policy::new(agents, roles.collect(), skills.collect(), connections, people))
}

pub fn ordinary_agent(row: &store::agent::Model) -> Agent {
    let (definition, staff_block) = (row.definition.0.clone(), row.staff_block.clone());
    Agent { id: row.id, definition, version: row.version, system: None, disabled: row.disabled, staff_block }
}

/// The version in force of each, by key.
pub async fn system_agents(db: &impl ConnectionTrait) -> Result<HashMap<String, Arc<SystemAgent>>> {
    let query =
        "SELECT * FROM system_agents s WHERE version = (SELECT max(version) FROM system_agents WHERE key = s.key)";
    let rows = store::system_agent::Model::find_by_statement(sql(db, query, [])).all(db).await?;
    let entry = |store::system_agent::Model { key, version, definition, .. }| {
        (key.clone(), Arc::new(SystemAgent { key, version, definition: definition.0 }))
    };
    Ok(rows.into_iter().map(entry).collect())
}

pub async fn members(db: &impl ConnectionTrait, tenant: TenantId, active: bool) -> Result<Vec<Person>> {
    let query = "SELECT u.id, u.name, u.email, m.standing, m.roles FROM memberships m \
        JOIN users u ON u.id = m.user_id WHERE m.tenant_id = $1 AND m.active = $2";
    let mut people = Vec::new();
    for row in db.query_all_raw(sql(db, query, [tenant.into(), active.into()])).await? {
        let (id, name, email, Key(standing), Json(roles)) = row.try_get_many_by_index()?;
        people.push(Person { id, name, email, standing, roles });
    }
    Ok(people)
}
