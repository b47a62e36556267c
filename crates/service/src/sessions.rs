//! Browsers' sessions, in a table of ours, so that they can be revoked by user.

use plure_domain::UserId;
use time::OffsetDateTime;
use tower_sessions::{
    Expiry, Session, SessionStore,
    session::{Id, Record},
    session_store,
};
use uuid::Uuid;

use crate::{
    Account, DAY, HOUR, MINUTE,
    proof::Proof,
    secrets::digest,
    store::{prelude::*, session},
};

const USER: &str = "user";
pub(crate) const BROWSER: &str = "browser";
const PROOF: &str = "proof";
const LIFETIME: Millis = 14 * DAY;
/// Short, since a provider does not tell us when it disables someone.
const VOUCHED_FOR: Millis = 12 * HOUR;
const TIME_FOR_CODE: Millis = 10 * MINUTE;
const BROWSER_LIMIT: usize = 300;

/// Signs in the owner of `account`, who has given or just set its password. If it has a second factor, the session
/// opens nothing until [`crate::second_factor::pass`].
pub async fn start(session: &Session, account: &Account, user_agent: &str) -> Result<()> {
    account.require_owner()?;
    let now = account.service.now();
    let proof = Proof { password_at: Some(now), ..Proof::default() };
    renew(session, account.id, proof, now + LIFETIME, user_agent).await
}

/// The session gets a new id, so that one planted beforehand is worth nothing.
async fn renew(session: &Session, user: UserId, proof: Proof, until: Millis, user_agent: &str) -> Result<()> {
    session.clear().await;
    session.cycle_id().await.map_err(Error::internal)?;
    session.set_expiry(Some(Expiry::AtDateTime(moment(until))));
    let browser: String = user_agent.chars().take(BROWSER_LIMIT).collect();
    session.insert(BROWSER, browser).await.map_err(Error::internal)?;
    session.insert(PROOF, proof).await.map_err(Error::internal)?;
    session.insert(USER, user).await.map_err(Error::internal)
}

/// `same` is the account that the session has already, if the identity is its. Its password then still counts.
pub(crate) async fn vouch(
    service: &Service,
    session: &Session,
    same: Option<Account>,
    (user, identity): (UserId, Uuid),
    user_agent: &str,
) -> Result<()> {
    let until = service.now() + VOUCHED_FOR;
    let Some(mut proof) = same.and_then(|account| account.ways.proof).filter(|proof| proof.password_at.is_some())
    else {
        let proof = Proof { vouched: vec![(identity, until)], ..Proof::default() };
        return renew(session, user, proof, until, user_agent).await;
    };
    proof.vouched.retain(|(other, _)| *other != identity);
    proof.vouched.push((identity, until));
    extend(session, proof).await
}

pub(crate) async fn note_second_factor(account: &Account, session: &Session) -> Result<()> {
    extend(session, Proof { second_factor: true, ..account.ways.proof.clone().ok_or(Error::NotFound)? }).await
}

/// Adds to what a session that has the password proves. It ends when it would have.
async fn extend(session: &Session, proof: Proof) -> Result<()> {
    session.set_expiry(proof.password_at.map(|at| Expiry::AtDateTime(moment(at + LIFETIME))));
    session.insert(PROOF, proof).await.map_err(Error::internal)
}

pub async fn end(session: &Session) -> Result<()> {
    session.flush().await.map_err(Error::internal)
}

async fn holder(service: &Service, session: &Session) -> Result<Option<Account>> {
    let id = session.get(USER).await.map_err(Error::internal)?;
    match id.zip(session.get::<Proof>(PROOF).await.map_err(Error::internal)?) {
        Some((id, proof)) => Account::load_for(service, id, Some(proof)).await,
        None => Ok(None),
    }
}

/// With only what this session's proof opens.
pub async fn account(service: &Service, session: &Session) -> Result<Option<Account>> {
    Ok(holder(service, session).await?.filter(|account| !account.ways.awaits_code()))
}

pub(crate) async fn half_signed_in(service: &Service, session: &Session) -> Result<Option<Account>> {
    let is_recent = |proof: &Proof| proof.password_at.is_some_and(|at| at + TIME_FOR_CODE > service.now());
    let waiting = holder(service, session).await?.filter(|account| account.ways.awaits_code());
    Ok(waiting.filter(|account| account.ways.proof.as_ref().is_some_and(is_recent)))
}

/// Whether the password has been given, and the second factor's code is next.
pub async fn awaits_code(service: &Service, session: &Session) -> Result<bool> {
    Ok(half_signed_in(service, session).await?.is_some())
}

pub async fn purge_expired(service: &Service) -> Result<()> {
    session::Entity::delete_many()
        .filter(session::Column::ExpiresAt.lte(service.now()))
        .exec(&service.db.writer)
        .await?;
    Ok(())
}

fn moment(at: Millis) -> OffsetDateTime {
    OffsetDateTime::UNIX_EPOCH + time::Duration::milliseconds(at)
}

fn millis(moment: OffsetDateTime) -> Millis {
    moment.unix_timestamp() * 1_000
}

/// Only the hash is stored, so that a copy of the database signs nobody in.
pub(crate) fn id_hash(id: &Id) -> String {
    digest(&id.to_string())
}

#[derive(Clone)]
pub struct Store(pub Service);

impl std::fmt::Debug for Store {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("sessions::Store")
    }
}

fn backend(error: impl ToString) -> session_store::Error {
    session_store::Error::Backend(error.to_string())
}

#[async_trait::async_trait]
impl SessionStore for Store {
    async fn create(&self, record: &mut Record) -> session_store::Result<()> {
        let user = record.data.get(USER).cloned().unwrap_or_default();
        let row = session::Model {
            id_hash: id_hash(&record.id),
            user_id: serde_json::from_value::<UserId>(user).map_err(backend)?,
            data: Json(record.data.clone()),
            created_at: self.0.now(),
            expires_at: millis(record.expiry_date),
        };
        insert(&self.0.db.writer, row).await.map_err(backend)
    }

    /// Only updates, so that a request in flight cannot bring back a session that was just revoked.
    async fn save(&self, record: &Record) -> session_store::Result<()> {
        let update =
            session::Entity::update_many().col_expr(session::Column::Data, Expr::value(Json(record.data.clone())));
        update
            .filter(session::Column::IdHash.eq(id_hash(&record.id)))
            .exec(&self.0.db.writer)
            .await
            .map(drop)
            .map_err(backend)
    }

    async fn load(&self, id: &Id) -> session_store::Result<Option<Record>> {
        let row = session::Entity::find_by_id(id_hash(id)).one(&self.0.db.reader).await.map_err(backend)?;
        let live = row.filter(|row| row.expires_at > self.0.now());
        Ok(live.map(|row| Record { id: *id, data: row.data.0, expiry_date: moment(row.expires_at) }))
    }

    async fn delete(&self, id: &Id) -> session_store::Result<()> {
        session::Entity::delete_by_id(id_hash(id)).exec(&self.0.db.writer).await.map(drop).map_err(backend)
    }
}
