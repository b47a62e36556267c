//! SQLite without the pools, for the statements that calls wait on.
//!
//! sqlx runs each statement on another thread and sends back each row, which costs more than these statements do.
//! Nothing here waits for a lock. Whatever fails is done again through the pools, which say why.

use std::{path::Path, time::Duration};

use parking_lot::Mutex;
use rusqlite::{
    Connection, OpenFlags, ToSql, TransactionBehavior, params_from_iter,
    types::{FromSql, Null},
};
use sea_orm::{ConnectionTrait, QueryResult, Statement, TryGetable, Value};

use super::Database;
use crate::{Error, Result};

const SETTINGS: &str = "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA cache_size = -256";
/// Each size of batch is a statement of its own.
const STATEMENTS_KEPT: usize = 48;

/// A row from a pool, or from [`Direct`].
pub trait Row {
    fn column<T: TryGetable + FromSql>(&self, name: &str) -> Result<T>;
}

impl Row for QueryResult {
    fn column<T: TryGetable + FromSql>(&self, name: &str) -> Result<T> {
        Ok(self.try_get_by(name)?)
    }
}

impl Row for rusqlite::Row<'_> {
    fn column<T: TryGetable + FromSql>(&self, name: &str) -> Result<T> {
        self.get(name).map_err(Error::internal)
    }
}

pub trait FromRow: Sized {
    fn of(row: &impl Row) -> Result<Self>;
}

impl Database {
    /// On SQLite it runs on the calling thread, so it is only for small rows that an index finds, up to some hundreds.
    pub async fn quickly<T: FromRow>(&self, query: Statement) -> Result<Vec<T>> {
        match self.direct.as_ref().and_then(|direct| direct.read(&query)) {
            Some(rows) => Ok(rows),
            None => self.reader.query_all_raw(query).await?.iter().map(T::of).collect(),
        }
    }
}

/// The connections are `None` once closed.
pub struct Direct {
    reader: Mutex<Option<Connection>>,
    writer: Mutex<Option<Connection>>,
}

impl Direct {
    /// The file must exist, with its write-ahead log turned on.
    pub fn open(path: &Path) -> rusqlite::Result<Self> {
        let connect = || -> rusqlite::Result<_> {
            let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
            let connection = Connection::open_with_flags(path, flags)?;
            connection.execute_batch(SETTINGS)?;
            connection.busy_timeout(Duration::ZERO)?;
            connection.set_prepared_statement_cache_capacity(STATEMENTS_KEPT);
            Ok(Mutex::new(Some(connection)))
        };
        Ok(Self { reader: connect()?, writer: connect()? })
    }

    fn read<T: FromRow>(&self, query: &Statement) -> Option<Vec<T>> {
        let connection = self.reader.lock();
        let mut prepared = connection.as_ref()?.prepare_cached(&query.sql).ok()?;
        let rows = prepared.query_map(params_from_iter(values(query)?), |row| Ok(T::of(row))).ok()?;
        rows.map(|row| row.ok()?.ok()).collect()
    }

    /// One transaction, which is given up unless each statement changes a row. It blocks until the disk has it.
    pub fn write(&self, statements: &[Statement]) -> Option<()> {
        let mut connection = self.writer.lock();
        let transaction = connection.as_mut()?.transaction_with_behavior(TransactionBehavior::Immediate).ok()?;
        for statement in statements {
            let mut prepared = transaction.prepare_cached(&statement.sql).ok()?;
            prepared.execute(params_from_iter(values(statement)?)).ok().filter(|changed| *changed > 0)?;
        }
        transaction.commit().ok()
    }

    pub fn close(&self) {
        (*self.reader.lock(), *self.writer.lock()) = (None, None);
    }
}

fn values(statement: &Statement) -> Option<Vec<&dyn ToSql>> {
    statement.values.iter().flat_map(|values| &values.0).map(bound).collect()
}

fn bound(value: &Value) -> Option<&dyn ToSql> {
    Some(match value {
        Value::Bool(Some(flag)) => flag,
        Value::BigInt(Some(number)) => number,
        Value::String(Some(text)) => text,
        Value::Uuid(Some(id)) => id,
        null if !null.is_some() => &Null,
        _ => return None,
    })
}
