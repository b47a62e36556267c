//! The first account, and signing in.

use std::net::IpAddr;

use plure_domain::{
    Problems, TenantId, UserId, msg,
    people::{self, Standing},
    tenant::NewTenant,
};
use secrecy::{ExposeSecret, SecretString};

use crate::{
    Account, MINUTE,
    audit::Actor,
    context::subscriber,
    secrets::{digest, hash_password, random_token, verify_password},
    store::{prelude::*, sign_in_attempt, user},
    tenants,
};

const FAILURES_LIMIT: u64 = 10;
const FAILURES_MINUTES: i64 = 15;

pub struct NewAccount {
    pub name: String,
    pub email: String,
    pub password: SecretString,
}

impl NewAccount {
    pub(crate) fn tidy(&mut self) -> Problems {
        let mut problems = Problems::default();
        problems.check_name("name", &mut self.name, people::NAME_LIMIT);
        problems.check_email("email", &mut self.email);
        problems.check_password("password", self.password.expose_secret());
        problems
    }

    /// Hashes the password, which is slow: do it before a transaction begins.
    pub(crate) async fn into_row(self, now: Millis) -> Result<user::Model> {
        let password_hash = Some(hash_password(&self.password).await?);
        Ok(user::Model { password_hash, ..new_row(self.name, self.email, now) })
    }
}

pub(crate) fn new_row(name: String, email: String, created_at: Millis) -> user::Model {
    user::Model {
        id: UserId::generate(),
        email,
        name,
        password_hash: None,
        language: None,
        is_staff: false,
        managed_by: TenantId::PLATFORM,
        created_at,
    }
}

/// Only an account that has an owner. One that a tenant manages is not found by its address.
pub(crate) async fn by_email(db: &impl ConnectionTrait, email: &str) -> Result<Option<user::Model>> {
    let owned = user::Entity::find().filter(user::Column::ManagedBy.eq(TenantId::PLATFORM));
    Ok(owned.filter(user::Column::Email.eq(email)).one(db).await?)
}

pub async fn any_exist(service: &Service) -> Result<bool> {
    Ok(user::Entity::find().one(&service.db.reader).await?.is_some())
}

/// While there are no accounts, makes the token of the set-up link. An earlier one stops working.
pub async fn offer_setup(service: &Service) -> Result<Option<String>> {
    let (db, platform) = tenants::lock_platform(service).await?;
    if user::Entity::find().one(&db).await?.is_some() {
        return Ok(None);
    }
    let token = random_token();
    set_setup_token(&db, platform, Some(digest(&token))).await?;
    db.commit().await?;
    Ok(Some(token))
}

pub(crate) async fn set_setup_token(
    db: &impl ConnectionTrait,
    platform: store::platform::Model,
    hash: Option<String>,
) -> Result<()> {
    store::platform::ActiveModel { setup_token_hash: Set(hash), ..platform.into() }.update(db).await?;
    Ok(())
}

fn check_token(platform: &store::platform::Model, token: &str) -> Result<()> {
    (platform.setup_token_hash == Some(digest(token))).then_some(()).ok_or(Error::NotFound)
}

pub async fn check_setup_token(service: &Service, token: &str) -> Result<()> {
    check_token(&tenants::platform(&service.db.reader).await?, token)
}

/// Creates the first account: a staff member who also administers the first tenant.
pub async fn set_up(service: &Service, token: &str, mut account: NewAccount, mut tenant: NewTenant) -> Result<Account> {
    check_setup_token(service, token).await?;
    let mut problems = account.tidy();
    problems.extend(tenant.tidy());
    problems.or_ok()?;
    let user = user::Model { is_staff: true, ..account.into_row(service.now()).await? };
    let (id, actor) = (user.id, Actor { id: Some(user.id), name: user.name.clone(), is_staff: true });

    let (db, platform) = tenants::lock_platform(service).await?;
    check_token(&platform, token)?;
    set_setup_token(&db, platform, None).await?;
    insert(&db, user).await?;
    let mut tx = tenants::create(service, db, actor, tenant, false).await?;
    insert(&tx.db, tenants::membership(&tx, id, Standing::Administrator)).await?;
    tx.changes_people();
    tx.commit().await?;
    Account::load(service, id).await?.ok_or(Error::NotFound)
}

pub(crate) fn tidy_email(typed: &str) -> Result<String> {
    let (mut email, mut problems) = (typed.to_owned(), Problems::default());
    problems.check_email("email", &mut email);
    Ok(problems.or_ok().map(|()| email)?)
}

pub async fn sign_in(service: &Service, email: &str, password: &SecretString, from: IpAddr) -> Result<Account> {
    let email = tidy_email(email)?;

    let key = digest(&format!("{email} {}", subscriber(from)));
    count_attempt(service, &key).await?;
    let user = by_email(&service.db.reader, &email).await?;
    let (id, hash) = user.map(|user| (user.id, user.password_hash)).unzip();
    let matches = verify_password(password, hash.flatten()).await?;
    let id = id
        .filter(|_| matches)
        .ok_or_else(|| Error::invalid("password", msg!("The email or the password is wrong.")))?;

    forget_attempts(service, &key).await?;
    Account::load(service, id).await?.ok_or(Error::NotFound)
}

pub(crate) async fn forget_attempts(service: &Service, key: &str) -> Result<()> {
    sign_in_attempt::Entity::delete_many()
        .filter(sign_in_attempt::Column::Key.eq(key))
        .exec(&service.db.writer)
        .await?;
    Ok(())
}

/// An attempt counts as a failure until it succeeds, so that guesses sent at once are limited too.
pub(crate) async fn count_attempt(service: &Service, key: &str) -> Result<()> {
    count_up_to(service, key, FAILURES_LIMIT).await
}

pub(crate) async fn count_up_to(service: &Service, key: &str, limit: u64) -> Result<()> {
    use sign_in_attempt::{Column, Entity, Model};
    let (db, at, id) = (&service.db.writer, service.now(), uuid::Uuid::now_v7());
    let recent = || Entity::find().filter(Column::Key.eq(key)).filter(Column::At.gt(at - FAILURES_MINUTES * MINUTE));
    if recent().count(&service.db.reader).await? < limit {
        insert(db, Model { id, key: key.to_owned(), at }).await?;
        if recent().count(db).await? <= limit {
            return Ok(());
        }
        Entity::delete_by_id(id).exec(db).await?;
    }
    Err(Error::TooMany(msg!(
        "There have been {limit} failed attempts. Try again in {minutes} minutes.",
        limit = limit,
        minutes = FAILURES_MINUTES
    )))
}

/// Forgets failed attempts that no longer count.
pub async fn purge_attempts(service: &Service) -> Result<()> {
    let old = sign_in_attempt::Column::At.lte(service.now() - FAILURES_MINUTES * MINUTE);
    sign_in_attempt::Entity::delete_many().filter(old).exec(&service.db.writer).await?;
    Ok(())
}
