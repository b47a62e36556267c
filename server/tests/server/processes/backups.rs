use std::{cell::Cell, collections::BTreeMap, fs};

use futures_util::future::join_all;
use plure_migrations::{Migrator, MigratorTrait};

use super::{
    installed::{Installed, eventually, postgres, skipped},
    web::{Assistant, Browser},
};

const AWKWARD: &str = "UPDATE users SET name = 'O''Neil \"\\n\" \r\n\t😀 \u{2028} $1 ?' WHERE is_staff";

/// Every row of every table, in the database's own notation.
async fn contents(place: &Installed) -> BTreeMap<String, Vec<String>> {
    let is_postgres = place.settings.contains_key("PLURE_DATABASE_URL");
    let tables = match is_postgres {
        true => "SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'",
        false => "SELECT name FROM sqlite_master WHERE type = 'table'",
    };
    let mut contents = BTreeMap::new();
    for table in place.query::<String>(tables).await.into_iter().filter(|table| table != "seaql_migrations") {
        let columns = format!("SELECT 'quote(\"' || name || '\")' FROM pragma_table_info('{table}')");
        let row =
            if is_postgres { "t::text".to_owned() } else { place.query::<String>(&columns).await.join(" || ',' || ") };
        let mut rows = place.query::<String>(&format!("SELECT {row} FROM \"{table}\" t")).await;
        rows.sort();
        contents.insert(table, rows);
    }
    contents
}

/// With awkward text, and enough calls for the log's index to have rows, which hold bytes.
async fn source() -> Installed {
    let source = Installed::on_sqlite().await;
    let server = source.serve().await;
    let assistant = Assistant::with("bc", &server.url).await;
    for _ in 0..128 {
        assistant.recall(&server.url, "order").await.unwrap();
    }
    server.stop().await;
    source.execute(AWKWARD).await;
    source
}

async fn assert_equal(source: &Installed, copy: &Installed) {
    let (source, copy) = (contents(source).await, contents(copy).await);
    assert!(source.keys().eq(copy.keys()) && !source["audit_index"].is_empty());
    source.iter().for_each(|(table, rows)| assert_eq!(rows, &copy[table], "{table}"));
}

async fn restored(mut place: Installed, source: &Installed) -> Installed {
    place.succeeds(&["restore", &source.backup().await]).await;
    let in_folder = || fs::read_to_string(source.data().join("secret.key")).unwrap();
    place
        .settings
        .insert("PLURE_SECRET_KEY", source.settings.get("PLURE_SECRET_KEY").cloned().unwrap_or_else(in_folder));
    place
}

#[tokio::test]
async fn a_restored_backup_equals_its_source_table_by_table() {
    let source = source().await;
    assert_equal(&source, &restored(Installed::empty(), &source).await).await;
}

#[tokio::test]
async fn it_moves_to_postgresql_and_back_unchanged() {
    let Some(_postgres) = postgres().await else { return skipped() };
    let source = source().await;
    let moved = restored(Installed::empty_postgres().await, &source).await;
    assert_equal(&source, &restored(Installed::empty(), &moved).await).await;

    let server = moved.serve().await;
    Browser::of("admin", &server.url).await;
    Assistant::with("bc", &server.url).await.recall(&server.url, "order").await.unwrap();
    server.stop().await;
    let again = restored(Installed::empty_postgres().await, &moved).await;
    assert_equal(&moved, &again).await;
    let back = restored(Installed::empty(), &moved).await;
    assert_equal(&moved, &restored(Installed::empty_postgres().await, &back).await).await;

    again.execute("DELETE FROM grants").await;
    assert_eq!(contents(&again).await["access_tokens"], [""; 0], "the foreign keys are back");
}

#[tokio::test]
async fn a_backup_under_load_is_of_one_moment() {
    let (source, _postgres) = Installed::on_either().await;
    let server = source.serve().await;
    let (assistant, calls, is_done) = (Assistant::with("bc", &server.url).await, Cell::new(0), Cell::new(false));
    let caller = async || {
        for _ in (0..5_000).take_while(|_| !is_done.get()) {
            assistant.recall(&server.url, "order").await.unwrap();
            calls.set(calls.get() + 1);
        }
    };
    let backing_up = async {
        eventually("calls flow", async || calls.get() > 20).await;
        (source.backup().await, is_done.set(true)).0
    };
    let (_, file) = tokio::join!(join_all((0..4).map(|_| caller())), backing_up);
    let copy = Installed::on_sqlite().await;
    copy.succeeds(&["restore", "--replace", &file]).await;
    // The heads, the index and the rows are copied one after another, and agree only if nothing came between.
    copy.succeeds(&["audit", "verify"]).await;
    let beyond = "SELECT l.seq FROM audit_log l JOIN audit_heads h ON h.tenant_id = l.tenant_id WHERE l.seq > h.seq";
    assert_eq!(copy.query::<i64>(beyond).await, [0; 0]);
    assert!(copy.query::<i64>("SELECT seq FROM audit_log WHERE object_name = 'plure_recall'").await.len() > 20);
}

#[tokio::test]
async fn a_damaged_backup_is_refused_before_anything_is_overwritten() {
    let (place, _postgres) = Installed::on_either().await;
    let (file, fresh) = (place.backup().await, Installed::empty());
    let whole = fs::read(&file).unwrap();
    place.execute(AWKWARD).await;
    let (before, end) = (contents(&place).await, whole.len());
    let mut flipped = whole.clone();
    flipped[end / 2] ^= 1;
    for damaged in [&whole[..0], &whole[..20], &whole[..end / 2], &whole[..end - 8], &whole[..end - 1], &flipped] {
        fs::write(&file, damaged).unwrap();
        place.refuses(&["restore", "--check", &file], "damaged").await;
        place.refuses(&["restore", "--replace", &file], "damaged").await;
        fresh.refuses(&["restore", &file], "damaged").await;
    }
    assert!(contents(&place).await == before && !fresh.data().exists());
}

#[tokio::test]
async fn a_restore_overwrites_only_when_asked_and_alone_and_then_wholly_or_not_at_all() {
    let (place, _postgres) = Installed::on_either().await;
    let (file, then) = (place.backup().await, contents(&place).await);
    place.refuses(&["backup", &file], "exists already").await;
    place.execute("CREATE TABLE zebras (id text)").await;
    let of_another_build = place.backup().await;
    place.execute(AWKWARD).await;

    let server = place.serve().await;
    place.refuses(&["restore", "--replace", &file], "a server is using the database").await;
    server.stop().await;
    let now = contents(&place).await;
    place.refuses(&["restore", &file], "add --replace").await;
    place.refuses(&["restore", "--replace", &of_another_build], "zebras differs").await;
    assert!(contents(&place).await == now);
    place.succeeds(&["restore", "--replace", &file]).await;
    assert!(contents(&place).await == then);
}

#[tokio::test]
async fn without_room_neither_leaves_anything_half_made() {
    let (source, target) = (Installed::on_sqlite().await, Installed::empty());
    let said =
        async |mut command: tokio::process::Command| String::from_utf8(command.output().await.unwrap().stderr).unwrap();
    let (file, folder) = (source.backup().await, target.folder.path());
    let cut_off = said(source.cramped(40, &["backup", folder.join("backup").to_str().unwrap()])).await;
    assert!(cut_off.contains("the backup cannot be written"), "{cut_off}");
    assert_eq!(fs::read_dir(folder).unwrap().count(), 0);

    let cut_off = said(target.cramped(200, &["restore", &file])).await;
    assert!(cut_off.contains("nothing was restored: the disk is full"), "{cut_off}");
    assert!(contents(&target).await.is_empty());
}

#[tokio::test]
async fn a_restore_warns_of_unfinished_work_and_can_cancel_it() {
    let (place, _postgres) = Installed::on_either().await;
    let under_way = "state = 'queued', stop = NULL, ended_at = NULL, due_at = 1";
    place.execute(&format!("UPDATE runs SET {under_way} WHERE id = (SELECT id FROM runs ORDER BY id LIMIT 1)")).await;
    let file = place.backup().await;
    let said = place.succeeds(&["restore", "--replace", &file]).await;
    assert!(said.contains("Runs under way: 1.") && said.contains("--cancel-unfinished"), "{said}");

    place.succeeds(&["restore", "--replace", "--cancel-unfinished", &file]).await;
    let left =
        "SELECT state FROM runs WHERE ended_at IS NULL UNION SELECT state FROM held_writes WHERE state = 'waiting'";
    assert_eq!(place.query::<String>(left).await, [""; 0]);
    place.succeeds(&["audit", "verify"]).await;
}

#[tokio::test]
async fn an_older_backup_is_migrated() {
    let (old, (place, _postgres)) = (Installed::empty(), Installed::on_either().await);
    fs::create_dir(old.data()).and_then(|()| fs::write(old.data().join("plure.db"), [])).unwrap();
    let db = old.raw().await;
    Migrator::up(&db, Some(1)).await.unwrap();
    db.close().await.unwrap();
    old.execute("INSERT INTO sign_in_attempts VALUES (randomblob(16), 'kept', 1)").await;

    let tables: Vec<_> = contents(&place).await.into_keys().collect();
    place.succeeds(&["restore", "--replace", &old.backup().await]).await;
    assert!(contents(&place).await.into_keys().eq(tables));
    assert_eq!(place.query::<String>("SELECT key FROM sign_in_attempts").await, ["kept"]);
}

#[tokio::test]
async fn a_newer_versions_database_and_backup_are_refused() {
    let (place, _postgres) = Installed::on_either().await;
    let place = place.with("PLURE_ADDR", "127.0.0.1:0");
    place.execute("INSERT INTO seaql_migrations VALUES ('9999_future', 0)").await;
    place.refuses(&["serve"], "the database is from a newer version").await;
    Installed::empty().refuses(&["restore", &place.backup().await], "the backup is from a newer version").await;
}

#[cfg(unix)]
#[tokio::test]
async fn a_new_database_is_for_its_owner_alone() {
    use std::os::unix::fs::PermissionsExt;

    let place = Installed::empty().with("PLURE_ADDR", "127.0.0.1:0");
    fs::create_dir(place.data()).unwrap();
    let _server = place.serve().await;
    for file in ["plure.db", "plure.db-wal", "plure.db-shm"] {
        assert_eq!(fs::metadata(place.data().join(file)).unwrap().permissions().mode() & 0o777, 0o600, "{file}");
    }
}
