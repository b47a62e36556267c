//! A copy of the demo, its settings, and the processes that run on it.

use std::{
    collections::BTreeMap,
    fs,
    net::TcpListener,
    path::PathBuf,
    process::{ExitStatus, Stdio},
    time::Duration,
};

use plure_practice::Demo;
use plure_service::random_token;
use rustix::process::{Pid, Signal, kill_process};
use sea_orm::{ConnectionTrait, DatabaseConnection, Statement, TryGetable};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
    sync::{OnceCell, RwLock, RwLockReadGuard},
};

const PATIENCE: Duration = Duration::from_secs(120);
const BINARY: &str = env!("CARGO_BIN_EXE_plure");

/// The test that restarts PostgreSQL waits for the others.
pub static POSTGRES: RwLock<()> = RwLock::const_new(());

pub async fn postgres() -> Option<RwLockReadGuard<'static, ()>> {
    let is_there = std::env::var_os("PLURE_TEST_POSTGRES_URL").is_some();
    if is_there { Some(POSTGRES.read().await) } else { None }
}

pub fn skipped() {
    // The harness would swallow `eprintln!` from a test that passes.
    let notice = b"Skipped a test: it needs PostgreSQL, which `scripts/test postgres` starts.\n";
    std::io::Write::write_all(&mut std::io::stderr(), notice).unwrap();
}

pub async fn eventually(what: &str, holds: impl AsyncFn() -> bool) {
    let waiting = async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(25)).await;
        }
    };
    tokio::time::timeout(PATIENCE, waiting).await.unwrap_or_else(|_| panic!("waited in vain until {what}"));
}

struct Original {
    demo: Demo,
    database: Vec<u8>,
    key: String,
}

async fn original() -> &'static Original {
    static ORIGINAL: OnceCell<Original> = OnceCell::const_new();
    let fill = async || {
        let place = Installed::empty();
        place.start(place.command(&["demo"])).await.stop().await;
        let read = |name| fs::read(place.data().join(name)).unwrap();
        let (demo, key) = (serde_json::from_slice(&read("demo.json")).unwrap(), read("secret.key"));
        Original { demo, database: read("plure.db"), key: String::from_utf8(key).unwrap() }
    };
    ORIGINAL.get_or_init(fill).await
}

pub async fn demo() -> &'static Demo {
    &original().await.demo
}

pub async fn demos_key() -> &'static str {
    &original().await.key
}

pub struct Installed {
    pub folder: tempfile::TempDir,
    pub settings: BTreeMap<&'static str, String>,
}

impl Installed {
    pub fn empty() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let data = folder.path().join("data").display().to_string();
        Self { folder, settings: [("PLURE_DATA_DIR", data), ("PLURE_CALLS_PER_MINUTE", "0".into())].into() }
    }

    /// With the demo's key.
    pub async fn empty_postgres() -> Self {
        let (server, name) = (std::env::var("PLURE_TEST_POSTGRES_URL").unwrap(), format!("test_{}", random_token()));
        let admin = sea_orm::Database::connect(format!("{server}/postgres")).await.unwrap();
        admin.execute_unprepared(&format!("CREATE DATABASE {name}")).await.unwrap();
        admin.close().await.unwrap();
        Self::empty().with("PLURE_DATABASE_URL", format!("{server}/{name}")).with("PLURE_SECRET_KEY", demos_key().await)
    }

    pub async fn on_sqlite() -> Self {
        let (place, original) = (Self::empty(), original().await);
        fs::create_dir(place.data()).unwrap();
        fs::write(place.data().join("plure.db"), &original.database).unwrap();
        fs::write(place.data().join("secret.key"), &original.key).unwrap();
        place
    }

    pub async fn on_postgres() -> Self {
        let (source, place) = (Self::on_sqlite().await, Self::empty_postgres().await);
        place.succeeds(&["restore", &source.backup().await]).await;
        place
    }

    /// On PostgreSQL if there is one.
    pub async fn on_either() -> (Self, Option<RwLockReadGuard<'static, ()>>) {
        let postgres = postgres().await;
        (if postgres.is_some() { Self::on_postgres().await } else { Self::on_sqlite().await }, postgres)
    }

    pub fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.settings.insert(name, value.to_string());
        self
    }

    pub fn data(&self) -> PathBuf {
        self.folder.path().join("data")
    }

    /// Nothing is inherited, so that a developer's own settings cannot point a test at real data.
    fn program(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).env_clear().envs(&self.settings).current_dir(&self.folder).kill_on_drop(true);
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        self.program(BINARY, arguments)
    }

    /// Its exit code, and all that it printed.
    pub async fn run(&self, arguments: &[&str]) -> (i32, String) {
        let ended = tokio::time::timeout(PATIENCE, self.command(arguments).output()).await.unwrap().unwrap();
        (ended.status.code().unwrap(), String::from_utf8_lossy(&[ended.stdout, ended.stderr].concat()).into_owned())
    }

    pub async fn succeeds(&self, arguments: &[&str]) -> String {
        let (code, said) = self.run(arguments).await;
        assert_eq!(code, 0, "{arguments:?}: {said}");
        said
    }

    pub async fn refuses(&self, arguments: &[&str], reason: &str) -> String {
        let (code, said) = self.run(arguments).await;
        assert!(code == 2 && said.contains(reason), "{arguments:?} ended with {code}: {said}");
        said
    }

    /// The path of a new backup.
    pub async fn backup(&self) -> String {
        let file = self.folder.path().join(random_token()).display().to_string();
        self.succeeds(&["backup", &file]).await;
        file
    }

    pub async fn serve(&self) -> Server {
        self.start(self.command(&["serve"])).await
    }

    /// As if the disk had no more room than this for any one file.
    pub fn cramped(&self, kibibytes: u32, arguments: &[&str]) -> Command {
        let script = format!("trap '' XFSZ; ulimit -f {}; exec \"$0\" \"$@\"", kibibytes * 2);
        self.program("/bin/sh", &[&["-c", &script, BINARY], arguments].concat())
    }

    pub async fn start(&self, mut command: Command) -> Server {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let log = self.folder.path().join(format!("{}.log", address.port()));
        command.env("PLURE_ADDR", address.to_string()).stdout(Stdio::piped()).stderr(fs::File::create(&log).unwrap());
        let mut child = command.spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut server = Server { url: format!("http://{address}"), child, log };
        // It names its address once it listens there.
        while !lines.next_line().await.unwrap().unwrap_or_else(|| panic!("{}", server.log())).contains("http") {}
        server.child.stdout = Some(lines.into_inner().into_inner());
        // From its first answer on, it also listens for signals.
        eventually("it answers", async || super::web::get(&server.url, "/healthz").await.0 == 200).await;
        server
    }

    /// A connection that goes round the product. Close it before a command that needs the database to itself.
    pub async fn raw(&self) -> DatabaseConnection {
        let sqlite = format!("sqlite://{}", self.data().join("plure.db").display());
        sea_orm::Database::connect(self.settings.get("PLURE_DATABASE_URL").unwrap_or(&sqlite)).await.unwrap()
    }

    /// The first column of each row.
    pub async fn query<T: TryGetable>(&self, query: &str) -> Vec<T> {
        let db = self.raw().await;
        let rows = db.query_all_raw(Statement::from_string(db.get_database_backend(), query)).await.unwrap();
        db.close().await.unwrap();
        rows.iter().map(|row| row.try_get_by_index(0).unwrap()).collect()
    }

    pub async fn execute(&self, statements: &str) {
        let db = self.raw().await;
        db.execute_unprepared(statements).await.unwrap();
        db.close().await.unwrap();
    }
}

pub struct Server {
    pub url: String,
    child: Child,
    log: PathBuf,
}

impl Server {
    pub fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_raw(self.child.id().unwrap() as i32).unwrap(), signal).unwrap();
    }

    pub async fn ended(&mut self) -> ExitStatus {
        tokio::time::timeout(PATIENCE, self.child.wait()).await.unwrap().unwrap()
    }

    /// Returns its log.
    pub async fn stop(mut self) -> String {
        self.signal(Signal::TERM);
        let (status, log) = (self.ended().await, self.log());
        assert!(status.success() && !log.contains("PLURE_GRACE_SECONDS"), "{status}: {log}");
        log
    }
}
