//! `plure doctor`: tries what the settings name, and says what to fix. It changes nothing and sends no mail.

use std::{process::ExitCode, time::Duration};

use anyhow::{Context, Result, anyhow, ensure};
use plure_connectors::http::{self, Client, Method, Networks};
use plure_domain::connection::is_protected;
use plure_service::maintenance::{self, Finding};
use url::Url;

use crate::{arguments, settings::Settings};

const PATIENCE: Duration = Duration::from_secs(15);
const ANSWER_LIMIT: usize = 64 * 1024;

pub async fn run(settings: &Settings, command: &clap::Command) -> ExitCode {
    let database = async { Ok(maintenance::examine_database(&settings.existing_location()?).await?) }.await;
    let key = key(settings, database.is_ok()).await;
    let (mail, address) = tokio::join!(mail(settings), address(settings));
    let unknown = |name| Finding::Warning(format!("{name} is not a setting; `plure --help` lists those that are"));
    let variables = Ok(arguments::unknown_variables(command).into_iter().map(unknown).collect());

    let mut is_well = true;
    for (subject, findings) in
        [("Database", database), ("Key", key), ("Mail", mail), ("Public address", address), ("Settings", variables)]
    {
        for finding in findings.unwrap_or_else(|error: anyhow::Error| vec![Finding::Problem(format!("{error:#}"))]) {
            is_well &= !matches!(finding, Finding::Problem(_));
            let (verdict, text) = match finding {
                Finding::Fine(text) => ("ok", text),
                Finding::Warning(text) => ("warning", text),
                Finding::Problem(text) => ("PROBLEM", text),
            };
            println!("{verdict:<9}{subject:<16}{text}");
        }
    }
    if is_well { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

async fn key(settings: &Settings, has_database: bool) -> Result<Vec<Finding>> {
    let key = settings.key()?;
    if !has_database {
        return Ok(vec![Finding::Warning("it is well formed, but could not be tried on the database".into())]);
    }
    Ok(maintenance::examine_key(&settings.location(), &key).await?)
}

async fn mail(settings: &Settings) -> Result<Vec<Finding>> {
    let Some(mailer) = settings.mailer()? else {
        let advice = "none is sent, so invitation links must be passed on by hand; set PLURE_SMTP_URL";
        return Ok(vec![Finding::Warning(advice.into())]);
    };
    let tried = tokio::time::timeout(PATIENCE, mailer.try_connecting()).await.map_err(|_| anyhow!("no answer in time"));
    tried.and_then(|tried| Ok(tried?)).context("check the host, port, user and password in PLURE_SMTP_URL")?;
    Ok(vec![Finding::Fine(format!("the server lets us in; mail comes from {}", settings.mail_from()))])
}

async fn address(settings: &Settings) -> Result<Vec<Finding>> {
    let public_url = settings.public_url();
    let url = Url::parse(&public_url)?;

    ensure!(
        settings.public_url.is_some() || !settings.addr.ip().is_unspecified(),
        "links would lead to {public_url}; set PLURE_PUBLIC_URL, such as https://admin.example.com"
    );
    let mut findings = vec![match reach(&url, &public_url).await {
        Ok(()) => Finding::Fine(format!("{public_url} answers, and is ready")),
        Err(error) => Finding::Problem(format!("{error:#}")),
    }];
    if !is_protected(&url) {
        let advice = "passwords and tokens travel unencrypted; serve it behind TLS, with an https PLURE_PUBLIC_URL";
        findings.push(Finding::Warning(advice.into()));
    } else if url.scheme() == "https" && settings.trusted_proxies.is_empty() {
        let advice = "everyone seems to come from the proxy, and shares its sign-in limit; set PLURE_TRUSTED_PROXIES";
        findings.push(Finding::Warning(advice.into()));
    }
    Ok(findings)
}

async fn reach(url: &Url, public_url: &str) -> Result<()> {
    let client = Client::new(Networks::all());
    let get = async |path: &str| {
        let request = client.request(Method::GET, &url.join(path)?)?.timeout(PATIENCE);
        let answer = request.send().await.map_err(http::Error::from).map_err(|cause| {
            anyhow!(
                "{public_url} does not answer ({cause}); start the server, or check its name, proxy and certificate"
            )
        })?;
        anyhow::Ok((answer.status(), http::read(answer, ANSWER_LIMIT).await.unwrap_or_default()))
    };
    let (status, metadata) = get("/.well-known/oauth-authorization-server").await?;
    let metadata: serde_json::Value = serde_json::from_slice(&metadata).unwrap_or_default();
    let issuer = metadata["issuer"].as_str().with_context(|| {
        format!(
            "{public_url} answers {status}, and not as plure does; have the proxy pass on every path, /.well-known too"
        )
    })?;
    ensure!(issuer == public_url, "the server at {public_url} calls itself {issuer:?}; give it this PLURE_PUBLIC_URL");
    let (status, why) = get("/readyz").await?;
    ensure!(status.is_success(), "{public_url} is not ready: {:?}", String::from_utf8_lossy(&why).trim());
    Ok(())
}
