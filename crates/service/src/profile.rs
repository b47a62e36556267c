//! What people change on their own account. No administrator can do any of this for them.

use plure_domain::{
    Problems, TenantId, UserId,
    audit::{Action, ObjectKind},
    msg,
    people::{self, Language},
};
use sea_orm::{DatabaseTransaction, TransactionTrait};
use secrecy::{ExposeSecret, SecretString};
use serde_json::json;
use tower_sessions::Session;

use crate::{
    Account, accounts,
    audit::{self, Actor},
    secrets::{digest, hash_password, verify_password},
    sessions,
    store::{membership, password_reset, prelude::*, session, tenant, user},
    tenants,
};

/// One signed-in session.
#[derive(Clone, Debug)]
pub struct Browser {
    /// Names it for [`sign_out_browser`], and is of no use for signing in.
    pub handle: String,
    pub user_agent: String,
    pub signed_in_at: Millis,
    pub is_current: bool,
}

/// A new name shows in the audit log of the platform and of each of their tenants. Older rows keep the old one.
pub async fn update(account: &Account, name: &str, language: Option<Language>) -> Result<()> {
    if !account.is_managed() {
        account.require_owner()?;
    }
    let (mut name, mut problems) = (name.to_owned(), Problems::default());
    problems.check_name("name", &mut name, people::NAME_LIMIT);
    problems.or_ok()?;
    let (service, id) = (&account.service, account.id);
    let db = service.db.write().await?;
    // Written only together with the revisions below, or a stale tab could undo a rename behind the policies' backs.
    let new_name = if name == account.name { Default::default() } else { Set(name.clone()) };
    let language = Set(language.map(Key));
    user::ActiveModel { id: Set(id), name: new_name, language, ..Default::default() }.update(&db).await?;
    if name != account.name {
        let actor = Actor { id: Some(id), name: name.clone(), is_staff: false };
        let renamed = || {
            let event = Event::new(Action::PersonRenamed, ObjectKind::Person, id.0, &name);
            event.change(json!({"name": account.name}), json!({"name": name}))
        };
        let theirs = membership::Entity::find()
            .filter(membership::Column::UserId.eq(id))
            .filter(membership::Column::Active.eq(true));
        let theirs = theirs.select_only().column(membership::Column::TenantId).into_query();
        // The order in which everything else locks them: the tenants' rows, the platform's chain, then theirs.
        let locked = tenants::lock(&db, tenant::Entity::find().filter(tenant::Column::Id.in_subquery(theirs))).await?;
        let row = renamed().into_row(TenantId::PLATFORM, &actor, service.now());
        audit::append(&db, TenantId::PLATFORM, vec![row]).await?;
        for tenant in locked {
            let mut tx = Transaction::within(service, db.begin().await?, tenant.id, actor.clone()).await?;
            tx.changes_people();
            tx.commit_with(renamed()).await?;
        }
    }
    Ok(db.commit().await?)
}

/// Signs out every browser but the one of `session`.
pub async fn change_password(
    account: &Account,
    session: &Session,
    current: &SecretString,
    new: &SecretString,
) -> Result<()> {
    account.require_owner()?;
    check_new_password(new)?;
    let user = check_password(account, current).await?;
    let hash = hash_password(new).await?;
    let db = lock_unchanged(account, &user).await?;
    store_password(&db, user.id, hash, Some(session)).await?;
    commit_on_platform(&account.service, db, Action::PasswordChanged, &owner(&user), &user).await
}

/// Opens a transaction that holds the account, for a change to how it is signed in to.
pub(crate) async fn confirm_password(
    account: &Account,
    current: &SecretString,
) -> Result<(DatabaseTransaction, user::Model)> {
    account.require_owner()?;
    let user = check_password(account, current).await?;
    Ok((lock_unchanged(account, &user).await?, user))
}

fn wrong_password() -> Error {
    Error::invalid("current_password", msg!("This is not your current password."))
}

async fn check_password(account: &Account, current: &SecretString) -> Result<user::Model> {
    let service = &account.service;
    let key = digest(&format!("change password {}", account.id));
    accounts::count_attempt(service, &key).await?;
    let user = user::Entity::find_by_id(account.id).one(&service.db.reader).await?.ok_or(Error::NotFound)?;
    if !verify_password(current, user.password_hash.clone()).await? {
        return Err(wrong_password());
    }
    accounts::forget_attempts(service, &key).await.map(|()| user)
}

/// A reset that came in between must not be undone by someone who knew only the old password.
async fn lock_unchanged(account: &Account, user: &user::Model) -> Result<DatabaseTransaction> {
    let db = account.service.db.write().await?;
    (lock_user(&db, user.id).await?.password_hash == user.password_hash).then_some(db).ok_or_else(wrong_password)
}

pub(crate) fn check_new_password(password: &SecretString) -> Result<()> {
    let mut problems = Problems::default();
    problems.check_password("password", password.expose_secret());
    Ok(problems.or_ok()?)
}

pub(crate) async fn lock_user(db: &DatabaseTransaction, id: UserId) -> Result<user::Model> {
    let locked = user::Entity::find_by_id(id).lock(sea_orm::sea_query::LockType::NoKeyUpdate);
    locked.one(db).await?.ok_or(Error::NotFound)
}

/// Also ends every other way into the account: reset links, and the sessions other than `keep`.
pub(crate) async fn store_password(
    db: &DatabaseTransaction,
    id: UserId,
    hash: String,
    keep: Option<&Session>,
) -> Result<()> {
    user::ActiveModel { id: Set(id), password_hash: Set(Some(hash)), ..Default::default() }.update(db).await?;
    password_reset::Entity::delete_many().filter(password_reset::Column::UserId.eq(id)).exec(db).await?;
    other_sessions(id, keep).exec(db).await?;
    Ok(())
}

pub(crate) fn owner(user: &user::Model) -> Actor {
    Actor { id: Some(user.id), name: user.name.clone(), is_staff: false }
}

/// An account belongs to no one tenant, so what happens to it goes in the platform's log.
pub(crate) async fn commit_on_platform(
    service: &Service,
    db: DatabaseTransaction,
    action: Action,
    actor: &Actor,
    user: &user::Model,
) -> Result<()> {
    let event = Event::new(action, ObjectKind::Person, user.id.0, &user.email);
    audit::append(&db, TenantId::PLATFORM, vec![event.into_row(TenantId::PLATFORM, actor, service.now())]).await?;
    Ok(db.commit().await?)
}

fn handle(session: &Session) -> Option<String> {
    session.id().as_ref().map(sessions::id_hash)
}

pub(crate) fn other_sessions(user: UserId, current: Option<&Session>) -> sea_orm::DeleteMany<session::Entity> {
    session::Entity::delete_many()
        .filter(session::Column::UserId.eq(user))
        .apply_if(current.and_then(handle), |others, current| others.filter(session::Column::IdHash.ne(current)))
}

/// The current one first, then the latest.
pub async fn browsers(account: &Account, session: &Session) -> Result<Vec<Browser>> {
    account.require_owner()?;
    let live = session::Entity::find()
        .filter(session::Column::UserId.eq(account.id))
        .filter(session::Column::ExpiresAt.gt(account.service.now()));
    let current = handle(session);
    let browser = |row: session::Model| Browser {
        user_agent: row.data.0.get(sessions::BROWSER).and_then(|text| text.as_str()).unwrap_or_default().to_owned(),
        signed_in_at: row.created_at,
        is_current: current.as_ref() == Some(&row.id_hash),
        handle: row.id_hash,
    };
    let mut browsers: Vec<_> = live.all(&account.service.db.reader).await?.into_iter().map(browser).collect();
    browsers.sort_by_key(|browser| std::cmp::Reverse((browser.is_current, browser.signed_in_at)));
    Ok(browsers)
}

pub async fn sign_out_browser(account: &Account, session: &Session, handle: &str) -> Result<()> {
    let browsers = browsers(account, session).await?;
    let browser = browsers.into_iter().find(|browser| browser.handle == handle).ok_or(Error::NotFound)?;
    session::Entity::delete_by_id(browser.handle).exec(&account.service.db.writer).await?;
    Ok(())
}

pub async fn sign_out_other_browsers(account: &Account, session: &Session) -> Result<()> {
    account.require_owner()?;
    other_sessions(account.id, Some(session)).exec(&account.service.db.writer).await?;
    Ok(())
}
