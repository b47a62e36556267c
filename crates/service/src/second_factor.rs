//! The second factor: codes from an authenticator app (RFC 6238), and recovery codes for when it is lost.
//!
//! It belongs to the account's owner. No administrator can see, set or remove it; only the server's operator can.

use plure_domain::{UserId, audit::Action, msg};
use sea_orm::DatabaseTransaction;
use secrecy::{ExposeSecret, SecretString};
use totp_rs::{Builder, Secret, Totp};
use tower_sessions::Session;

use crate::{
    Account, accounts,
    audit::Actor,
    profile,
    secrets::{digest, random_token},
    sessions,
    store::{prelude::*, recovery_code, second_factor},
};

const RECOVERY_CODES: usize = 10;
const SECRET_BYTES: usize = 20;

/// A secret that is being offered. Nothing is stored until a code proves that the app has it.
pub struct Offer {
    /// In Base32.
    pub secret: String,
    /// For the QR code.
    pub url: String,
}

fn generator(secret: &str) -> Option<Builder> {
    let secret = Secret::try_from_base32(secret).ok().filter(|secret| secret.as_bytes().len() == SECRET_BYTES)?;
    Some(Builder::new().with_secret(secret))
}

/// The half minute whose code this is, allowing for one either way.
fn step_of(secret: &str, code: &str, now: Millis) -> Option<i64> {
    let totp: Totp = generator(secret)?.build().ok()?;
    totp.check(&plain(code), now as u64 / 1_000).map(|step| step as i64)
}

/// Without the spaces and hyphens that make a code readable.
fn plain(code: &str) -> String {
    code.replace(|letter: char| letter.is_whitespace() || letter == '-', "").to_ascii_lowercase()
}

fn wrong_code() -> Error {
    Error::invalid("code", msg!("This code is wrong, or has been used. Enter the next one that the app shows."))
}

/// `earlier` is kept if it is a secret, so that a mistyped code does not mean scanning again.
pub fn offer(account: &Account, earlier: &str) -> Result<Offer> {
    account.require_owner()?;
    let fresh = || Builder::new().with_secret(rand::random::<[u8; SECRET_BYTES]>());
    let named = generator(earlier).unwrap_or_else(fresh).with_issuer(Some("Plur-e"));
    let totp = named.with_account_name(account.email.as_str()).build().map_err(Error::internal)?;
    Ok(Offer { secret: totp.secret().to_base32(), url: totp.to_url().map_err(Error::internal)? })
}

/// Signs out every other browser. Returns the recovery codes, which cannot be read again.
pub async fn turn_on(
    account: &Account,
    session: &Session,
    password: &SecretString,
    secret: &str,
    code: &str,
) -> Result<Vec<String>> {
    let service = &account.service;
    let last_step = step_of(secret, code, service.now()).ok_or_else(wrong_code)?;
    let (db, user) = profile::confirm_password(account, password).await?;
    if second_factor::Entity::find_by_id(user.id).one(&db).await?.is_some() {
        return Err(Error::refused(msg!("This account has a second factor already.")));
    }
    let secret_sealed = service.vault.seal(&secret.into());
    insert(&db, second_factor::Model { user_id: user.id, secret_sealed, last_step }).await?;
    let codes = new_recovery_codes(&db, user.id).await?;
    profile::other_sessions(user.id, Some(session)).exec(&db).await?;
    profile::commit_on_platform(service, db, Action::SecondFactorOn, &profile::owner(&user), &user).await?;
    sessions::note_second_factor(account, session).await.map(|()| codes)
}

/// The earlier ones stop working.
pub async fn renew_recovery_codes(account: &Account, password: &SecretString) -> Result<Vec<String>> {
    let (db, user) = profile::confirm_password(account, password).await?;
    second_factor::Entity::find_by_id(user.id).one(&db).await?.ok_or(Error::NotFound)?;
    let (codes, owner) = (new_recovery_codes(&db, user.id).await?, profile::owner(&user));
    profile::commit_on_platform(&account.service, db, Action::RecoveryCodesRenewed, &owner, &user).await.map(|()| codes)
}

/// Whatever requires one is then shut until another is set up.
pub async fn turn_off(account: &Account, password: &SecretString) -> Result<()> {
    let (db, user) = profile::confirm_password(account, password).await?;
    erase(&db, user.id).await?;
    profile::commit_on_platform(&account.service, db, Action::SecondFactorOff, &profile::owner(&user), &user).await
}

/// For the command line only: whoever can run that already holds the database. It signs every browser out.
pub async fn remove_for_operator(service: &Service, email: &str) -> Result<()> {
    let db = service.db.write().await?;
    let user = accounts::by_email(&db, &email.trim().to_lowercase()).await?;
    let user = user.ok_or_else(|| Error::refused(msg!("No account has the address {email}.", email = email)))?;
    erase(&db, user.id).await?;
    profile::other_sessions(user.id, None).exec(&db).await?;
    profile::commit_on_platform(service, db, Action::SecondFactorOff, &Actor::server(), &user).await
}

pub async fn recovery_codes_left(account: &Account) -> Result<u64> {
    account.require_owner()?;
    let theirs = recovery_code::Entity::find().filter(recovery_code::Column::UserId.eq(account.id));
    Ok(theirs.count(&account.service.db.reader).await?)
}

/// The second step of signing in. `code` is the app's, or a recovery code.
pub async fn pass(service: &Service, session: &Session, code: &str) -> Result<()> {
    let account = sessions::half_signed_in(service, session).await?;
    let account = account.ok_or_else(|| Error::refused(msg!("That took too long. Sign in again.")))?;
    // By account alone: whoever guesses here has the password, and may have many addresses.
    let key = digest(&format!("second factor {}", account.id));
    accounts::count_attempt(service, &key).await?;
    let db = service.db.write().await?;
    let user = profile::lock_user(&db, account.id).await?;
    let factor = second_factor::Entity::find_by_id(user.id).one(&db).await?.ok_or_else(wrong_code)?;
    // Recovery codes still work after the server's key has been lost.
    let secret = service.vault.open(&factor.secret_sealed).ok();
    let step = secret.and_then(|secret| step_of(secret.expose_secret(), code, service.now()));
    if let Some(step) = step.filter(|step| *step > factor.last_step) {
        second_factor::ActiveModel { last_step: Set(step), ..factor.into() }.update(&db).await?;
        db.commit().await?;
    } else if recovery_code::Entity::delete_by_id((user.id, digest(&plain(code)))).exec(&db).await?.rows_affected == 1 {
        profile::commit_on_platform(service, db, Action::RecoveryCodeUsed, &profile::owner(&user), &user).await?;
    } else {
        return Err(wrong_code());
    }
    accounts::forget_attempts(service, &key).await?;
    session.cycle_id().await.map_err(Error::internal)?;
    sessions::note_second_factor(&account, session).await
}

async fn erase(db: &DatabaseTransaction, user: UserId) -> Result<()> {
    second_factor::Entity::delete_by_id(user).exec(db).await?;
    recovery_code::Entity::delete_many().filter(recovery_code::Column::UserId.eq(user)).exec(db).await?;
    Ok(())
}

/// Each has 80 random bits, so a fast hash is enough.
async fn new_recovery_codes(db: &DatabaseTransaction, user_id: UserId) -> Result<Vec<String>> {
    recovery_code::Entity::delete_many().filter(recovery_code::Column::UserId.eq(user_id)).exec(db).await?;
    let grouped = |token: String| [0, 5, 10, 15].map(|at| &token[at..at + 5]).join("-");
    let codes = Vec::from_iter(std::iter::repeat_with(random_token).map(grouped).take(RECOVERY_CODES));
    let rows = codes.iter().map(|code| recovery_code::Model { user_id, hash: digest(&plain(code)) });
    insert_all(db, rows.collect()).await.map(|()| codes)
}
