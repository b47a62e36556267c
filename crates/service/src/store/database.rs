//! Connecting, migrating and beginning transactions.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
    time::Duration,
};

use plure_migrations::{Migrator, MigratorTrait};
use sea_orm::{
    AccessMode, ConnectOptions, ConnectionTrait, DatabaseConnection, DatabaseTransaction, DbBackend, DbErr,
    IsolationLevel, SqliteTransactionMode, TransactionOptions, TransactionTrait,
    sqlx::{
        self,
        sqlite::{SqliteJournalMode, SqliteLockingMode, SqliteSynchronous},
    },
};
use secrecy::{ExposeSecret, SecretString};

use super::{direct::Direct, sql};
use crate::{Error, Result};

#[derive(Clone, Debug)]
pub enum Location {
    Sqlite(PathBuf),
    Postgres(SecretString),
}

#[derive(Clone)]
pub struct Database {
    pub reader: DatabaseConnection,
    /// On SQLite, one connection: writers queue here instead of meeting "database is locked".
    pub writer: DatabaseConnection,
    /// On SQLite, once it is migrated.
    pub direct: Option<Arc<Direct>>,
    identity: Identity,
}

/// What [`IDENTITY`] gave when the server started.
type Identity = Arc<OnceLock<String>>;

#[derive(Clone)]
enum Company {
    Serving(Identity),
    Shared,
    Alone,
}

/// Any number that this program alone uses for an advisory lock: "plure" in ASCII.
const MIGRATION_LOCK: i64 = 0x70_6c_75_72_65;
const SQLITE_READERS: u32 = 4;
pub const POSTGRES_CONNECTIONS: u32 = 16;
/// How a server's connections show in `pg_stat_activity`.
const APPLICATION_NAME: &str = "plure";
/// How long a request waits for PostgreSQL to come back, or for a free connection.
const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(10);
/// A connection that worked this recently is used without a ping, which would cost a round trip.
const KNOWN_ALIVE: Duration = Duration::from_millis(100);
/// How long a server that has just been stopped may take to let go.
const LETTING_GO: Duration = Duration::from_secs(2);
/// A rotation changes the first part, and a restore the second.
const IDENTITY: &str = "SELECT key_fingerprint || tableoid::text FROM platform";
/// A replica that vanishes in mid-transaction would otherwise keep its locks, and so stop the others, for hours.
const LIMIT_IDLING: &str = "SELECT set_config('idle_in_transaction_session_timeout', '20s', false) \
    WHERE current_setting('idle_in_transaction_session_timeout') = '0'";
const SQLITE_BUSY: &str = "5";
/// CORRUPT and NOTADB.
const SQLITE_DAMAGED: [&str; 2] = ["11", "26"];

impl Database {
    /// Connects, and brings the schema up to date.
    pub async fn open(location: &Location) -> Result<Self> {
        let identity = Identity::default();
        let database = Self { identity: identity.clone(), ..Self::among(location, Company::Serving(identity)).await? };
        let transaction = database.begin_migrating().await?;
        migrate(&transaction).await?;
        transaction.commit().await?;
        let Location::Sqlite(path) = location else { return Ok(database) };
        Ok(Self { direct: Some(Direct::open(path).map_err(Error::internal)?.into()), ..database })
    }

    pub async fn unmigrated(location: &Location) -> Result<Self> {
        Self::among(location, Company::Shared).await
    }

    /// From now on, connections are refused if the database has been restored or its key rotated. That can happen
    /// round a replica which is cut off from PostgreSQL, since it looks like one that has stopped.
    pub async fn remember_identity(&self) -> Result<()> {
        let db = &self.reader;
        if db.get_database_backend() == DbBackend::Postgres
            && let Some(row) = db.query_one_raw(sql(db, IDENTITY, [])).await?
        {
            _ = self.identity.set(row.try_get_by_index(0)?);
        }
        Ok(())
    }

    async fn among(location: &Location, company: Company) -> Result<Self> {
        let writer = connect(location, 1, company.clone()).await?;
        let reader = match location {
            Location::Sqlite(_) => connect(location, SQLITE_READERS, company).await?,
            Location::Postgres(_) => writer.clone(),
        };
        Ok(Self { reader, writer, direct: None, identity: Identity::default() })
    }

    /// Does `work` in one transaction, unless a server runs: that would go on with its old key and its old snapshots.
    /// One that starts meanwhile waits for it. On SQLite, foreign keys are not enforced in it.
    pub async fn alone<T>(location: &Location, work: impl AsyncFnOnce(&DatabaseTransaction) -> Result<T>) -> Result<T> {
        let in_use = || Error::internal("a server is using the database; stop every replica first");
        let is_busy = |error: &Error| error.database_code().as_deref() == Some(SQLITE_BUSY);
        let begin = async {
            let writer = connect(location, 1, Company::Alone).await?;
            let database = Self { reader: writer.clone(), writer, direct: None, identity: Identity::default() };
            database.begin_migrating().await.map(|transaction| (database, transaction))
        };
        let (database, transaction) = begin.await.map_err(|error| if is_busy(&error) { in_use() } else { error })?;
        let outcome = async move {
            if transaction.get_database_backend() == DbBackend::Postgres && has_servers(&transaction).await? {
                tokio::time::sleep(LETTING_GO).await;
                if has_servers(&transaction).await? {
                    return Err(in_use());
                }
            }
            let done = work(&transaction).await?;
            Ok(transaction.commit().await.map(|()| done)?)
        };
        let outcome = outcome.await;
        database.close().await.and(outcome)
    }

    async fn begin_migrating(&self) -> Result<DatabaseTransaction> {
        let transaction = self.write().await?;
        if transaction.get_database_backend() == DbBackend::Postgres {
            // Replicas start together.
            transaction.execute_unprepared(&format!("SELECT pg_advisory_xact_lock({MIGRATION_LOCK})")).await?;
        }
        Ok(transaction)
    }

    /// For what is not audited, such as sessions. Operations use [`crate::transaction::Transaction`].
    pub async fn write(&self) -> Result<DatabaseTransaction> {
        let mode = Some(SqliteTransactionMode::Immediate);
        let options = TransactionOptions { sqlite_transaction_mode: mode, ..Default::default() };
        Ok(self.writer.begin_with_options(options).await?)
    }

    /// For several reads that must see the same moment.
    pub async fn snapshot(&self) -> Result<DatabaseTransaction> {
        Ok(match self.reader.get_database_backend() {
            DbBackend::Postgres => {
                self.reader.begin_with_config(Some(IsolationLevel::RepeatableRead), Some(AccessMode::ReadOnly)).await?
            }
            _ => self.reader.begin().await?,
        })
    }

    /// Waits for work under way, and leaves SQLite as one file.
    pub async fn close(&self) -> Result<()> {
        self.direct.iter().for_each(|direct| direct.close());
        self.reader.close_by_ref().await?;
        Ok(self.writer.close_by_ref().await?)
    }
}

pub async fn migrate(db: &DatabaseTransaction) -> Result<()> {
    let applied = Migrator::get_migration_models(db).await?;
    check_known("the database", applied.iter().map(|migration| &migration.version))?;
    Ok(Migrator::up(db, None).await?)
}

/// In the order in which they run.
pub fn known_migrations() -> Vec<String> {
    Migrator::migrations().iter().map(|migration| migration.name().to_owned()).collect()
}

/// An older program could overlook a newer one's limits, so it does not try.
pub fn check_known<'a>(what: &str, migrations: impl IntoIterator<Item = &'a String>) -> Result<()> {
    let known = known_migrations();
    migrations.into_iter().find(|name| !known.contains(name)).map_or(Ok(()), |name| {
        Err(Error::internal(format!(
            "{what} is from a newer version of plure than this {} (it has the migration {name}); use that version",
            env!("CARGO_PKG_VERSION")
        )))
    })
}

async fn has_servers(db: &DatabaseTransaction) -> Result<bool> {
    db.execute_unprepared("SELECT pg_stat_clear_snapshot()").await?;
    let query = "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND application_name = $1";
    Ok(db.query_one_raw(sql(db, query, [APPLICATION_NAME.into()])).await?.is_some())
}

async fn admit(connection: &mut sqlx::PgConnection, identity: Identity) -> Result<(), sqlx::Error> {
    sqlx::query(LIMIT_IDLING).execute(&mut *connection).await?;
    if let Some(known) = identity.get()
        && *known != sqlx::query_scalar::<_, String>(IDENTITY).fetch_one(connection).await?
    {
        let advice = "the database was restored or its key rotated since this server started; restart the server";
        return Err(sqlx::Error::Configuration(advice.into()));
    }
    Ok(())
}

/// SQLite would let every user of the machine read a new file. It gives `-wal` and `-shm` the mode that it finds.
fn create_privately(path: &Path) {
    let mut options = std::fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    // Mostly the file exists. Any other obstacle is one for SQLite too, which reports it.
    options.write(true).create_new(true).open(path).ok();
}

async fn connect(location: &Location, sqlite_connections: u32, company: Company) -> Result<DatabaseConnection> {
    let is_alone = matches!(company, Company::Alone);
    let mut options = match location {
        Location::Postgres(url) => {
            let mut options = ConnectOptions::new(url.expose_secret());
            (options.max_connections(POSTGRES_CONNECTIONS).acquire_timeout(ACQUIRE_TIMEOUT))
                .test_before_acquire_if_idle_for(KNOWN_ALIVE)
                .set_application_name(if is_alone { "plure maintenance" } else { APPLICATION_NAME });
            if let Company::Serving(identity) = company {
                options.map_sqlx_postgres_pool_opts(move |pool| {
                    let identity = identity.clone();
                    pool.after_connect(move |connection, _| Box::pin(admit(connection, identity.clone())))
                });
            }
            options
        }
        Location::Sqlite(path) => {
            create_privately(path);
            let path = path.clone();
            // The path is given apart from the URL, where its characters would need escaping.
            let mut options = ConnectOptions::new("sqlite://plure.db");
            options.max_connections(sqlite_connections).test_before_acquire(false).map_sqlx_sqlite_opts(
                move |sqlite| {
                    let sqlite = sqlite
                        .filename(&path)
                        .create_if_missing(true)
                        .journal_mode(SqliteJournalMode::Wal)
                        .synchronous(SqliteSynchronous::Full)
                        // In KiB. Each connection has its own, and behind them is the system's cache.
                        .pragma("cache_size", "-1024");
                    match company {
                        Company::Serving(_) | Company::Shared => sqlite.busy_timeout(Duration::from_secs(30)),
                        Company::Alone => sqlite
                            .busy_timeout(LETTING_GO)
                            .locking_mode(SqliteLockingMode::Exclusive)
                            .foreign_keys(false),
                    }
                },
            );
            options
        }
    };
    // One is always open, by which an idle server can be told from none.
    options.min_connections(1).sqlx_logging(false);
    sea_orm::Database::connect(options).await.map_err(|error| match error {
        // The pool tries again until its time is up, and keeps the cause to itself.
        DbErr::Conn(sea_orm::RuntimeErr::SqlxError(cause)) if matches!(*cause, sea_orm::SqlxError::PoolTimedOut) => {
            Error::internal("the database server takes no connections; check that it runs, and its host and port")
        }
        other => match Error::from(other) {
            error if error.database_code().is_some_and(|code| SQLITE_DAMAGED.contains(&code.as_str())) => {
                Error::internal("the file is damaged; move it away with its -wal and -shm files, and restore a backup")
            }
            error => error,
        },
    })
}
