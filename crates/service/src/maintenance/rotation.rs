//! Encrypting every secret anew, with another key.

use plure_domain::{
    TenantId,
    audit::{Action, ObjectKind},
};
use sea_orm::{DatabaseTransaction, DbBackend};

use super::schema::{Schema, quoted};
use crate::{
    Clock, Location, SecretKey,
    audit::{self, Actor},
    store::{Database, database::migrate, platform, prelude::*},
    vault::{Sealed, Vault},
};

const SUFFIX: &str = "_sealed";
const AT_ONCE: usize = 25;

#[derive(Debug, Default, PartialEq)]
pub struct Rotated {
    pub secrets: usize,
    /// Those that were encrypted with a key that has been lost. They stay as they are.
    pub unreadable: usize,
}

/// With quoted names.
pub(super) struct SealedColumn {
    table: String,
    column: String,
}

/// The database's own address of a row, and its type. It serves whatever the table's key is, until the row changes.
fn address(db: &impl ConnectionTrait) -> (&'static str, &'static str) {
    if db.get_database_backend() == DbBackend::Postgres { ("ctid", "tid") } else { ("rowid", "integer") }
}

async fn fetch(db: &impl ConnectionTrait, query: &str) -> Result<Vec<(String, Sealed)>> {
    let rows = db.query_all_raw(sql(db, query, [])).await?;
    Ok(rows.iter().map(|row| row.try_get_many_by_index()).collect::<Result<_, _>>()?)
}

impl SealedColumn {
    pub fn all(schema: &Schema) -> Vec<Self> {
        let columns = schema.tables.iter().flat_map(|table| table.columns.iter().map(move |column| (table, column)));
        let sealed = columns.filter(|(_, column)| column.name.ends_with(SUFFIX));
        sealed.map(|(table, column)| Self { table: quoted(&table.name), column: quoted(&column.name) }).collect()
    }

    /// Gives each value after its row's address.
    fn query(&self, db: &impl ConnectionTrait) -> String {
        let (Self { table, column }, (address, _)) = (self, address(db));
        format!("SELECT CAST({address} AS text), {column} FROM {table} WHERE {column} IS NOT NULL")
    }

    pub async fn sample(&self, db: &impl ConnectionTrait) -> Result<Vec<(String, Sealed)>> {
        fetch(db, &format!("{} LIMIT {AT_ONCE}", self.query(db))).await
    }

    /// A few at a time, since runs' steps come to gigabytes. PostgreSQL's addresses have no stable order, but its
    /// cursor does not see the changes that are made under it.
    async fn replace_each(
        &self,
        db: &DatabaseTransaction,
        mut with: impl FnMut(Sealed) -> Option<Sealed>,
    ) -> Result<()> {
        let (is_postgres, query, mut last) = (db.get_database_backend() == DbBackend::Postgres, self.query(db), 0_i64);
        if is_postgres {
            db.execute_unprepared(&format!("CLOSE ALL; DECLARE sealed NO SCROLL CURSOR FOR {query}")).await?;
        }
        loop {
            let page = match is_postgres {
                true => fetch(db, &format!("FETCH {AT_ONCE} FROM sealed")).await?,
                false => fetch(db, &format!("{query} AND rowid > {last} ORDER BY rowid LIMIT {AT_ONCE}")).await?,
            };
            let Some((address, _)) = page.last() else { return Ok(()) };
            last = address.parse().unwrap_or(i64::MAX);
            for (row, value) in page.into_iter().filter_map(|(row, value)| Some((row, with(value)?))) {
                self.store(db, row, value).await?;
            }
        }
    }

    async fn store(&self, db: &impl ConnectionTrait, row: String, value: Sealed) -> Result<()> {
        let (Self { table, column }, (address, kind)) = (self, address(db));
        let update = format!("UPDATE {table} SET {column} = $1 WHERE {address} = CAST($2 AS {kind})");
        let changed = db.execute_raw(sql(db, &update, [value.into(), row.into()])).await?.rows_affected();
        (changed == 1).then_some(()).ok_or_else(|| Error::internal(format!("a row of {table} changed meanwhile")))
    }
}

pub(super) async fn fingerprint(db: &impl ConnectionTrait) -> Result<String> {
    let query = platform::Entity::find().select_only().column(platform::Column::KeyFingerprint);
    query.into_tuple().one(db).await?.ok_or_else(|| Error::internal("the platform's row is missing"))
}

/// All or nothing. `old` is `None` if it has been lost. Returns `None` if the database already has the new key.
pub async fn rotate_key(location: &Location, old: Option<&SecretKey>, new: &SecretKey) -> Result<Option<Rotated>> {
    Database::alone(location, async |db| {
        Schema::of(db).await?.require_ours()?;
        migrate(db).await?;
        match fingerprint(db).await? {
            stored if stored == new.fingerprint() => Ok(None),
            stored if old.is_some_and(|old| stored != old.fingerprint()) => {
                Err(Error::internal("the present key is not the database's; set PLURE_SECRET_KEY to the one that is"))
            }
            _ => rotate(db, old.map(Vault::new), new).await.map(Some),
        }
    })
    .await
}

async fn rotate(db: &DatabaseTransaction, old: Option<Vault>, key: &SecretKey) -> Result<Rotated> {
    let (new, mut rotated) = (Vault::new(key), Rotated::default());
    for column in SealedColumn::all(&Schema::of(db).await?) {
        let reseal = |sealed| {
            // The new key may be the lost one, found again.
            let secret = old.iter().chain([&new]).find_map(|vault| vault.open(&sealed).ok());
            *(if secret.is_some() { &mut rotated.secrets } else { &mut rotated.unreadable }) += 1;
            secret.map(|secret| new.seal(&secret))
        };
        column.replace_each(db, reseal).await?;
    }
    let fingerprint = Expr::value(key.fingerprint());
    platform::Entity::update_many().col_expr(platform::Column::KeyFingerprint, fingerprint).exec(db).await?;
    let event = Event::new(Action::KeyRotated, ObjectKind::Platform, None, "");
    let row = event.into_row(TenantId::PLATFORM, &Actor::server(), Clock::default().now());
    audit::append(db, TenantId::PLATFORM, vec![row]).await.map(|()| rotated)
}
