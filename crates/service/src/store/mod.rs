//! The connection, and the entities.

mod calls;
mod columns;
mod connections;
mod copilot;
mod definitions;
mod foundation;
mod grants;
mod knowledge;
mod people;
mod records;
mod staff;
mod upstream;

use std::{path::PathBuf, time::Duration};

pub use calls::*;
pub use columns::{Json, Key};
pub use connections::*;
pub use copilot::*;
pub use definitions::*;
pub use foundation::*;
pub use grants::*;
pub use knowledge::*;
pub use people::*;
use plure_migrations::{Migrator, MigratorTrait};
pub use records::*;
use sea_orm::{
    AccessMode, ActiveModelTrait, ConnectOptions, ConnectionTrait, DatabaseConnection, DatabaseTransaction, DbBackend,
    EntityTrait, IntoActiveModel, IsolationLevel, Iterable, SqliteTransactionMode, Statement, TransactionOptions,
    TransactionTrait, Value,
    sqlx::sqlite::{SqliteJournalMode, SqliteSynchronous},
};
use secrecy::{ExposeSecret, SecretString};
pub use staff::*;
pub use upstream::*;

use crate::Result;

/// What an operation needs in order to write queries.
pub mod prelude {
    pub use sea_orm::{
        ActiveModelTrait, ActiveValue::Set, ColumnTrait, Condition, ConnectionTrait, EntityTrait, FromQueryResult,
        IntoActiveModel, PaginatorTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait, sea_query::Expr,
    };

    pub(crate) use super::{Json, Key, insert, insert_all, sql};
    pub(crate) use crate::{Error, Millis, OpContext, Result, Service, audit::Event, store, transaction::Transaction};
}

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
}

/// Any number that this program alone uses for an advisory lock: "plure" in ASCII.
const MIGRATION_LOCK: i64 = 0x70_6c_75_72_65;
const SQLITE_READERS: u32 = 4;
const POSTGRES_CONNECTIONS: u32 = 16;
/// Below both databases' limits on the values of one statement.
const VALUES_PER_STATEMENT: usize = 16_000;

impl Database {
    pub async fn open(location: &Location) -> Result<Self> {
        let writer = connect(location, 1).await?;
        let reader = match location {
            Location::Sqlite(_) => connect(location, SQLITE_READERS).await?,
            Location::Postgres(_) => writer.clone(),
        };
        let database = Self { reader, writer };
        let transaction = database.write().await?;
        if transaction.get_database_backend() == DbBackend::Postgres {
            // Replicas start together.
            transaction.execute_unprepared(&format!("SELECT pg_advisory_xact_lock({MIGRATION_LOCK})")).await?;
        }
        Migrator::up(&transaction, None).await?;
        transaction.commit().await?;
        Ok(database)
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
}

async fn connect(location: &Location, sqlite_connections: u32) -> Result<DatabaseConnection> {
    let mut options = match location {
        Location::Postgres(url) => {
            let mut options = ConnectOptions::new(url.expose_secret());
            options.max_connections(POSTGRES_CONNECTIONS);
            options
        }
        Location::Sqlite(path) => {
            let path = path.clone();
            // The path is given apart from the URL, where its characters would need escaping.
            let mut options = ConnectOptions::new("sqlite://plure.db");
            options.max_connections(sqlite_connections).test_before_acquire(false).map_sqlx_sqlite_opts(
                move |sqlite| {
                    sqlite
                        .filename(&path)
                        .create_if_missing(true)
                        .journal_mode(SqliteJournalMode::Wal)
                        .synchronous(SqliteSynchronous::Full)
                        // In KiB. Each connection has its own, and behind them is the system's cache.
                        .pragma("cache_size", "-1024")
                        .busy_timeout(Duration::from_secs(30))
                },
            );
            options
        }
    };
    options.sqlx_logging(false);
    Ok(sea_orm::Database::connect(options).await?)
}

/// A statement that both databases read alike, with `$1`, `$2`, … for its values.
pub fn sql<const N: usize>(db: &impl ConnectionTrait, text: &str, values: [Value; N]) -> Statement {
    Statement::from_sql_and_values(db.get_database_backend(), text, values)
}

type ModelOf<A> = <<A as ActiveModelTrait>::Entity as EntityTrait>::Model;

pub async fn insert<A>(db: &impl ConnectionTrait, row: impl IntoActiveModel<A>) -> Result<()>
where
    A: ActiveModelTrait + Send,
    ModelOf<A>: IntoActiveModel<A>,
{
    A::Entity::insert(row.into_active_model()).exec_without_returning(db).await?;
    Ok(())
}

/// Inserts any number of rows, in as few statements as the databases allow.
pub async fn insert_all<A>(db: &impl ConnectionTrait, rows: Vec<impl IntoActiveModel<A>>) -> Result<()>
where
    A: ActiveModelTrait + Send,
    ModelOf<A>: IntoActiveModel<A>,
{
    let per_statement = VALUES_PER_STATEMENT / <A::Entity as EntityTrait>::Column::iter().count();
    let mut rows = rows.into_iter().map(IntoActiveModel::into_active_model).collect::<Vec<_>>().into_iter();
    while rows.len() > 0 {
        A::Entity::insert_many(rows.by_ref().take(per_statement)).exec_without_returning(db).await?;
    }
    Ok(())
}

/// Declares a sea-orm entity with no relations, in a module of its own.
macro_rules! entity {
    ($(#[$meta:meta])* $module:ident in $table:literal { $($fields:tt)* }) => {
        $(#[$meta])*
        pub mod $module {
            use sea_orm::{
                ActiveModelBehavior, DeriveEntityModel, DerivePrimaryKey, DeriveRelation, EntityTrait, EnumIter,
                PrimaryKeyTrait,
            };

            #[allow(unused_imports, reason = "some entities have only plain columns")]
            use super::*;

            #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
            #[sea_orm(table_name = $table)]
            pub struct Model { $($fields)* }

            #[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
            pub enum Relation {}

            impl ActiveModelBehavior for ActiveModel {}
        }
    };
}
use entity;
