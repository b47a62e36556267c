//! Sample tenants, for the demo and for tests.
//!
//! These operations skip invitations and review, and work in batches. They pass the same checks as the rest,
//! and refuse any tenant that is not marked as a sample.

use std::collections::BTreeSet;

use plure_domain::{
    AgentId, Keyed, Problems, RoleId, UserId,
    agent::{Agent, Definition},
    audit::Action,
    connection::{Connection, ConnectionDefinition, Target},
    draft::Subject,
    fit::{self, Stage},
    msg,
    people::{self, Standing},
    role::RoleDefinition,
    tenant::NewTenant,
};
use secrecy::SecretString;

pub use crate::audit::sample::add_audit_history;
use crate::{
    Account, accounts, agents,
    audit::Actor,
    connections, roles,
    secrets::hash_password,
    store::{agent, membership, prelude::*, user},
    tenants, versions,
};

#[derive(Clone, Default)]
pub struct SamplePerson {
    pub name: String,
    pub email: String,
    /// Without one, nobody can sign in as them.
    pub password: Option<SecretString>,
    pub standing: Standing,
    pub roles: BTreeSet<RoleId>,
}

async fn user_row(service: &Service, person: &SamplePerson) -> Result<user::Model> {
    let (mut row, mut problems) =
        (accounts::new_row(person.name.clone(), person.email.clone(), service.now()), Problems::default());
    problems.check_name("name", &mut row.name, people::NAME_LIMIT);
    problems.check_email("email", &mut row.email);
    problems.or_ok()?;
    if let Some(password) = &person.password {
        row.password_hash = Some(hash_password(password).await?);
    }
    Ok(row)
}

/// Whether the database holds anything but sample tenants.
async fn has_real_tenants(service: &Service) -> Result<bool> {
    let real = store::tenant::Entity::find().filter(store::tenant::Column::IsSample.eq(false));
    Ok(real.one(&service.db.reader).await?.is_some())
}

/// Holds the platform, and closes the set-up link, which is only for an installation with no accounts.
async fn begin_on_platform(service: &Service) -> Result<sea_orm::DatabaseTransaction> {
    if has_real_tenants(service).await? {
        return Err(Error::refused(msg!("Sample data cannot be added to an installation that has real tenants.")));
    }
    let (db, platform) = tenants::lock_platform(service).await?;
    accounts::set_setup_token(&db, platform, None).await?;
    Ok(db)
}

/// A staff account that belongs to no tenant.
pub async fn create_staff(service: &Service, person: SamplePerson) -> Result<Account> {
    let row = user::Model { is_staff: true, ..user_row(service, &person).await? };
    let (id, db) = (row.id, begin_on_platform(service).await?);
    insert(&db, row).await?;
    db.commit().await?;
    Account::load(service, id).await?.ok_or(Error::NotFound)
}

/// Returns the context of its first administrator.
pub async fn create_tenant(service: &Service, mut tenant: NewTenant, administrator: SamplePerson) -> Result<OpContext> {
    tenant.tidy().or_ok()?;
    let (slug, row) = (tenant.slug.clone(), user_row(service, &administrator).await?);
    let (id, db) = (row.id, begin_on_platform(service).await?);
    insert(&db, row).await?;
    let mut tx = tenants::create(service, db, Actor::server(), tenant, true).await?;
    insert(&tx.db, tenants::membership(&tx, id, Standing::Administrator)).await?;
    tx.changes_people();
    tx.commit().await?;
    Account::load(service, id).await?.ok_or(Error::NotFound)?.enter(&slug)
}

pub(crate) async fn begin(cx: &OpContext) -> Result<Transaction> {
    let tx = cx.begin(Standing::Administrator).await?;
    if tx.tenant.is_sample { Ok(tx) } else { Err(Error::NotFound) }
}

/// The account of someone in the sample tenant, so that sample work can be done in their name.
pub async fn account_of(cx: &OpContext, user: UserId) -> Result<Account> {
    let known = cx.tenant().is_sample && cx.refreshed().await?.policy().await?.people.get(user).is_some();
    Account::load(&cx.service, user).await?.filter(|_| known).ok_or(Error::NotFound)
}

/// One of the sample tenant's administrators, for the demo's set-up at each start. `None` if it is gone or suspended.
pub async fn administrator(service: &Service, slug: &str) -> Result<Option<OpContext>> {
    use store::tenant::{Column, Entity};
    let sample = Entity::find().filter(Column::Slug.eq(slug)).filter(Column::IsSample.eq(true));
    let Some(tenant) = sample.filter(Column::Suspension.is_null()).one(&service.db.reader).await? else {
        return Ok(None);
    };
    let administrators = (membership::Entity::find().filter(membership::Column::TenantId.eq(tenant.id)))
        .filter(membership::Column::Standing.eq(Standing::Administrator.key()))
        .filter(membership::Column::Active.eq(true));
    let first = administrators.order_by_asc(membership::Column::UserId).one(&service.db.reader).await?;
    let Some(first) = first else { return Ok(None) };
    Account::load(service, first.user_id).await?.map(|account| account.enter(slug)).transpose()
}

pub async fn add_people(cx: &OpContext, people: Vec<SamplePerson>) -> Result<Vec<UserId>> {
    let mut users = Vec::new();
    for person in &people {
        users.push(user_row(&cx.service, person).await?);
    }
    let mut tx = begin(cx).await?;
    let ids: Vec<_> = users.iter().map(|user| user.id).collect();
    let joined = |(person, id): (SamplePerson, &UserId)| membership::Model {
        roles: Json(person.roles),
        ..tenants::membership(&tx, *id, person.standing)
    };
    let memberships = people.into_iter().zip(&ids).map(joined).collect();
    insert_all(&tx.db, users).await?;
    insert_all(&tx.db, memberships).await?;
    tx.changes_people();
    let event = Event::of_tenant(Action::SampleAdded, &tx.tenant).detail("people", ids.len());
    tx.commit_with(event).await.map(|()| ids)
}

pub async fn add_roles(cx: &OpContext, definitions: Vec<RoleDefinition>) -> Result<Vec<RoleId>> {
    let mut tx = begin(cx).await?;
    let (mut policy, mut ids) = ((*tx.policy().await?).clone(), Vec::new());
    for definition in definitions {
        let role = roles::create_in(&mut tx, &policy, definition).await?;
        ids.push(role.id);
        policy = policy.with_roles(vec![role]);
    }
    tx.commit().await.map(|()| ids)
}

/// Publishes each as its first version. Parents come before their children.
pub async fn add_agents(cx: &OpContext, definitions: Vec<(AgentId, Definition)>) -> Result<()> {
    let mut tx = begin(cx).await?;
    let mut policy = (*tx.policy().await?).clone();
    let (mut rows, mut first_versions) = (Vec::new(), Vec::new());
    for (id, mut definition) in definitions {
        definition.tidy().or_ok()?;
        let (agent, subject) = (Agent::unpublished(id, definition.clone()), Subject::Agent(id));
        fit::check(&policy, &agent, &definition, &[], Stage::Publishing).or_ok()?;
        policy = policy.with_agent(agent.publishing(definition.clone()));
        tx.record(
            Event::of_subject(Action::Published, subject, &definition.name)
                .detail("version", 1)
                .change((), &definition),
        );
        first_versions.push(versions::row(&tx, subject, 1, definition.clone().into())?);
        rows.push(agent::Model { version: 1, ..agents::new_row(&tx, id, definition) });
    }
    insert_all(&tx.db, rows).await?;
    insert_all(&tx.db, first_versions).await?;
    tx.changes_policy();
    tx.commit().await
}

/// Follows a stand-in to its new address. It is still the same system, so the writes that wait for it go on waiting.
pub async fn move_connection(cx: &OpContext, stored: &Connection, target: Target, secret: &SecretString) -> Result<()> {
    let (mut tx, definition) = (begin(cx).await?, ConnectionDefinition { target, ..stored.definition.clone() });
    connections::update_in(&mut tx, cx, stored.id, &stored.revision.to_string(), definition, secret).await?;
    tx.commit().await
}

/// The server itself with staff's powers, for the demo's own set-up.
pub fn as_server(service: &Service) -> crate::StaffContext {
    crate::StaffContext { service: service.clone(), actor: crate::audit::Actor::server() }
}
