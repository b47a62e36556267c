//! Each tenant's policy, kept in memory for as long as its revisions are the ones in force.
//!
//! A caller reads the revisions with its own identity, so no replica ever decides on a stale policy.
//!
//! After changes that this process made, only the rows that they touched are read again. After any other, all are.

use std::{
    collections::{HashMap, HashSet},
    hash::Hash,
    sync::Arc,
};

use parking_lot::RwLock;
use plure_domain::{
    AgentId, TenantId, UserId,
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

/// Past this many rows, reading all the tenant's is about as quick.
const TOUCHED_LIMIT: usize = 100;

/// The rows of one table that may have been added, changed or removed.
#[derive(Clone)]
pub enum Rows<Id> {
    Only(HashSet<Id>),
    Any,
}

impl<Id> Default for Rows<Id> {
    fn default() -> Self {
        Self::Only(HashSet::new())
    }
}

impl<Id: Eq + Hash> Rows<Id> {
    pub fn add(&mut self, ids: impl IntoIterator<Item = Id>) {
        if let Self::Only(known) = self {
            known.extend(ids);
            if known.len() > TOUCHED_LIMIT {
                *self = Self::Any;
            }
        }
    }

    fn include(&mut self, other: Self) {
        match other {
            Self::Only(ids) => self.add(ids),
            Self::Any => *self = Self::Any,
        }
    }
}

/// What changes have touched of the parts that grow with a tenant. The other parts are always read again.
#[derive(Clone, Default)]
pub struct Touched {
    pub agents: Rows<AgentId>,
    pub people: Rows<UserId>,
    pub roles: bool,
}

impl Touched {
    const ANYTHING: Self = Self { agents: Rows::Any, people: Rows::Any, roles: true };
}

#[derive(Clone)]
struct Cached {
    revisions: Revisions,
    people_revision: i64,
    policy: Arc<Policy>,
    /// What the tenant's revisions after the policy's, up to `touched_until`, have touched.
    touched: Touched,
    touched_until: i64,
}

impl Cached {
    fn new(revisions: Revisions, people_revision: i64, policy: Arc<Policy>) -> Self {
        Self { revisions, people_revision, policy, touched: Touched::default(), touched_until: revisions.tenant }
    }

    /// What may differ between the policy and the tenant at these revisions.
    fn outdated(&self, revisions: Revisions, people_revision: i64) -> Touched {
        let mut touched = if self.touched_until == revisions.tenant { self.touched.clone() } else { Touched::ANYTHING };
        // A system agent's new version is part of every tenant's agent of that key.
        if self.revisions.platform != revisions.platform {
            touched.agents = Rows::Any;
        }
        if self.people_revision == people_revision {
            touched.people = Rows::default();
        }
        touched
    }
}

#[derive(Default)]
pub struct Cache(RwLock<HashMap<TenantId, Cached>>);

impl Cache {
    fn get(&self, tenant: TenantId, wanted: Revisions) -> Option<Arc<Policy>> {
        self.0.read().get(&tenant).filter(|cached| cached.revisions == wanted).map(|cached| cached.policy.clone())
    }

    /// Call it once `revision` has been committed. If it never is called, the next load is a whole one.
    pub fn note(&self, tenant: TenantId, revision: i64, touched: Touched) {
        let mut all = self.0.write();
        let Some(cached) = all.get_mut(&tenant).filter(|cached| cached.revisions.tenant < revision) else { return };
        let touched = if cached.touched_until + 1 == revision { touched } else { Touched::ANYTHING };
        cached.touched.agents.include(touched.agents);
        cached.touched.people.include(touched.people);
        cached.touched.roles |= touched.roles;
        cached.touched_until = revision;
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
    let policy = Arc::new(only_agents(agents.collect()));
    service.policies.0.write().insert(TenantId::PLATFORM, Cached::new(revisions, 0, policy.clone()));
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
    let (earlier, touched) = match cached {
        Some(cached) if cached.revisions == revisions => return Ok(cached.policy),
        Some(cached) => (cached.policy.clone(), cached.outdated(revisions, tenant.people_revision)),
        None => (Arc::new(only_agents(Vec::new())), Touched::ANYTHING),
    };
    let policy = Arc::new(load(db, tenant.id, &earlier, touched).await?);
    // So that every test finds a change that names too little of what it touches. A large tenant would be too slow.
    if cfg!(debug_assertions) && policy.agents().len() <= TOUCHED_LIMIT {
        let whole = load(db, tenant.id, &earlier, Touched::ANYTHING).await?;
        assert!(policy.agents().eq(whole.agents()) && policy.roles() == whole.roles(), "an outdated agent or role");
        assert!(policy.people.all() == whole.people.all(), "an outdated person");
    }
    service.policies.0.write().insert(tenant.id, Cached::new(revisions, tenant.people_revision, policy.clone()));
    Ok(policy)
}

fn only_agents(agents: Vec<Agent>) -> Policy {
    Policy::new(agents, Vec::new(), Vec::new(), Connections::default(), Arc::default())
}

/// What has not been touched is taken from `earlier`.
async fn load(db: &impl ConnectionTrait, tenant: TenantId, earlier: &Policy, touched: Touched) -> Result<Policy> {
    use store::{role, skill};
    let people = match touched.people {
        Rows::Any => Arc::new(People::new(members(db, tenant, true).await?)),
        Rows::Only(ids) if ids.is_empty() => earlier.people.clone(),
        Rows::Only(ids) => Arc::new(earlier.people.replacing(&ids, active_among(db, tenant, &ids).await?)),
    };
    let roles = if touched.roles {
        let rows = role::Entity::find().filter(role::Column::TenantId.eq(tenant)).all(db).await?;
        rows.into_iter().map(|row| Role { id: row.id, revision: row.revision, definition: row.definition.0 }).collect()
    } else {
        earlier.roles().to_vec()
    };
    let skills = skill::Entity::find().filter(skill::Column::TenantId.eq(tenant)).all(db).await?;
    let skills = skills.into_iter().map(|skill::Model { id, name, description, endpoint, version, .. }| Skill {
        id,
        name,
        description,
        endpoint: endpoint.0,
        version,
    });
    let connections = crate::upstream::load(db, tenant, &earlier.connections).await?;
    let agents = live_agents(db, tenant, &touched.agents).await?;
    let mut policy = Policy::new(agents, roles, skills.collect(), connections, people);
    policy.runner = Arc::new(crate::models::runner_of(db, tenant).await?);
    Ok(match &touched.agents {
        Rows::Only(ids) => policy.with_agents_of(earlier, ids),
        Rows::Any => policy,
    })
}

async fn live_agents(db: &impl ConnectionTrait, tenant: TenantId, among: &Rows<AgentId>) -> Result<Vec<Agent>> {
    use store::agent::{Column, Entity, Model};
    // By id alone, or SQLite would go through the tenant's index.
    let which = match among {
        Rows::Only(ids) => Condition::all().add(Column::Id.is_in(ids.iter().copied())),
        Rows::Any => Condition::all().add(Column::TenantId.eq(tenant)).add(Column::DeletedAt.is_null()),
    };
    let (rows, system) = (Entity::find().filter(which).all(db).await?, system_agents(db).await?);
    let original = |key: &String| system.get(key).cloned().ok_or_else(|| Error::internal("an unknown system agent"));
    let agent =
        |row: &Model| Ok(Agent { system: row.system_key.as_ref().map(original).transpose()?, ..ordinary_agent(row) });
    rows.iter().filter(|row| row.tenant_id == tenant && row.deleted_at.is_none()).map(agent).collect()
}

async fn active_among(db: &impl ConnectionTrait, tenant: TenantId, ids: &HashSet<UserId>) -> Result<Vec<Person>> {
    let mut people = Vec::new();
    for &id in ids {
        match crate::people::find(db, tenant, id).await {
            Ok(member) => people.extend(member.active.then_some(member.person)),
            Err(Error::NotFound) => {}
            Err(other) => return Err(other),
        }
    }
    Ok(people)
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
