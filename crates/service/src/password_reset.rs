//! Setting a forgotten password, through a link that is mailed to its owner or printed for the server's operator.

use std::net::IpAddr;

use plure_domain::{UserId, audit::Action, msg, people::Language};
use sea_orm::TransactionTrait;
use secrecy::SecretString;

use crate::{
    Account, MINUTE, accounts,
    audit::Actor,
    context::subscriber,
    grants::Revocation,
    jobs::{self, Task},
    profile,
    secrets::{digest, hash_password, random_token},
    store::{grant, password_reset, prelude::*, user},
};

pub const VALID_MINUTES: i64 = 60;

/// Does the same work for any address, so that neither answer nor time tells which accounts exist.
/// `language` is for an account that has chosen none.
pub async fn request(service: &Service, email: &str, language: Language, from: IpAddr) -> Result<()> {
    if !service.sends_mail() {
        return Err(Error::refused(msg!("This server sends no mail. Ask its operator for a reset link.")));
    }
    let email = accounts::tidy_email(email)?;
    for key in [format!("reset from {}", subscriber(from)), format!("reset for {email}")] {
        accounts::count_attempt(service, &digest(&key)).await.map_err(|error| match error {
            Error::TooMany(_) => Error::TooMany(msg!("Too many reset links were asked for. Try again in 15 minutes.")),
            other => other,
        })?;
    }
    jobs::add(&service.db.writer, service.now(), vec![Task::PasswordReset { email, language }]).await
}

/// For the command line only: whoever can run that already holds the database. Returns the link's token.
pub async fn link_for_operator(service: &Service, email: &str) -> Result<String> {
    let (email, db) = (accounts::tidy_email(email)?, service.db.write().await?);
    let user = accounts::by_email(&db, &email).await?;
    let user = user.ok_or_else(|| Error::refused(msg!("No account has the address {email}.", email = email)))?;
    let token = new_link(&db, service.now(), user.id).await?;
    profile::commit_on_platform(service, db, Action::ResetLinkMade, &Actor::server(), &user).await.map(|()| token)
}

pub(crate) async fn new_link(db: &impl ConnectionTrait, now: Millis, user_id: UserId) -> Result<String> {
    let (token, expires_at) = (random_token(), now + VALID_MINUTES * MINUTE);
    insert(db, password_reset::Model { token_hash: digest(&token), user_id, expires_at }).await.map(|()| token)
}

async fn owner_of(db: &impl ConnectionTrait, now: Millis, token: &str) -> Result<UserId> {
    let link = password_reset::Entity::find_by_id(digest(token)).one(db).await?;
    link.filter(|link| link.expires_at > now).map(|link| link.user_id).ok_or(Error::NotFound)
}

/// The address of the account that a link is for.
pub async fn email_of(service: &Service, token: &str) -> Result<String> {
    let id = owner_of(&service.db.reader, service.now(), token).await?;
    Ok(user::Entity::find_by_id(id).one(&service.db.reader).await?.ok_or(Error::NotFound)?.email)
}

/// Works once, signs every browser and AI client out, and revokes the API keys.
pub async fn complete(service: &Service, token: &str, password: &SecretString) -> Result<Account> {
    let id = owner_of(&service.db.reader, service.now(), token).await?;
    profile::check_new_password(password)?;
    let hash = hash_password(password).await?;
    let db = service.db.write().await?;
    let user = profile::lock_user(&db, id).await?;
    owner_of(&db, service.now(), token).await?;
    profile::store_password(&db, id, hash, None).await?;
    // Whoever knew the old password may have linked an identity of their own.
    store::identity::Entity::delete_many().filter(store::identity::Column::UserId.eq(id)).exec(&db).await?;
    let owner = profile::owner(&user);
    // Rows before audit chains, as a call's record locks them.
    let theirs = grant::Entity::find().filter(grant::Column::UserId.eq(id)).order_by_asc(grant::Column::Id);
    theirs.lock(sea_orm::sea_query::LockType::NoKeyUpdate).all(&db).await?;
    let keys = crate::api::keys::revoke_all_of(&db, id, &owner, service.now()).await?;
    // In a savepoint and first, since the platform's chain is locked before any tenant's.
    profile::commit_on_platform(service, db.begin().await?, Action::PasswordReset, &owner, &user).await?;
    Revocation::by(owner, service.now())
        .apply_recording(&db, Condition::all().add(grant::Column::UserId.eq(id)), keys)
        .await?;
    db.commit().await?;
    Account::load(service, id).await?.ok_or(Error::NotFound)
}

pub async fn purge_expired(service: &Service) -> Result<()> {
    let expired = password_reset::Column::ExpiresAt.lte(service.now());
    password_reset::Entity::delete_many().filter(expired).exec(&service.db.writer).await?;
    Ok(())
}
