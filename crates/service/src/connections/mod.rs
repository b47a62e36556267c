//! A tenant's links to outside systems. A secret goes in here, and comes out only as a [`Credential`].

mod credential;
mod health;

pub(crate) use credential::Credentials;
pub use credential::{Credential, credential, credential_for_server};
pub(crate) use health::Noted;
pub use health::{Health, note_health, note_test};
use plure_domain::{
    ConnectionId, Message, Problems,
    area::Endpoint,
    audit::{Action, ObjectKind},
    connection::{Connection, ConnectionDefinition, SECRET_LIMIT, SERVERS_LIMIT},
    msg,
    people::Standing,
    policy::Policy,
    text::{fold, name_key},
};
use secrecy::{ExposeSecret, SecretString};
use serde_json::json;

use crate::{
    roles,
    store::{connection, held_write, prelude::*},
    upstream,
    vault::Sealed,
    writes,
};

/// The field of a form, and of a problem, that is about the secret. A page never writes such a field back.
pub const SECRET_FIELD: &str = "password";

#[derive(Clone, Debug)]
pub struct Status {
    pub connection: Connection,
    pub health: Health,
}

pub(crate) fn of_row(row: &connection::Model) -> Connection {
    let (definition, has_secret) = (row.definition.0.clone(), row.secret_sealed.is_some());
    Connection { id: row.id, revision: row.revision, disabled: row.disabled, has_secret, definition }
}

fn status(row: connection::Model) -> Status {
    Status { connection: of_row(&row), health: Health::of(row) }
}

pub(crate) fn of_tenant(tenant: plure_domain::TenantId) -> sea_orm::Select<connection::Entity> {
    connection::Entity::find().filter(connection::Column::TenantId.eq(tenant))
}

async fn find(db: &impl ConnectionTrait, cx: &OpContext, id: ConnectionId) -> Result<connection::Model> {
    of_tenant(cx.tenant().id).filter(connection::Column::Id.eq(id)).one(db).await?.ok_or(Error::NotFound)
}

/// By endpoint, then in alphabetical order.
pub async fn list(cx: &OpContext) -> Result<Vec<Status>> {
    let rows = of_tenant(cx.tenant().id).all(cx.read(Standing::Administrator)?).await?;
    let mut all: Vec<_> = rows.into_iter().map(status).collect();
    all.sort_by_cached_key(|each| (each.connection.endpoint(), fold(each.connection.name())));
    Ok(all)
}

pub async fn get(cx: &OpContext, id: ConnectionId) -> Result<Status> {
    find(cx.read(Standing::Administrator)?, cx, id).await.map(status)
}

fn check(policy: &Policy, id: ConnectionId, definition: &mut ConnectionDefinition) -> Problems {
    let (mut problems, endpoint) = (definition.tidy(), definition.target.endpoint());
    problems.extend(policy.connections.settle_prefix(id, definition));
    let others = || policy.connections.iter().filter(|other| other.id != id);
    if others().any(|other| name_key(other.name()) == name_key(&definition.name)) {
        problems.add("name", msg!("Another connection already has this name."));
    }
    let alike = others().filter(|other| other.endpoint() == endpoint).count();
    if endpoint != Endpoint::Mcp && alike > 0 {
        problems.add("", msg!("A tenant has one connection to this system. Edit the one that it has."));
    } else if alike >= SERVERS_LIMIT {
        problems.add("", msg!("A tenant can connect {limit} MCP servers.", limit = SERVERS_LIMIT));
    }
    problems
}

/// `None` if nothing was typed. A pasted secret often brings a space or a line break with it.
fn seal(cx: &OpContext, secret: &SecretString, problems: &mut Problems) -> Option<Sealed> {
    let mut text = secret.expose_secret().to_owned();
    problems.check_line(SECRET_FIELD, &mut text, SECRET_LIMIT);
    (!text.is_empty()).then(|| cx.service.vault.seal(&text.into()))
}

pub(crate) fn event(action: Action, id: ConnectionId, name: &str) -> Event {
    Event::new(action, ObjectKind::Connection, id.0, name)
}

/// `secret` may be empty where the target needs none.
pub async fn create(
    cx: &OpContext,
    mut definition: ConnectionDefinition,
    secret: &SecretString,
) -> Result<ConnectionId> {
    let (mut tx, id) = (cx.begin(Standing::Administrator).await?, ConnectionId::generate());
    let mut problems = check(&*tx.policy().await?, id, &mut definition);
    let secret_sealed = seal(cx, secret, &mut problems);
    if secret_sealed.is_none() && definition.target.needs_secret() {
        problems.add(SECRET_FIELD, msg!("Fill this in."));
    }
    problems.or_ok()?;
    let event = event(Action::ConnectionCreated, id, &definition.name).change((), &definition);
    let row = connection::Model {
        id,
        tenant_id: tx.tenant.id,
        revision: 1,
        definition: Json(definition),
        secret_sealed,
        disabled: false,

        worked_at: None,
        failed_at: None,
        last_error: None,
    };
    insert(&tx.db, row.clone()).await?;
    upstream::created(&tx, &row).await?;
    tx.changes_policy();
    tx.commit_with(event).await.map(|()| id)
}

/// An empty `secret` keeps the stored one, unless the address changes. `seen` is the revision that was edited.
pub async fn update(
    cx: &OpContext,
    id: ConnectionId,
    seen: &str,
    definition: ConnectionDefinition,
    secret: &SecretString,
) -> Result<()> {
    let mut tx = cx.begin(Standing::Administrator).await?;
    if update_in(&mut tx, cx, id, seen, definition, secret).await? {
        cancel_writes(&mut tx, id, msg!("The connection was pointed at another address.")).await?;
    }
    tx.commit().await
}

/// Returns whether its address has changed.
pub(crate) async fn update_in(
    tx: &mut Transaction,
    cx: &OpContext,
    id: ConnectionId,
    seen: &str,
    mut definition: ConnectionDefinition,
    secret: &SecretString,
) -> Result<bool> {
    let row = find(&tx.db, cx, id).await?;
    let before = &row.definition.0;
    if before.target.endpoint() != definition.target.endpoint() {
        return Err(Error::NotFound);
    } else if row.revision.to_string() != seen {
        return Err(Error::stale());
    }
    let mut problems = check(&*tx.policy().await?, id, &mut definition);
    let (typed, has_moved) =
        (seal(cx, secret, &mut problems), before.target.recipient() != definition.target.recipient());
    let event = event(Action::ConnectionChanged, id, &definition.name).change(before, &definition);
    let event = event.detail("key_replaced", typed.is_some());
    let secret_sealed = typed.or(row.secret_sealed.clone().filter(|_| !has_moved));
    if secret_sealed.is_none() && definition.target.needs_secret() {
        problems.add(SECRET_FIELD, msg!("Enter the secret again. A stored one is never sent to a new address."));
    }
    problems.or_ok()?;

    let mut changes = connection::ActiveModel { id: Set(id), revision: Set(row.revision + 1), ..Default::default() };
    if has_moved {
        (changes.worked_at, changes.failed_at, changes.last_error) = (Set(None), Set(None), Set(None));
    }
    let (mut gone, kept) = (before.areas(id), definition.areas(id));
    gone.retain(|area| !kept.contains(area));
    roles::forget_areas(tx, &gone).await?;
    upstream::edited(tx, id, &definition, secret_sealed == row.secret_sealed).await?;
    (changes.definition, changes.secret_sealed) = (Set(Json(definition)), Set(secret_sealed));
    changes.update(&tx.db).await?;
    cx.service.noted_health.forget(id);
    tx.changes_roles();
    tx.record(event);
    Ok(has_moved)
}

async fn cancel_writes(tx: &mut Transaction, id: ConnectionId, reason: Message) -> Result<()> {
    writes::cancel_where(tx, Condition::all().add(held_write::Column::ConnectionId.eq(id)), reason).await
}

/// Takes effect on the next call. Roles and agents keep what they say of it.
pub async fn set_disabled(cx: &OpContext, id: ConnectionId, disabled: bool) -> Result<()> {
    let mut tx = cx.begin(Standing::Administrator).await?;
    let row = find(&tx.db, cx, id).await?;
    if row.disabled == disabled {
        return Ok(());
    }
    connection::ActiveModel { id: Set(id), disabled: Set(disabled), ..Default::default() }.update(&tx.db).await?;
    tx.changes_policy();
    let action = if disabled { Action::ConnectionDisabled } else { Action::ConnectionEnabled };
    let event = event(action, id, &row.definition.0.name);
    tx.commit_with(event.change(json!({"disabled": !disabled}), json!({"disabled": disabled}))).await
}

/// What roles and agents say of it then grants nothing.
pub async fn delete(cx: &OpContext, id: ConnectionId) -> Result<()> {
    let mut tx = cx.begin(Standing::Administrator).await?;
    let Json(definition) = find(&tx.db, cx, id).await?.definition;
    cancel_writes(&mut tx, id, msg!("The connection was deleted.")).await?;
    roles::forget_areas(&tx, &definition.areas(id)).await?;
    connection::Entity::delete_by_id(id).exec(&tx.db).await?;
    tx.changes_policy();
    tx.commit_with(event(Action::ConnectionDeleted, id, &definition.name).change(&definition, ())).await
}
