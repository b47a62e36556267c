//! Signing in to another MCP server through OAuth: an administrator for everyone, or each person for themselves.

use std::sync::Arc;

use plure_domain::{
    ConnectionId, UserId,
    area::Level,
    audit::Action,
    connection::{Connection, upstream::Auth},
    msg,
    people::Standing,
    policy::Policy,
};
use sea_orm::ExprTrait;
use secrecy::SecretString;
use uuid::Uuid;

use super::readings;
use crate::{
    Account, MINUTE,
    connections::{self, Credential, event},
    secrets::digest,
    store::{
        connection, prelude::*, server_secret_binding as binding, server_sign_in, server_sign_in_attempt as attempt,
    },
};

const ATTEMPT_LIFE: Millis = 15 * MINUTE;
/// Stands for the holder of a shared sign-in.
pub(super) const EVERYONE: UserId = UserId(Uuid::nil());

/// The connection, and whose sign-in this person may make or end. To a member with no role for it, it does not exist.
fn place<'a>(policy: &'a Policy, cx: &OpContext, id: ConnectionId) -> Result<(&'a Connection, UserId)> {
    let server = policy.connections.server(id).ok_or(Error::NotFound)?;
    let roles = policy.people.get(cx.user()).into_iter().flat_map(|person| &person.roles);
    let has_role =
        roles.filter_map(|id| policy.role(*id)).any(|role| role.definition.level(&server.area()) > Level::None);
    match (server.settings.auth, cx.is(Standing::Administrator)) {
        (Auth::SharedOAuth, true) => Ok((server.connection, EVERYONE)),
        (Auth::PersonalOAuth, is_administrator) if is_administrator || has_role => Ok((server.connection, cx.user())),
        _ => Err(Error::NotFound),
    }
}

pub(super) fn of(id: ConnectionId, holder: UserId) -> Condition {
    Condition::all().add(server_sign_in::Column::ConnectionId.eq(id)).add(server_sign_in::Column::HolderId.eq(holder))
}

pub struct State {
    pub connection: Connection,
    /// Who made the sign-in that this person's calls use, and when.
    pub made: Option<(String, Millis)>,
}

pub async fn state(cx: &OpContext, id: ConnectionId) -> Result<State> {
    let policy = cx.unchecked_policy().await?;
    let (connection, holder) = place(&policy, cx, id)?;
    let row = server_sign_in::Entity::find().filter(of(id, holder)).one(cx.read(Standing::Member)?).await?;
    Ok(State { connection: connection.clone(), made: row.map(|row| (row.made_by, row.made_at)) })
}

/// How many people have signed in.
pub async fn count(cx: &OpContext, id: ConnectionId) -> Result<u64> {
    cx.policy().await?.connections.server(id).ok_or(Error::NotFound)?;
    let all = server_sign_in::Entity::find().filter(server_sign_in::Column::ConnectionId.eq(id));
    Ok(all.count(cx.read(Standing::Administrator)?).await?)
}

/// The address, and the OAuth client's secret, with which this person's sign-in begins.
pub async fn credential(cx: &OpContext, id: ConnectionId) -> Result<Arc<Credential>> {
    place(&*cx.unchecked_policy().await?, cx, id)?;
    connections::credential_for_server(&cx.service, id).await
}

/// The MCP server names its authorization server, so it could name another and be sent the client's secret. The
/// first one named therefore holds until an administrator enters the secret again.
pub async fn bind_secret(cx: &OpContext, id: ConnectionId, origin: &str) -> Result<()> {
    let tx = cx.begin(Standing::Member).await?;
    place(&*tx.policy().await?, cx, id)?;
    match binding::Entity::find_by_id(id).one(&tx.db).await? {
        None => insert(&tx.db, binding::Model { connection_id: id, origin: origin.to_owned() }).await?,
        Some(bound) if bound.origin == origin => {}
        Some(bound) => {
            return Err(Error::refused(msg!(
                "The server now signs people in at {new}, not {old}. If that is right, an administrator enters the client secret again.",
                new = origin,
                old = bound.origin
            )));
        }
    }
    Ok(tx.db.commit().await?)
}

/// Keeps what the end of a sign-in needs, in place of this person's earlier attempt.
pub async fn begin(cx: &OpContext, connection: &Connection, state: &str, kept: &SecretString) -> Result<()> {
    place(&*cx.unchecked_policy().await?, cx, connection.id)?;
    let db = cx.service.db.write().await?;
    let earlier = attempt::Column::UserId.eq(cx.user()).and(attempt::Column::ConnectionId.eq(connection.id));
    attempt::Entity::delete_many().filter(earlier.or(attempt::Column::ExpiresAt.lt(cx.now()))).exec(&db).await?;
    let row = attempt::Model {
        id: Uuid::now_v7(),
        connection_id: connection.id,
        user_id: cx.user(),
        state_hash: digest(state),
        recipient: connection.definition.target.recipient(),
        kept_sealed: cx.service.vault.seal(kept),
        expires_at: cx.now() + ATTEMPT_LIFE,
    };
    insert(&db, row).await?;
    Ok(db.commit().await?)
}

pub struct Resumed {
    pub cx: OpContext,
    pub connection: Connection,
    pub kept: SecretString,
}

/// Only the person who began an attempt can end it, and once: a link passed to someone else is worth nothing.
pub async fn resume(account: &Account, state: &str) -> Result<Resumed> {
    let (service, db) = (&account.service, &account.service.db.reader);
    let own = attempt::Entity::find().filter(attempt::Column::UserId.eq(account.id));
    let own =
        own.filter(attempt::Column::StateHash.eq(digest(state))).filter(attempt::Column::ExpiresAt.gt(service.now()));
    let row = own.one(db).await?.ok_or(Error::NotFound)?;
    let is_first = attempt::Entity::delete_by_id(row.id).exec(&service.db.writer).await?.rows_affected == 1;
    let stored = connection::Entity::find_by_id(row.connection_id).one(db).await?;
    let stored = stored.filter(|stored| is_first && stored.definition.0.target.recipient() == row.recipient);
    let stored = stored.ok_or(Error::NotFound)?;
    let tenant = account.open_tenants().find(|tenant| tenant.id == stored.tenant_id).ok_or(Error::NotFound)?;
    let (cx, kept) = (account.enter(&tenant.slug)?, service.vault.open(&row.kept_sealed)?);
    Ok(Resumed { cx, connection: connections::of_row(&stored), kept })
}

pub async fn finish(Resumed { cx, connection, .. }: &Resumed, tokens: &SecretString) -> Result<()> {
    let mut tx = cx.begin(Standing::Member).await?;
    let (policy, recipient) = (tx.policy().await?, connection.definition.target.recipient());
    let (now, holder) = place(&policy, cx, connection.id)?;
    if now.definition.target.recipient() != recipient {
        return Err(Error::refused(msg!("The connection was edited meanwhile. Try again.")));
    }
    server_sign_in::Entity::delete_many().filter(of(now.id, holder)).exec(&tx.db).await?;
    let row = server_sign_in::Model {
        id: Uuid::now_v7(),
        connection_id: now.id,
        holder_id: holder,
        recipient,
        tokens_sealed: cx.service.vault.seal(tokens),
        made_by: tx.actor.name.clone(),
        made_at: tx.now,
        renewals: 0,
        renewing_until: 0,
    };
    insert(&tx.db, row).await?;
    if cx.is(Standing::Administrator) {
        readings::set_due(&tx.db, now.id, tx.now).await?;
    }
    // Replicas keep tokens for as long as the policy's revision stands.
    tx.changes_policy();
    tx.commit_with(event(Action::ServerSignedIn, now.id, now.name())).await
}

/// The tokens are deleted here. The other server is not told.
pub async fn end(cx: &OpContext, id: ConnectionId) -> Result<()> {
    let mut tx = cx.begin(Standing::Member).await?;
    let policy = tx.policy().await?;
    let (connection, holder) = place(&policy, cx, id)?;
    if server_sign_in::Entity::delete_many().filter(of(id, holder)).exec(&tx.db).await?.rows_affected == 0 {
        return Ok(());
    }
    tx.changes_policy();
    tx.commit_with(event(Action::ServerSignedOut, id, connection.name())).await
}

pub(crate) async fn end_of_deactivated(tx: &Transaction) -> Result<()> {
    let query = "DELETE FROM server_sign_ins WHERE connection_id IN (SELECT id FROM connections WHERE tenant_id = $1) \
        AND holder_id IN (SELECT user_id FROM memberships WHERE tenant_id = $1 AND NOT active)";
    tx.db.execute_raw(sql(&tx.db, query, [tx.tenant.id.into()])).await?;
    Ok(())
}
