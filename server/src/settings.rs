//! What an operator sets, by a flag or a `PLURE_*` variable.

use std::{
    fs,
    io::Write,
    net::{IpAddr, SocketAddr},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, ensure};
use ipnet::IpNet;
use plure_connectors::{
    http::{Client, Networks},
    smtp::Mailer,
};
use plure_service::{Clock, Location, Service};
use url::Url;

use crate::logs;

const METRICS_TOKEN_LENGTH: usize = 16;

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
    #[arg(long, env = "PLURE_DATABASE_URL", value_parser = postgres_url, hide_env_values = true, global = true)]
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
    #[arg(long, env = "PLURE_ALLOW_PRIVATE_NETWORKS", value_parser = range, value_delimiter = ',', global = true)]
    pub allow_private_networks: Vec<IpNet>,
    /// The sites whose pages may call the MCP endpoints, such as https://chat.example.com
    #[arg(long, env = "PLURE_ALLOWED_ORIGINS", value_parser = origin, value_delimiter = ',', global = true)]
    pub allowed_origins: Vec<String>,
    /// How many OAuth clients one address may register in an hour; 0 lifts the limit
    #[arg(long, env = "PLURE_REGISTRATIONS_PER_HOUR", default_value_t = 300, global = true)]
    pub registrations_per_hour: u32,
    /// The proxies whose X-Forwarded-For counts, such as 10.0.0.0/8,127.0.0.1/32
    #[arg(long, env = "PLURE_TRUSTED_PROXIES", value_parser = range, value_delimiter = ',', global = true)]
    pub trusted_proxies: Vec<IpNet>,
    /// How many tool calls one person may make in a minute; 0 lifts the limit
    #[arg(long, env = "PLURE_CALLS_PER_MINUTE", default_value_t = 1_200, global = true)]
    pub calls_per_minute: u32,
    /// How many deliveries one webhook trigger takes in a minute; 0 lifts the limit
    #[arg(long, env = "PLURE_WEBHOOKS_PER_MINUTE", default_value_t = plure_domain::trigger::DELIVERIES_PER_MINUTE, global = true)]
    pub webhooks_per_minute: u64,
    /// How many emails one tenant's agents may send in any 24 hours
    #[arg(long, env = "PLURE_EMAILS_PER_DAY", default_value_t = plure_domain::email::DAILY_LIMIT, global = true)]
    pub emails_per_day: u64,
    /// The bearer token for /metrics, such as $(openssl rand -hex 32) [default: there is no /metrics]
    #[arg(long, env = "PLURE_METRICS_TOKEN", value_parser = metrics_token, hide_env_values = true, global = true)]
    pub metrics_token: Option<String>,
    /// What is logged; info adds a line for each request
    #[arg(long, env = "PLURE_LOG", default_value = "warn", ignore_case = true, global = true)]
    pub log: logs::Level,
    /// How it is logged
    #[arg(long, env = "PLURE_LOG_FORMAT", default_value = "text", ignore_case = true, global = true)]
    pub log_format: logs::Format,
    /// How long to go on serving once told to stop, with /readyz failing, so that a load balancer can notice
    #[arg(long, env = "PLURE_DRAIN_SECONDS", default_value_t = 0, global = true)]
    pub drain_seconds: u16,
    /// How long requests under way may take after that
    #[arg(long, env = "PLURE_GRACE_SECONDS", default_value_t = 45, global = true)]
    pub grace_seconds: u16,
}

fn origin(typed: &str) -> Result<String> {
    let url = Url::parse(typed).ok().filter(|url| matches!(url.scheme(), "http" | "https") && url.path() == "/");
    Ok(url.context("it must be an http or https address with no path")?.origin().ascii_serialization())
}

/// One address is a range too.
fn range(typed: &str) -> Result<IpNet> {
    let typed = typed.trim();
    typed
        .parse()
        .or_else(|_| typed.parse::<IpAddr>().map(IpNet::from))
        .ok()
        .context("each must be an IP address or range")
}

/// Checked here, since the driver's own complaint would repeat the password.
fn postgres_url(typed: &str) -> Result<String> {
    let is_ours =
        Url::parse(typed).is_ok_and(|url| matches!(url.scheme(), "postgres" | "postgresql") && url.has_authority());
    ensure!(is_ours, "it must be a PostgreSQL URL, with its password percent-encoded, or be unset for SQLite");
    Ok(typed.to_owned())
}

fn metrics_token(typed: &str) -> Result<String> {
    let is_usable = typed.len() >= METRICS_TOKEN_LENGTH && typed.bytes().all(|byte| byte.is_ascii_graphic());
    ensure!(is_usable, "it needs at least {METRICS_TOKEN_LENGTH} ASCII characters, and no space");
    Ok(typed.to_owned())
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

    pub(crate) fn mailer(&self) -> Result<Option<Mailer>> {
        Ok(self.smtp_url.as_ref().map(|url| Mailer::new(url, &self.mail_from())).transpose()?)
    }

    pub(crate) fn http_client(&self) -> Client {
        Client::new(Networks::public_and(&self.allow_private_networks))
    }

    pub(crate) fn location(&self) -> Location {
        let postgres = |url: &String| Location::Postgres(url.as_str().into());
        self.database_url.as_ref().map_or_else(|| Location::Sqlite(self.data_dir().join("plure.db")), postgres)
    }

    /// For commands that would only mislead if they ran on a new, empty database.
    pub(crate) fn existing_location(&self) -> Result<Location> {
        let location = self.location();
        if let Location::Sqlite(file) = &location {
            ensure!(file.exists(), "there is no database at {}; set PLURE_DATA_DIR to its folder", file.display());
        }
        Ok(location)
    }

    /// PostgreSQL needs none.
    pub(crate) fn make_data_dir(&self) -> Result<()> {
        let (mut folder, path) = (fs::DirBuilder::new(), self.data_dir());
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        let advice =
            || format!("cannot make {}; set PLURE_DATA_DIR to a folder such as /var/lib/plure", path.display());
        if self.database_url.is_none() { folder.recursive(true).create(&path).with_context(advice) } else { Ok(()) }
    }

    /// Opens the database, making it and the data folder if need be.
    pub async fn open(&self, clock: Clock) -> Result<Service> {
        self.make_data_dir()?;
        let opened = Service::open(&self.location(), clock, &self.key_or_first()?).await;
        let source = if self.database_url.is_some() { "PLURE_DATABASE_URL" } else { "PLURE_DATA_DIR" };
        opened.map_err(|cause| anyhow!("cannot open the database that {source} names: {cause}"))
    }

    pub async fn open_existing(&self) -> Result<Service> {
        self.existing_location()?;
        self.open(Clock::default()).await
    }
}
