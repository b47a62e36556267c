//! `plure serve`: the pages and the background work, until the process is told to stop.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use anyhow::{Context, Result};
use axum::{Router, serve::ListenerExt};
use plure_connectors::smtp::Mailer;
use plure_gateway::{mcp::Endpoints, oauth::AuthorizationServer};
use plure_runner::{Worker, housekeeping};
use plure_service::{Clock, Service, accounts, calls::RateLimit, jobs, oauth::Throttle};
use plure_tools::{Outside, Toolbox};
use tokio::{net::TcpListener, task::JoinSet};

use crate::{fairness, http, monitoring, settings::Settings, shutdown};

const CLOSING: Duration = Duration::from_secs(5);

pub async fn run(mut settings: Settings) -> Result<()> {
    let prepared = prepare(&mut settings).await?;
    let service = settings.open(Clock::default()).await?;
    let url = settings.public_url();
    let greeting = match accounts::offer_setup(&service).await? {
        Some(token) => {
            format!(
                "Create the first account at this link, which works once:\n\n  {url}{}\n",
                plure_app::paths::set_up(&token)
            )
        }
        None => format!("The Admin Center is at {url}"),
    };
    until_stopped(&settings, service, prepared, Router::new(), &greeting).await
}

/// What can fail is done before the data is touched, so that a second server or a wrong setting migrates nothing.
pub(crate) struct Prepared {
    listener: TcpListener,
    mailer: Option<Mailer>,
}

/// Port 0 becomes the one given.
pub(crate) async fn prepare(settings: &mut Settings) -> Result<Prepared> {
    let mailer = settings.mailer()?;
    let listener = TcpListener::bind(settings.addr).await;
    let listener = listener.with_context(|| {
        format!("cannot listen on {}; choose another PLURE_ADDR, such as 127.0.0.1:3001", settings.addr)
    })?;
    settings.addr = listener.local_addr()?;
    Ok(Prepared { listener, mailer })
}

pub(crate) async fn until_stopped(
    settings: &Settings,
    service: Service,
    Prepared { listener, mailer }: Prepared,
    more_routes: Router,
    greeting: &str,
) -> Result<()> {
    let public_url = settings.public_url();
    let client = settings.http_client();
    let outside =
        Outside { http: client.clone(), mailer: mailer.clone().map(Arc::new), public_url: public_url.clone() };
    service.limit_emails_per_day(settings.emails_per_day);
    let toolbox = Arc::new(Toolbox::new(&outside, RateLimit::per_minute(settings.calls_per_minute)));
    let router = http::router(&service, &toolbox, &public_url, &settings.trusted_proxies)?.merge(more_routes);
    let (stop, stopping) = tokio::sync::watch::channel(false);
    let runner =
        plure_runner::Runner { service: service.clone(), toolbox: toolbox.clone(), stopping: stopping.clone() };
    let router = router.merge(plure_gateway::webhooks::router(service.clone(), settings.webhooks_per_minute));
    let allowed_origins = settings.allowed_origins.clone();
    let endpoints = Endpoints {
        service: service.clone(),
        toolbox: toolbox.clone(),
        public_url: public_url.clone(),
        allowed_origins,
        stopping,
    };
    let router = router.merge(http::mcp_router(endpoints));
    let authorization = AuthorizationServer {
        service: service.clone(),
        issuer: settings.public_url(),
        http: client,
        throttle: Throttle::per_hour(settings.registrations_per_hour),
    };
    let router = router.merge(http::oauth_router(authorization, &settings.trusted_proxies));

    let mut background = JoinSet::new();
    if let Some(mailer) = mailer {
        let service = service.clone();
        service.enable_mail();
        let (translate, path_of) = (plure_app::translate, plure_app::paths::of_link);
        background.spawn(Worker { service, mailer, public_url, translate, path_of }.run());
    }
    background.spawn(toolbox.clone().follow_servers(service.clone()));
    background.spawn(housekeeping::run(service.clone()));
    background.spawn(plure_runner::knowledge::Indexer { service: service.clone(), pdf: Default::default() }.run());
    // It holds a receiver of `stop` until it has handed its runs back.
    background.spawn(runner.run());
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    background.spawn(crate::heap::trim_after_work());
    let router = monitoring::observe(fairness::share(router), settings, &service, &mut background)?;
    println!("{greeting}");

    let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
    let server = axum::serve(listener, router.into_make_service_with_connect_info::<SocketAddr>());
    let mut stopping = stop.subscribe();
    let serving = async {
        server.with_graceful_shutdown(async move { _ = stopping.wait_for(|stopping| *stopping).await }).await?;
        // A call whose client has left is no longer a request, but it has yet to be recorded.
        stop.closed().await;
        anyhow::Ok(())
    };
    tokio::select! { served = serving => served?, () = shutdown::countdown(settings, &stop) => {} }
    background.shutdown().await;
    let leaving = async { jobs::hand_back(&service).await.and(service.close().await) };
    tokio::time::timeout(CLOSING, leaving).await.context("the database was not closed in time")??;
    Ok(())
}
