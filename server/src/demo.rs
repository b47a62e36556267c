//! `plure demo`: sample companies in a folder of their own, served on loopback.

use std::{fs, path::Path};

use anyhow::{Context, Result, bail, ensure};
use ipnet::IpNet;
use plure_practice::{Demo, Size, servers, stand_ins};
use plure_service::{Clock, Service, accounts, calls::RateLimit, sample};
use plure_tools::{Outside, Toolbox};

use crate::{
    serve,
    settings::{Settings, write_private},
};

pub async fn run(mut settings: Settings, size: Size, upstream: Option<String>) -> Result<()> {
    ensure!(settings.addr.ip().is_loopback(), "the demo listens on loopback only, such as PLURE_ADDR=127.0.0.1:3000");
    // Apart from `serve`'s default, so that a real installation never starts with sample accounts in it.
    settings.data_dir.get_or_insert_with(|| if size == Size::Large { "data/demo-large" } else { "data/demo" }.into());
    settings.allow_private_networks.extend(["127.0.0.0/8".parse::<IpNet>()?, "::1/128".parse()?]);
    let prepared = serve::prepare(&mut settings).await?;

    let (clock, file) = (Clock::default(), settings.data_dir().join("demo.json"));
    let service = settings.open(clock.clone()).await?;
    service.run_as_demo();
    let demo = if accounts::any_exist(&service).await? {
        let text = fs::read_to_string(&file).with_context(|| {
            let folder = settings.data_dir();
            format!("{} holds data that is not a finished demo; choose an empty PLURE_DATA_DIR", folder.display())
        })?;
        serde_json::from_str(&text).with_context(|| format!("cannot read {}", file.display()))?
    } else {
        println!("Making the sample data…");
        plure_practice::fill(&service, &clock, size).await?
    };
    plure_practice::connect(&service, &format!("http://{}{}", settings.addr, stand_ins::PATH)).await?;
    if let Some(url) = upstream {
        add_upstream(&settings, &service, &demo, &url).await.with_context(|| format!("cannot add --upstream {url}"))?;
    }
    write_logins(&file, &demo, &settings.public_url())?;
    let stand_ins = axum::Router::new().nest(stand_ins::PATH, stand_ins::router());
    serve::until_stopped(&settings, service, prepared, stand_ins, &greeting(&demo, &settings.public_url())).await
}

async fn add_upstream(settings: &Settings, service: &Service, demo: &Demo, url: &str) -> Result<()> {
    let admin = sample::administrator(service, &demo.tenant).await?.context("the first tenant is suspended")?;
    let id = servers::add_upstream(&admin, url).await?;

    let toolbox = Toolbox::new(&Outside { http: settings.http_client(), ..Outside::default() }, RateLimit::default());
    if let Some(problem) = toolbox.read_server(&admin, id).await?.problem() {
        bail!("{problem}");
    }
    Ok(servers::accept_reads(&admin, id, |_| true).await?)
}

fn write_logins(file: &Path, demo: &Demo, url: &str) -> Result<()> {
    let mut json = serde_json::to_value(demo)?;
    json["url"] = url.into();
    fs::create_dir_all(file.parent().unwrap_or(file))?;
    write_private(file, &format!("{json:#}"))
}

fn greeting(demo: &Demo, url: &str) -> String {
    let lines = demo.accounts.iter().map(|(who, login)| format!("  {who:<14}{:<36}{}\n", login.email, login.password));
    format!("The demo is at {url}. Sign in with a sample account:\n\n{}", lines.collect::<String>())
}
