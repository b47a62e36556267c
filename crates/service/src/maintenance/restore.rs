//! Putting a backup into a database of either kind, in one transaction: whatever fails, nothing has changed.

use std::io::Read;

use plure_migrations::{Migrator, MigratorTrait};
use sea_orm::{
    DatabaseTransaction, DbBackend, Value,
    sea_query::{Alias, Query},
};

use super::{
    archive::{Entry, Reader, Summary, damaged},
    schema::{Column, Schema, quoted},
};
use crate::{
    Location,
    store::{Database, VALUES_PER_STATEMENT, database::known_migrations, prelude::*},
};

const ROWS_AT_ONCE: usize = 100;
const BYTES_AT_ONCE: usize = 1 << 20;

/// What becomes of a database that already has accounts.
#[derive(Clone, Copy, PartialEq)]
pub enum Existing {
    Keep,
    Replace,
}

/// An older backup is loaded into the schema of its time, and then migrated.
pub async fn restore(location: &Location, input: impl Read, existing: Existing) -> Result<Summary> {
    let mut reader = Reader::new(input)?;
    Database::alone(location, async |db| replace(db, &mut reader, existing).await).await?;
    Ok(reader.summary)
}

fn other_build(difference: &str) -> Error {
    Error::internal(format!(
        "the backup is from a build with another schema ({difference}); restore it with that build"
    ))
}

async fn replace(db: &DatabaseTransaction, reader: &mut Reader<impl Read>, existing: Existing) -> Result<()> {
    let theirs = &reader.summary.header.migrations;
    if theirs.is_empty() || !known_migrations().iter().take(theirs.len()).all(|name| theirs.contains(name)) {
        return Err(other_build("its migrations differ"));
    }
    clear(db, existing).await?;
    Migrator::up(db, Some(theirs.len() as u32)).await?;
    let schema = Schema::of(db).await?;
    let foreign_keys = drop_foreign_keys(db).await?;
    load(db, &schema, reader).await?;
    if reader.summary.tables != schema.tables.len() as u64 {
        return Err(other_build("it lacks a table"));
    }
    if db.get_database_backend() == DbBackend::Postgres {
        let statistics = schema.tables.iter().map(|table| format!("ANALYZE {}", quoted(&table.name)));
        for statement in statistics.chain(foreign_keys) {
            db.execute_unprepared(&statement).await?;
        }
    } else if db.query_one_raw(sql(db, "PRAGMA foreign_key_check", [])).await?.is_some() {
        return Err(damaged("a row refers to one that is not there"));
    }
    Ok(Migrator::up(db, None).await?)
}

async fn clear(db: &DatabaseTransaction, existing: Existing) -> Result<()> {
    let schema = Schema::of(db).await?;
    if schema.tables.is_empty() {
        return Ok(());
    } else if !schema.is_ours() {
        return Err(Error::internal("the database holds another program's tables; give plure one of its own"));
    }
    if existing == Existing::Keep && db.query_one_raw(sql(db, "SELECT 1 FROM users LIMIT 1", [])).await?.is_some() {
        return Err(Error::internal("the database already has accounts; add --replace to overwrite all that it holds"));
    }
    schema.drop_all(db).await
}

/// So that rows can come in any order. Returns the statements that put them back, and check them.
async fn drop_foreign_keys(db: &DatabaseTransaction) -> Result<Vec<String>> {
    if db.get_database_backend() != DbBackend::Postgres {
        return Ok(Vec::new());
    }
    let query = "SELECT c.conrelid::regclass::text, quote_ident(c.conname), pg_get_constraintdef(c.oid) \
        FROM pg_constraint c JOIN pg_namespace n ON n.oid = c.connamespace \
        WHERE c.contype = 'f' AND n.nspname = current_schema()";
    let mut put_back = Vec::new();
    for row in db.query_all_raw(sql(db, query, [])).await? {
        let (table, name, definition): (String, String, String) = row.try_get_many_by_index()?;
        db.execute_unprepared(&format!("ALTER TABLE {table} DROP CONSTRAINT {name}")).await?;
        put_back.push(format!("ALTER TABLE {table} ADD CONSTRAINT {name} {definition}"));
    }
    Ok(put_back)
}

async fn load(db: &DatabaseTransaction, schema: &Schema, reader: &mut Reader<impl Read>) -> Result<()> {
    let mut batch = Batch::default();
    while let Some(entry) = reader.next_entry()? {
        match entry {
            Entry::Table { name, columns } => {
                batch.store(db).await?;
                batch = Batch::of(schema, &name, &columns).ok_or_else(|| other_build(&format!("{name} differs")))?;
            }
            Entry::Row(line) => {
                batch.add(line)?;
                if batch.is_full() {
                    batch.store(db).await?;
                }
            }
        }
    }
    batch.store(db).await
}

#[derive(Default)]
struct Batch<'a> {
    table: &'a str,
    /// In the backup's order.
    columns: Vec<&'a Column>,
    rows: Vec<Vec<Value>>,
    bytes: usize,
}

impl<'a> Batch<'a> {
    fn of(schema: &'a Schema, name: &str, columns: &[String]) -> Option<Self> {
        let table = schema.table(name).filter(|table| table.columns.len() == columns.len())?;
        let column = |name: &String| table.columns.iter().find(|column| column.name == *name);
        Some(Self {
            table: &table.name,
            columns: columns.iter().map(column).collect::<Option<_>>()?,
            ..Self::default()
        })
    }

    fn add(&mut self, line: &[u8]) -> Result<()> {
        let values: Vec<serde_json::Value> = serde_json::from_slice(line).map_err(damaged)?;
        let is_whole = values.len() == self.columns.len();
        let row: Option<_> = self.columns.iter().zip(values).map(|(column, value)| column.parse(value)).collect();
        self.rows.push(row.filter(|_| is_whole).ok_or_else(|| damaged(format!("a row does not fit {}", self.table)))?);
        self.bytes += line.len();
        Ok(())
    }

    fn is_full(&self) -> bool {
        let rows = self.rows.len();
        rows >= ROWS_AT_ONCE || self.bytes >= BYTES_AT_ONCE || (rows + 1) * self.columns.len() > VALUES_PER_STATEMENT
    }

    async fn store(&mut self, db: &DatabaseTransaction) -> Result<()> {
        if self.rows.is_empty() {
            return Ok(());
        }
        let mut insert = Query::insert();
        insert.into_table(Alias::new(self.table)).columns(self.columns.iter().map(|column| Alias::new(&column.name)));
        for row in self.rows.drain(..) {
            insert.values(row.into_iter().map(Expr::value)).map_err(Error::internal)?;
        }
        self.bytes = 0;
        match db.execute(&insert).await.map_err(Error::from) {
            Err(cause) if cause.out_of_space().is_none() => {
                Err(Error::internal(format!("rows of {} cannot be stored: {cause}", self.table)))
            }
            stored => stored.map(drop),
        }
    }
}
