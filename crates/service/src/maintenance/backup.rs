//! Copying a database as it is at one moment, a row at a time, while servers go on working.

use std::io::Write;

use futures_util::{StreamExt, TryStreamExt, stream::BoxStream};
use sea_orm::{
    DatabaseConnection, DbBackend, DbErr, QueryResult, RuntimeErr,
    sqlx::{self, AssertSqlSafe},
};

use super::{
    archive::{Header, Summary, Writer},
    schema::{APPLIED_MIGRATIONS, Schema},
};
use crate::{Clock, Error, Location, Result, store::Database};

/// sqlx's own transaction, since sea-orm would fetch a whole table before it gave the first row.
enum Snapshot {
    Sqlite(sqlx::Transaction<'static, sqlx::Sqlite>),
    Postgres(sqlx::Transaction<'static, sqlx::Postgres>),
}

fn failed(cause: sqlx::Error) -> Error {
    DbErr::Query(RuntimeErr::SqlxError(cause.into())).into()
}

impl Snapshot {
    async fn of(db: &DatabaseConnection) -> Result<Self> {
        let begun = match db.get_database_backend() {
            DbBackend::Postgres => {
                let begin = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
                db.get_postgres_connection_pool().begin_with(begin).await.map(Self::Postgres)
            }
            _ => db.get_sqlite_connection_pool().begin().await.map(Self::Sqlite),
        };
        begun.map_err(failed)
    }

    /// `query` holds nothing but quoted names from the catalog.
    fn rows(&mut self, query: &str) -> BoxStream<'_, Result<QueryResult>> {
        let query = AssertSqlSafe(query.to_owned());
        match self {
            Self::Sqlite(db) => sqlx::query(query).fetch(&mut **db).map_ok(QueryResult::from).map_err(failed).boxed(),
            Self::Postgres(db) => sqlx::query(query).fetch(&mut **db).map_ok(QueryResult::from).map_err(failed).boxed(),
        }
    }
}

/// It does not migrate, so a new version can back up an old one's database before it upgrades it.
pub async fn backup(location: &Location, output: impl Write) -> Result<Summary> {
    let database = Database::unmigrated(location).await?;
    let copied = copy(&database.reader, output).await;
    database.close().await?;
    copied
}

async fn copy(db: &DatabaseConnection, output: impl Write) -> Result<Summary> {
    let mut snapshot = Snapshot::of(db).await?;
    let catalog: Vec<_> = snapshot.rows(Schema::query(db.get_database_backend())).try_collect().await?;
    let schema = Schema::of_rows(&catalog)?.require_ours()?;
    let applied: Vec<_> = snapshot.rows(APPLIED_MIGRATIONS).try_collect().await?;
    let migrations = applied.iter().map(|row| row.try_get_by_index(0)).collect::<Result<_, _>>()?;

    let (version, made_at) = (env!("CARGO_PKG_VERSION").to_owned(), Clock::default().now());
    let mut writer = Writer::new(output, Header { version, made_at, migrations })?;
    for table in schema.tables {
        writer.table(table.name.clone(), table.columns.iter().map(|column| column.name.clone()).collect())?;
        let mut rows = snapshot.rows(&table.query());
        while let Some(row) = rows.try_next().await? {
            let values = table.columns.iter().enumerate().map(|(at, column)| column.read(&row, at));
            writer.row(&values.collect::<Result<Vec<_>>>()?)?;
        }
    }
    writer.finish()
}
