//! Each request's id, log line and metrics, and `/metrics`.
//!
//! A request is known by its route's pattern, never by its path or query, which may hold a token.

use std::{
    net::SocketAddr,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Result;
use axum::{
    Router,
    extract::{ConnectInfo, MatchedPath, Request, State},
    http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, header},
    middleware::{Next, from_fn_with_state},
    response::{IntoResponse, Response},
    routing::get,
};
use ipnet::IpNet;
use metrics::{counter, gauge, histogram};
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use plure_gateway::bearer;
use plure_service::{Service, maintenance};
use sha2::{Digest, Sha256};
use tokio::task::JoinSet;
use tracing::Instrument;

use crate::{http::PROBE_TIMEOUT, settings::Settings};

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
const REQUEST_ID_LENGTH: std::ops::RangeInclusive<usize> = 1..=64;
const SECONDS: [f64; 10] = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1.0, 5.0, 30.0];
/// The recorder keeps each timing until it is next tidied.
const TIDY_EVERY: Duration = Duration::from_secs(5);

struct Observer {
    trusted_proxies: Vec<IpNet>,
    has_metrics: bool,
}

struct Scrape {
    service: Service,
    recorder: PrometheusHandle,
    token_digest: [u8; 32],
}

/// Goes round every other route. Without a token there is no `/metrics`, and nothing is counted.
pub fn observe(
    mut router: Router,
    settings: &Settings,
    service: &Service,
    background: &mut JoinSet<()>,
) -> Result<Router> {
    if let Some(token) = &settings.metrics_token {
        let recorder = PrometheusBuilder::new().set_buckets(&SECONDS)?.install_recorder()?;
        gauge!("plure_build_info", "version" => env!("CARGO_PKG_VERSION")).set(1);
        background.spawn(tidy(recorder.clone()));
        let state = Scrape { service: service.clone(), recorder, token_digest: Sha256::digest(token).into() };
        router = router.route("/metrics", get(scrape).with_state(Arc::new(state)));
    }
    let (trusted_proxies, has_metrics) = (settings.trusted_proxies.clone(), settings.metrics_token.is_some());
    Ok(router.layer(from_fn_with_state(Arc::new(Observer { trusted_proxies, has_metrics }), note)))
}

async fn tidy(recorder: PrometheusHandle) {
    loop {
        tokio::time::sleep(TIDY_EVERY).await;
        recorder.run_upkeep();
    }
}

async fn note(State(observer): State<Arc<Observer>>, request: Request, next: Next) -> Response {
    let (started, id, method) = (Instant::now(), observer.id_of(&request), method_name(request.method()));
    let matched = request.extensions().get::<MatchedPath>().cloned();
    // At this level so that errors carry it, whatever else is left out.
    let span = tracing::error_span!("request", request_id = id.to_str().unwrap_or_default());
    let mut response = next.run(request).instrument(span.clone()).await;

    let route = matched.as_ref().map_or("unmatched", MatchedPath::as_str);
    let (status, elapsed) = (response.status().as_u16(), started.elapsed());
    tracing::info!(parent: &span, method, route, status, duration_ms = elapsed.as_micros() as f64 / 1e3, "answered");
    if observer.has_metrics {
        let (route, status) = (route.to_owned(), status.to_string());
        histogram!("plure_http_request_duration_seconds", "route" => route.clone()).record(elapsed);
        counter!("plure_http_requests_total", "route" => route, "method" => method, "status" => status).increment(1);
    }
    response.headers_mut().insert(REQUEST_ID, id);
    response
}

impl Observer {
    /// A trusted proxy's, so that its log and ours can be joined; or else a new one.
    fn id_of(&self, request: &Request) -> HeaderValue {
        let is_usable = |id: &&HeaderValue| {
            let peer = request.extensions().get().map(|ConnectInfo::<SocketAddr>(peer)| peer.ip().to_canonical());
            peer.is_some_and(|peer| self.trusted_proxies.iter().any(|proxy| proxy.contains(&peer)))
                && REQUEST_ID_LENGTH.contains(&id.len())
                && id.as_bytes().iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte))
        };
        let fresh = || HeaderValue::try_from(format!("{:016x}", rand::random::<u64>())).expect("digits fit a header");
        request.headers().get(REQUEST_ID).filter(is_usable).cloned().unwrap_or_else(fresh)
    }
}

/// From a fixed set, or anyone could add series without end.
fn method_name(method: &Method) -> &'static str {
    let known = ["POST", "GET", "HEAD", "PUT", "PATCH", "DELETE", "OPTIONS"];
    known.into_iter().find(|name| *name == method.as_str()).unwrap_or("other")
}

async fn scrape(State(scrape): State<Arc<Scrape>>, headers: HeaderMap) -> Response {
    // Digests, so that the time taken tells nothing of the token.
    if bearer(&headers).is_none_or(|token| Sha256::digest(token)[..] != scrape.token_digest) {
        let advice = "Send PLURE_METRICS_TOKEN as `Authorization: Bearer`.\n";
        return (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], advice).into_response();
    }
    let noted = tokio::time::timeout(PROBE_TIMEOUT, maintenance::note_gauges(&scrape.service)).await;
    gauge!("plure_database_up").set(u8::from(matches!(noted, Ok(Ok(())))));
    let headers = [(header::CONTENT_TYPE, "text/plain; version=0.0.4"), (header::CACHE_CONTROL, "no-store")];
    (headers, scrape.recorder.render()).into_response()
}
