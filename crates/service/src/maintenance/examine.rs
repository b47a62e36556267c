//! What `plure doctor` can tell from the database. It changes nothing, not even by migrating.

use sea_orm::{DatabaseConnection, DbBackend, TryGetable};

use super::{
    rotation::{SealedColumn, fingerprint},
    schema::{APPLIED_MIGRATIONS, Schema},
};
use crate::{
    Clock, Location, MINUTE, SecretKey,
    store::{
        Database,
        database::{POSTGRES_CONNECTIONS, check_known, known_migrations},
        prelude::*,
    },
    vault::Vault,
};

/// Leases and schedules go by each replica's own clock.
const CLOCK_TOLERANCE: Millis = MINUTE / 2;

/// A warning or a problem says what to do.
#[derive(Debug, PartialEq)]
pub enum Finding {
    Fine(String),
    Warning(String),
    Problem(String),
}

async fn examining(
    location: &Location,
    examine: impl AsyncFnOnce(&DatabaseConnection) -> Result<Vec<Finding>>,
) -> Result<Vec<Finding>> {
    let database = Database::unmigrated(location).await?;
    let findings = examine(&database.writer).await;
    database.close().await.and(findings)
}

async fn value<T: TryGetable>(db: &DatabaseConnection, query: &str) -> Result<T> {
    let row = db.query_one_raw(sql(db, query, [])).await?;
    Ok(row.ok_or_else(|| Error::internal(format!("{query} gave nothing")))?.try_get_by_index(0)?)
}

pub async fn examine_database(location: &Location) -> Result<Vec<Finding>> {
    examining(location, async |db| {
        let mut findings =
            if db.get_database_backend() == DbBackend::Postgres { postgres(db).await? } else { sqlite(db).await? };
        findings.push(version(db).await?);
        Ok(findings)
    })
    .await
}

async fn version(db: &DatabaseConnection) -> Result<Finding> {
    let schema = Schema::of(db).await?;
    if schema.tables.is_empty() {
        return Ok(Finding::Warning("it is empty; `plure serve` sets it up, or `plure restore` fills it".into()));
    }
    schema.require_ours()?;
    let applied = db.query_all_raw(sql(db, APPLIED_MIGRATIONS, [])).await?;
    let applied: Vec<String> = applied.iter().map(|row| row.try_get_by_index(0)).collect::<Result<_, _>>()?;
    check_known("it", &applied)?;
    // It takes the lock for writing, and changes no row.
    db.execute_unprepared("UPDATE platform SET id = id WHERE id < 0").await?;
    Ok(match known_migrations().len() - applied.len() {
        0 => Finding::Fine("its schema is this version's, and it can be written".into()),
        _ => Finding::Warning("its schema is an older version's; back it up, and `plure serve` migrates it".into()),
    })
}

async fn sqlite(db: &DatabaseConnection) -> Result<Vec<Finding>> {
    let version: String = value(db, "SELECT sqlite_version()").await?;
    Ok(vec![match value::<String>(db, "PRAGMA quick_check(1)").await?.as_str() {
        "ok" => Finding::Fine(format!("SQLite {version} finds the file sound")),
        fault => Finding::Problem(format!("the file is damaged ({fault}); move it away, and restore a backup")),
    }])
}

async fn postgres(db: &DatabaseConnection) -> Result<Vec<Finding>> {
    let setting = async |name: &str| value::<String>(db, &format!("SHOW {name}")).await;
    let replicas = setting("max_connections").await?.parse::<u32>().unwrap_or_default() / POSTGRES_CONNECTIONS;
    let version = setting("server_version").await?;
    let mut findings = vec![Finding::Fine(format!("PostgreSQL {version} has connections for {replicas} replicas"))];
    for name in ["fsync", "synchronous_commit"] {
        if setting(name).await? == "off" {
            findings.push(Finding::Warning(format!("{name} is off, so a crash can lose audited calls; turn it on")));
        }
    }
    if setting("server_encoding").await? != "UTF8" {
        findings.push(Finding::Problem("its encoding is not UTF8; create the database with ENCODING 'UTF8'".into()));
    }
    let theirs: i64 = value(db, "SELECT CAST(extract(epoch FROM clock_timestamp()) * 1000 AS bigint)").await?;
    let apart = (theirs - Clock::default().now()).abs();
    if apart > CLOCK_TOLERANCE {
        findings.push(Finding::Warning(format!("its clock and ours are {} s apart; run NTP on both", apart / 1_000)));
    }
    Ok(findings)
}

pub async fn examine_key(location: &Location, key: &SecretKey) -> Result<Vec<Finding>> {
    examining(location, async |db| {
        let schema = Schema::of(db).await?;
        if !schema.is_ours() {
            return Ok(vec![Finding::Fine("it is well formed".into())]);
        } else if fingerprint(db).await? != key.fingerprint() {
            let advice = "the database was encrypted with another key; set PLURE_SECRET_KEY to that one";
            return Ok(vec![Finding::Problem(advice.into())]);
        }
        let (vault, mut readable, mut unreadable) = (Vault::new(key), 0, 0);
        for column in SealedColumn::all(&schema) {
            for (_, sealed) in column.sample(db).await? {
                *(if vault.open(&sealed).is_ok() { &mut readable } else { &mut unreadable }) += 1;
            }
        }
        let lost =
            format!("it cannot open {unreadable}, which a lost key encrypted; enter any that are still needed again");
        let fits = Finding::Fine(format!("it is the database's; of a sample of stored secrets, it opens {readable}"));
        Ok([fits].into_iter().chain((unreadable > 0).then_some(Finding::Warning(lost))).collect())
    })
    .await
}
