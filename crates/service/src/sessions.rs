//! Browsers' sessions, in a table of ours, so that they can be revoked by user.

use plure_domain::UserId;
use time::OffsetDateTime;
use tower_sessions::{
    Expiry, Session, SessionStore,
    session::{Id, Record},
    session_store,
};

use crate::{
    Account, DAY,
    secrets::digest,
    store::{prelude::*, session},
};

const USER: &str = "user";
pub(crate) const BROWSER: &str = "browser";
const LIFETIME: Millis = 14 * DAY;
const BROWSER_LIMIT: usize = 300;

/// Signs `account` in. The session gets a new id, so that one planted beforehand is worth nothing.
pub async fn start(session: &Session, account: &Account, user_agent: &str) -> Result<()> {
    session.flush().await.map_err(Error::internal)?;
    session.cycle_id().await.map_err(Error::internal)?;
    session.set_expiry(Some(Expiry::AtDateTime(moment(account.service.now() + LIFETIME))));
    let browser: String = user_agent.chars().take(BROWSER_LIMIT).collect();
    session.insert(BROWSER, browser).await.map_err(Error::internal)?;
    session.insert(USER, account.id).await.map_err(Error::internal)
}

pub async fn end(session: &Session) -> Result<()> {
    session.flush().await.map_err(Error::internal)
}

pub async fn account(service: &Service, session: &Session) -> Result<Option<Account>> {
    match session.get(USER).await.map_err(Error::internal)? {
        Some(id) => Account::load(service, id).await,
        None => Ok(None),
    }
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
