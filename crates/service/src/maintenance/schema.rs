//! The tables and columns that a database has, and their values in a form that suits both databases.

use base64::prelude::{BASE64_STANDARD, Engine};
use sea_orm::{DbBackend, QueryResult, Statement, Value};
use serde_json::Value as Portable;
use uuid::Uuid;

use crate::store::prelude::*;

/// The library's own record, which a restore makes afresh.
const MIGRATIONS: &str = "seaql_migrations";
pub const APPLIED_MIGRATIONS: &str = "SELECT version FROM seaql_migrations";

pub struct Table {
    pub name: String,
    pub columns: Vec<Column>,
}

pub struct Column {
    pub name: String,
    kind: Kind,
}

#[derive(Clone, Copy)]
enum Kind {
    Text,
    Integer,
    Real,
    Boolean,
    Uuid,
    Bytes,
}

pub struct Schema {
    /// In alphabetical order.
    pub tables: Vec<Table>,
    has_migrations: bool,
}

impl Schema {
    /// Gives the rows for [`Self::of_rows`].
    pub fn query(backend: DbBackend) -> &'static str {
        match backend {
            DbBackend::Postgres => {
                "SELECT table_name::text, column_name::text, data_type::text FROM information_schema.columns \
                JOIN information_schema.tables USING (table_catalog, table_schema, table_name) \
                WHERE table_schema = current_schema() AND table_type = 'BASE TABLE' ORDER BY table_name, ordinal_position"
            }
            _ => {
                "SELECT t.name, c.name, lower(c.type) FROM sqlite_master t, pragma_table_info(t.name) c \
                WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%' ORDER BY t.name, c.cid"
            }
        }
    }

    pub async fn of(db: &impl ConnectionTrait) -> Result<Self> {
        let backend = db.get_database_backend();
        Self::of_rows(&db.query_all_raw(Statement::from_string(backend, Self::query(backend))).await?)
    }

    pub fn of_rows(rows: &[QueryResult]) -> Result<Self> {
        let mut schema = Self { tables: Vec::new(), has_migrations: false };
        for row in rows {
            let (table, name, kind): (String, String, String) = row.try_get_many_by_index()?;
            if table == MIGRATIONS {
                schema.has_migrations = true;
                continue;
            }
            let foreign = || Error::internal(format!("{table}.{name} has the type {kind}, which plure does not use"));
            let column = Column { kind: Kind::named(&kind).ok_or_else(foreign)?, name };
            match schema.tables.last_mut().filter(|last| last.name == table) {
                Some(last) => last.columns.push(column),
                None => schema.tables.push(Table { name: table, columns: vec![column] }),
            }
        }
        Ok(schema)
    }

    pub fn table(&self, name: &str) -> Option<&Table> {
        self.tables.iter().find(|table| table.name == name)
    }

    pub fn is_ours(&self) -> bool {
        self.has_migrations && self.table("audit_heads").is_some()
    }

    pub fn require_ours(self) -> Result<Self> {
        self.is_ours().then_some(self).ok_or_else(|| Error::internal("the database holds no installation of plure"))
    }

    pub async fn drop_all(&self, db: &impl ConnectionTrait) -> Result<()> {
        let cascade = if db.get_database_backend() == DbBackend::Postgres { "CASCADE" } else { "" };
        for name in self.tables.iter().map(|table| table.name.as_str()).chain([MIGRATIONS]) {
            db.execute_unprepared(&format!("DROP TABLE {} {cascade}", quoted(name))).await?;
        }
        Ok(())
    }
}

pub fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

impl Kind {
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "text" | "varchar" | "character varying" => Self::Text,
            "smallint" | "integer" | "bigint" => Self::Integer,
            "float" | "real" | "double" | "double precision" => Self::Real,
            "boolean" => Self::Boolean,
            "uuid" | "uuid_text" => Self::Uuid,
            "blob" | "bytea" => Self::Bytes,
            _ => return None,
        })
    }
}

impl Table {
    /// Gives the rows for [`Column::read`].
    pub fn query(&self) -> String {
        let column = |Column { name, kind }: &Column| match kind {
            Kind::Integer => format!("CAST({} AS bigint)", quoted(name)),
            Kind::Real => format!("CAST({} AS double precision)", quoted(name)),
            _ => quoted(name),
        };
        format!("SELECT {} FROM {}", self.columns.iter().map(column).collect::<Vec<_>>().join(", "), quoted(&self.name))
    }
}

impl Column {
    pub fn read(&self, row: &QueryResult, at: usize) -> Result<Portable> {
        Ok(match self.kind {
            Kind::Text => row.try_get_by::<Option<String>, _>(at)?.into(),
            Kind::Integer => row.try_get_by::<Option<i64>, _>(at)?.into(),
            // As text, since serde_json may read a number back a bit off.
            Kind::Real => row.try_get_by::<Option<f64>, _>(at)?.map(|number| number.to_string()).into(),
            Kind::Boolean => row.try_get_by::<Option<bool>, _>(at)?.into(),
            Kind::Uuid => row.try_get_by::<Option<Uuid>, _>(at)?.map(|id| id.to_string()).into(),
            Kind::Bytes => row.try_get_by::<Option<Vec<u8>>, _>(at)?.map(|bytes| BASE64_STANDARD.encode(bytes)).into(),
        })
    }

    /// `None` if this column cannot hold it.
    pub fn parse(&self, value: Portable) -> Option<Value> {
        // PostgreSQL wants even a NULL to have its column's type.
        fn or_null<T>(is_null: bool, value: Option<T>) -> Option<Option<T>> {
            if is_null { Some(None) } else { value.map(Some) }
        }
        let (is_null, text) = (value.is_null(), value.as_str());
        Some(match self.kind {
            Kind::Text => or_null(is_null, text.map(str::to_owned))?.into(),
            Kind::Integer => or_null(is_null, value.as_i64())?.into(),
            Kind::Real => or_null(is_null, text.and_then(|text| text.parse::<f64>().ok()))?.into(),
            Kind::Boolean => or_null(is_null, value.as_bool())?.into(),
            Kind::Uuid => or_null(is_null, text.and_then(|text| text.parse::<Uuid>().ok()))?.into(),
            Kind::Bytes => or_null(is_null, text.and_then(|text| BASE64_STANDARD.decode(text).ok()))?.into(),
        })
    }
}
