//! What an operator sets, by a flag or a `PLURE_*` variable.

use std::{
    fs,
    io::Write,
    net::SocketAddr,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use ipnet::IpNet;
use plure_service::{Clock, Location, SecretKey, Service};
use secrecy::ExposeSecret;
use url::Url;

#[derive(clap::Args)]
#[command(next_help_heading = "Settings")]
pub struct Settings {
    /// The address to listen on
    #[arg(long, env = "PLURE_ADDR", default_value = "127.0.0.1:3000", global = true)]
    pub addr: SocketAddr,
    /// The address that people type, such as https://admin.example.com [default: http://ADDR]
    #[arg(long, env = "PLURE_PUBLIC_URL", value_parser = origin, global = true)]
    pub public_url: Option<String>,
    /// The folder for the SQLite database [default: data; for the demo, data/demo or data/demo-large]
    #[arg(long, env = "PLURE_DATA_DIR", global = true)]
    pub data_dir: Option<PathBuf>,
    /// PostgreSQL instead of SQLite, such as postgres://user:password@host/plure
    #[arg(long, env = "PLURE_DATABASE_URL", hide_env_values = true, global = true)]
    pub database_url: Option<String>,
    /// The key that encrypts stored secrets: 64 hexadecimal digits [default with SQLite: secret.key in the data folder]
    #[arg(long, env = "PLURE_SECRET_KEY", hide_env_values = true, global = true)]
    pub secret_key: Option<String>,
    /// The mail server, such as smtps://user:password@mail.example.com
    #[arg(long, env = "PLURE_SMTP_URL", hide_env_values = true, global = true)]
    pub smtp_url: Option<String>,
    /// The sender of mail [default: no-reply at the public address's host]
    #[arg(long, env = "PLURE_MAIL_FROM", global = true)]
    pub mail_from: Option<String>,
    /// The private ranges that tenants and clients may have the server call, such as 10.20.0.0/16
    #[arg(long, env = "PLURE_ALLOW_PRIVATE_NETWORKS", value_delimiter = ',', global = true)]
    pub allow_private_networks: Vec<IpNet>,
    /// The sites whose pages may call the MCP endpoints, such as https://chat.example.com
    #[arg(long, env = "PLURE_ALLOWED_ORIGINS", value_parser = origin, value_delimiter = ',', global = true)]
    pub allowed_origins: Vec<String>,
    /// How many OAuth clients one address may register in an hour; 0 lifts the limit
    #[arg(long, env = "PLURE_REGISTRATIONS_PER_HOUR", default_value_t = 300, global = true)]
    pub registrations_per_hour: u32,
    /// The proxies whose X-Forwarded-For counts, such as 10.0.0.0/8,127.0.0.1/32
    #[arg(long, env = "PLURE_TRUSTED_PROXIES", value_delimiter = ',', global = true)]
    pub trusted_proxies: Vec<IpNet>,
    /// How many tool calls one person may make in a minute; 0 lifts the limit
    #[arg(long, env = "PLURE_CALLS_PER_MINUTE", default_value_t = 1_200, global = true)]
    pub calls_per_minute: u32,
    /// How many emails one tenant's agents may send in any 24 hours
    #[arg(long, env = "PLURE_EMAILS_PER_DAY", default_value_t = plure_service::email::DAILY_LIMIT, global = true)]
    pub emails_per_day: u64,
}

fn origin(typed: &str) -> Result<String> {
    let url = Url::parse(typed).ok().filter(|url| matches!(url.scheme(), "http" | "https") && url.path() == "/");
    Ok(url.context("write it like https://admin.example.com, with no path")?.origin().ascii_serialization())
}

/// Only its owner can read it.
pub(crate) fn write_private(path: &Path, text: &str) -> Result<()> {
    let mut options = fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.write(true).create(true).truncate(true).open(path);
    let written = file.and_then(|mut file| writeln!(file, "{text}").and_then(|()| file.sync_all()));
    written.with_context(|| format!("cannot write {}", path.display()))
}

impl Settings {
    pub fn data_dir(&self) -> PathBuf {
        self.data_dir.clone().unwrap_or_else(|| "data".into())
    }

    pub fn public_url(&self) -> String {
        self.public_url.clone().unwrap_or_else(|| format!("http://{}", self.addr))
    }

    pub fn mail_from(&self) -> String {
        self.mail_from.clone().unwrap_or_else(|| {
            let url = Url::parse(&self.public_url()).ok();
            format!("Plur-e Admin Center <no-reply@{}>", url.as_ref().and_then(Url::domain).unwrap_or("localhost"))
        })
    }

    fn location(&self) -> Result<Location> {
        match self.database_url.as_deref() {
            None => Ok(Location::Sqlite(self.data_dir().join("plure.db"))),
            Some(url) if url.starts_with("postgres://") || url.starts_with("postgresql://") => {
                Ok(Location::Postgres(url.into()))
            }
            Some(_) => {
                bail!("PLURE_DATABASE_URL must look like postgres://user:password@host/plure; unset it for SQLite")
            }
        }
    }

    /// Opens the database, making it and the data folder if need be.
    pub async fn open(&self, clock: Clock) -> Result<Service> {
        let mut folder = std::fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        let path = self.data_dir();
        if self.database_url.is_none() {
            folder.recursive(true).create(&path).with_context(|| format!("cannot make {}", path.display()))?;
        }
        Service::open(&self.location()?, clock, &self.key()?).await.context("cannot open the database")
    }

    /// A key is made only together with its database: a new one for an old database would hide that the right one is lost.
    fn key(&self) -> Result<SecretKey> {
        const FORM: &str = "64 hexadecimal digits, such as `openssl rand -hex 32` prints";
        let file = self.data_dir().join("secret.key");
        let (text, source) = match (&self.secret_key, self.location()?) {
            (Some(text), _) => (text.clone(), "PLURE_SECRET_KEY".to_owned()),
            (None, Location::Postgres(_)) => bail!("with PostgreSQL, set PLURE_SECRET_KEY to {FORM}"),
            (None, Location::Sqlite(database)) => {
                if !database.exists() && !file.exists() {
                    write_private(&file, SecretKey::generate().written().expose_secret())?;
                }
                let lost = || format!("cannot read {}; put it back, or set PLURE_SECRET_KEY", file.display());
                (fs::read_to_string(&file).with_context(lost)?, file.display().to_string())
            }
        };
        text.parse().ok().with_context(|| format!("{source} must hold {FORM}"))
    }

    /// For commands that would only mislead if they ran on a new, empty database.
    pub async fn open_existing(&self) -> Result<Service> {
        if let Location::Sqlite(file) = self.location()? {
            ensure!(file.exists(), "there is no database at {}; set PLURE_DATA_DIR to its folder", file.display());
        }
        self.open(Clock::default()).await
    }
}
