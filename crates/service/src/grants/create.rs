//! Making a grant. Consent and a personal token offer the same choices, and both end in [`open`].

use std::collections::BTreeSet;

use plure_domain::{
    AgentId, GrantId, Problems, TenantId, UserId,
    audit::{Action, ObjectKind},
    grant::{NAME_LIMIT, Resource, TOKEN_DAYS},
    msg,
};
use sea_orm::{DatabaseTransaction, TransactionTrait};
use serde_json::json;

use crate::{
    DAY, StaffContext, audit,
    context::check_not_suspended,
    profile,
    secrets::{digest, random_token},
    store::{access_token, grant, grant_tenant, platform_agent, prelude::*, user},
    tenants,
};

/// What a person decides about a grant, once its endpoint and first tenant are known.
#[derive(Clone, Debug, Default)]
pub struct Choices {
    pub agent: Option<AgentId>,
    /// Pins the grant to `agent`. Without one it means nothing.
    pub lock: bool,
    /// Those to which the client may switch.
    pub other_tenants: BTreeSet<TenantId>,
}

#[derive(Clone, Debug)]
pub struct NewToken {
    pub name: String,
    pub resource: Resource,
    pub days: i64,
    pub choices: Choices,
}

impl NewToken {
    /// For 30 days, with no agent.
    pub fn new(name: &str, resource: impl Into<Resource>) -> Self {
        Self { name: name.to_owned(), resource: resource.into(), days: 30, choices: Choices::default() }
    }

    pub fn with_agent(self, agent: AgentId, lock: bool) -> Self {
        Self { choices: Choices { agent: Some(agent), lock, ..self.choices }, ..self }
    }
}

/// A grant that has yet to be checked.
pub(crate) struct Wanted {
    pub user: UserId,
    pub client_id: Option<String>,
    pub name: String,
    pub resource: Resource,
    pub tenant: TenantId,
    pub choices: Choices,
    pub lifetime: Millis,
}

/// Returns the token, which cannot be read again.
pub async fn create_token(cx: &OpContext, new: NewToken) -> Result<String> {
    if !new.choices.other_tenants.is_empty() {
        cx.account().await?.check_opens(new.choices.other_tenants.iter().copied())?;
    }
    personal_token(&cx.service, cx.user, cx.tenant().id, new).await
}

/// Like [`create_token`], for `/super`.
pub async fn create_staff_token(cx: &StaffContext, new: NewToken) -> Result<String> {
    personal_token(&cx.service, cx.actor.id.ok_or(Error::NotFound)?, TenantId::PLATFORM, new).await
}

async fn personal_token(
    service: &Service,
    user: UserId,
    tenant: TenantId,
    NewToken { mut name, resource, days, choices }: NewToken,
) -> Result<String> {
    let mut problems = Problems::default();
    problems.check_name("name", &mut name, NAME_LIMIT);
    if !TOKEN_DAYS.contains(&days) {
        problems.add("days", msg!("A token lasts from 1 to {most} days.", most = *TOKEN_DAYS.end()));
    }
    problems.or_ok()?;
    let db = service.db.write().await?;
    let wanted = Wanted { user, client_id: None, name, resource, tenant, choices, lifetime: days * DAY };
    let grant = open(service, &db, wanted).await?;
    let token = issue_access_token(&db, grant.id, grant.expires_at).await?;
    db.commit().await?;
    Ok(token)
}

/// The prefix lets secret scanners know one.
pub(crate) async fn issue_access_token(
    db: &DatabaseTransaction,
    grant_id: GrantId,
    expires_at: Millis,
) -> Result<String> {
    let token = format!("plure_{}", random_token());
    insert(db, access_token::Model { hash: digest(&token), grant_id, expires_at }).await.map(|()| token)
}

/// Checks the choices, stores the grant and records it in each of its tenants. The caller commits `db`.
///
/// The person's row and each tenant's are held, so that a password reset or a deactivation cannot miss it.
pub(crate) async fn open(service: &Service, db: &DatabaseTransaction, wanted: Wanted) -> Result<grant::Model> {
    let Wanted { user, client_id, name, resource, tenant, choices, lifetime } = wanted;
    let (user, now) = (profile::lock_user(db, user).await?, service.now());
    let tenants: BTreeSet<_> = choices.other_tenants.into_iter().chain([tenant]).collect();
    let grant = grant::Model {
        id: GrantId::generate(),
        user_id: user.id,
        client_id,
        client_name: name,
        resource: Key(resource),
        tenant_id: tenant,
        agent_id: choices.agent,
        pinned: choices.lock && choices.agent.is_some(),
        selection: None,
        created_at: now,
        expires_at: now + lifetime,
        first_used_at: None,
        last_used_at: None,
        revoked_at: None,
    };
    if grant.pinned && tenants.len() > 1 {
        let message =
            msg!("A client that is locked to an agent stays in its tenant. Untick the lock or these tenants.");
        return Err(Error::invalid("other_tenants", message));
    }
    // All of the tenants before the first audit chain, which is the order in which everything else locks them.
    let rows = store::tenant::Entity::find().filter(store::tenant::Column::Id.is_in(tenants.clone()));
    tenants::lock(db, rows).await?;
    insert(db, grant.clone()).await?;
    for tenant_id in tenants {
        match resource {
            Resource::Super if tenant_id == TenantId::PLATFORM => admit_on_platform(db, &user, &grant).await?,
            Resource::Super => return Err(Error::NotFound),
            _ => admit_in_tenant(service, db, tenant_id, &user, &grant).await?,
        }
        insert(db, grant_tenant::Model { grant_id: grant.id, tenant_id }).await?;
    }
    Ok(grant)
}

async fn admit_in_tenant(
    service: &Service,
    db: &DatabaseTransaction,
    tenant: TenantId,
    user: &user::Model,
    grant: &grant::Model,
) -> Result<()> {
    let tx = Transaction::within(service, db.begin().await?, tenant, profile::owner(user)).await?;
    let policy = tx.policy().await?;
    let person = policy.people.get(user.id).ok_or(Error::NotFound)?;
    check_not_suspended(&tx.tenant.name, tx.tenant.suspension.as_deref())?;
    let usable = |id| policy.agent(id).filter(|_| policy.is_usable_by(id, person)).ok_or_else(unusable_agent);
    let agent = grant.agent_id.filter(|_| tenant == grant.tenant_id).map(usable).transpose()?;
    tx.commit_with(created(grant, agent.map(|agent| agent.name()))).await
}

async fn admit_on_platform(db: &DatabaseTransaction, user: &user::Model, grant: &grant::Model) -> Result<()> {
    if !user.is_staff {
        return Err(Error::NotFound);
    }
    let mut agent = None;
    if let Some(id) = grant.agent_id {
        let row = platform_agent::Entity::find_by_id(id).one(db).await?;
        agent = Some(row.filter(|row| !row.disabled).ok_or_else(unusable_agent)?.definition.0.name);
    }
    let actor = audit::Actor { is_staff: true, ..profile::owner(user) };
    let row = created(grant, agent.as_deref()).into_row(TenantId::PLATFORM, &actor, grant.created_at);
    audit::append(db, TenantId::PLATFORM, vec![row]).await
}

fn unusable_agent() -> Error {
    Error::invalid("agent", msg!("This agent is not available to you. Choose another."))
}

fn created(grant: &grant::Model, agent: Option<&str>) -> Event {
    let action = if grant.client_id.is_some() { Action::ClientAuthorized } else { Action::TokenCreated };
    let terms = json!({"endpoint": grant.resource.0.path(), "agent": agent, "locked": grant.pinned});
    Event::new(action, ObjectKind::Client, grant.id.0, &grant.client_name).change((), terms)
}
