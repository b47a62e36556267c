//! Following an invitation's link. It creates an account, or adds the one that is signed in; it never opens one.

use plure_domain::{
    UserId,
    audit::{Action, ObjectKind},
    msg,
    people::{Language, Standing},
};
use sea_orm::SqlErr;
use secrecy::SecretString;

use crate::{
    Account,
    accounts::NewAccount,
    audit::Actor,
    context::check_not_suspended,
    people,
    secrets::digest,
    store::{invitation, invitation_link, membership, prelude::*, user},
    tenants,
};

/// What the holder of a link may know. It is the same whether or not the address has an account.
#[derive(Clone, Debug, PartialEq)]
pub struct Offer {
    pub tenant_name: String,
    pub tenant_slug: String,
    pub inviter: String,
    pub email: String,
    pub name: String,
    pub standing: Standing,
}

async fn live(db: &impl ConnectionTrait, now: Millis, token: &str) -> Result<invitation::Model> {
    let link = invitation_link::Entity::find_by_id(digest(token)).one(db).await?.ok_or(Error::NotFound)?;
    let row = invitation::Entity::find_by_id(link.invitation_id).one(db).await?;
    row.filter(|row| row.expires_at > now).ok_or(Error::NotFound)
}

/// A link that has expired, been used, been replaced or been revoked is not found.
pub async fn offer(service: &Service, token: &str) -> Result<Offer> {
    let db = &service.db.reader;
    let row = live(db, service.now(), token).await?;
    let tenant = tenants::find(db, row.tenant_id).await?;
    Ok(Offer {
        tenant_name: tenant.name,
        tenant_slug: tenant.slug,
        inviter: row.inviter_name,
        email: row.email,
        name: row.name,
        standing: row.standing.0,
    })
}

/// Joins with the account that is signed in, which must have the invited address.
pub async fn accept(account: &Account, token: &str) -> Result<()> {
    account.require_owner()?;
    let (tx, row) = begin(&account.service, token, account.id, &account.name).await?;
    if row.email != account.email {
        let message =
            msg!("This invitation is for {email}. Sign in with that address to accept it.", email = row.email);
        return Err(Error::refused(message));
    }
    join(tx, row).await
}

/// Creates the account, and joins with it. An account that exists is left exactly as it is.
pub async fn accept_as_new(
    service: &Service,
    token: &str,
    name: &str,
    password: SecretString,
    language: Language,
) -> Result<Account> {
    let email = live(&service.db.reader, service.now(), token).await?.email;
    let mut new = NewAccount { name: name.to_owned(), email, password };
    new.tidy().or_ok()?;
    let user = user::Model { language: Some(Key(language)), ..new.into_row(service.now()).await? };
    let id = user.id;

    let (tx, row) = begin(service, token, id, &user.name).await?;
    match insert(&tx.db, user).await {
        Err(Error::Database(error)) if matches!(error.sql_err(), Some(SqlErr::UniqueConstraintViolation(_))) => {
            return Err(Error::refused(msg!("No account was created. Sign in to accept this invitation.")));
        }
        other => other?,
    }
    join(tx, row).await?;
    Account::load(service, id).await?.ok_or(Error::NotFound)
}

/// The link is checked again under the tenant's lock, so that it works once, and not after it is revoked.
async fn begin(service: &Service, token: &str, user: UserId, name: &str) -> Result<(Transaction, invitation::Model)> {
    let tenant = live(&service.db.reader, service.now(), token).await?.tenant_id;
    let tx =
        Transaction::open(service, tenant, Actor { id: Some(user), name: name.to_owned(), is_staff: false }).await?;
    check_not_suspended(&tx.tenant.name, tx.tenant.suspension.as_deref())?;
    let row = live(&tx.db, tx.now, token).await?;
    Ok((tx, row))
}

async fn join(mut tx: Transaction, row: invitation::Model) -> Result<()> {
    let (user, policy) = (tx.user()?, tx.policy().await?);
    let roles = people::existing(&policy, &row.roles.0);
    let event = Event::new(Action::Joined, ObjectKind::Person, user.0, &tx.actor.name)
        .change((), people::terms(Some(&policy), row.standing.0, &roles))
        .detail("email", &row.email)
        .detail("invited_by", &row.inviter_name);
    insert(&tx.db, membership::Model { roles: Json(roles), ..tenants::membership(&tx, user, row.standing.0) }).await?;
    invitation::Entity::delete_by_id(row.id).exec(&tx.db).await?;
    tx.changes_person(user);
    tx.commit_with(event).await
}
