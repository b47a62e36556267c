//! The router, and what stands round every request.

use std::{
    net::{IpAddr, SocketAddr},
    sync::Arc,
};

use axum::{
    Router,
    extract::{ConnectInfo, Request, State},
    http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header},
    middleware::map_request_with_state,
    routing::get,
};
use ipnet::IpNet;
use plure_app::{App, ClientAddress};
use plure_gateway::{mcp, oauth::AuthorizationServer, rest};
use plure_service::{Service, sessions};
use plure_tools::Toolbox;
use tower_http::{
    CompressionLevel, catch_panic::CatchPanicLayer, compression::CompressionLayer, csrf::CsrfLayer,
    set_header::SetResponseHeaderLayer,
};
use tower_sessions::{SessionManagerLayer, cookie::SameSite};

use crate::{assets, shutdown};

pub(crate) const SESSION_COOKIE: &str = "plure_session";
/// A probe must get its answer before it gives up, even if the database gives none.
pub(crate) const PROBE_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(2);

/// Serve it with `ConnectInfo<SocketAddr>`.
pub fn router(
    service: &Service,
    toolbox: &Arc<Toolbox>,
    public_url: &str,
    trusted_proxies: &[IpNet],
) -> anyhow::Result<Router> {
    let leptos = assets::leptos_options()?;
    let assets = assets::router(&leptos);
    let sessions = SessionManagerLayer::new(sessions::Store(service.clone()))
        .with_name(SESSION_COOKIE)
        // With Strict, someone who follows a link from a mail would look signed out.
        .with_same_site(SameSite::Lax)
        .with_secure(public_url.starts_with("https:"));
    let app = App {
        service: service.clone(),
        toolbox: toolbox.clone(),
        describe_tool: mcp::describe_tool,
        leptos,
        has_islands: assets::has_islands(),
        public_url: public_url.into(),
        api_document: rest::document,
    };
    let pages = plure_app::router(app)
        .layer(sessions)
        .layer(map_request_with_state(Arc::from(trusted_proxies), note_client_address))
        .layer(CsrfLayer::new().add_trusted_origin(public_url)?)
        .layer(CompressionLayer::new().quality(CompressionLevel::Precise(2)))
        .layer(set_header(header::CACHE_CONTROL, "no-store"));
    let health = Router::new().route("/healthz", get("ok\n")).route("/readyz", get(ready)).with_state(service.clone());
    let scim = plure_gateway::scim::router(service.clone(), public_url);
    Ok((assets.merge(health).merge(pages).merge(rest::router(service.clone())).merge(scim))
        .layer(CatchPanicLayer::new())
        .layer(set_header(header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
        // Set-up, invitation and reset links hold their token in the path.
        .layer(set_header(header::REFERRER_POLICY, "same-origin")))
}

/// The MCP endpoints. They take no cookie, so none of the pages' layers is for them.
pub fn mcp_router(endpoints: mcp::Endpoints) -> Router {
    mcp::router(endpoints).layer(CatchPanicLayer::new()).layer(set_header(header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
}

fn set_header(name: HeaderName, value: &'static str) -> SetResponseHeaderLayer<HeaderValue> {
    SetResponseHeaderLayer::if_not_present(name, HeaderValue::from_static(value))
}

async fn ready(State(service): State<Service>) -> (StatusCode, &'static str) {
    let obstacle = match tokio::time::timeout(PROBE_TIMEOUT, service.ping()).await {
        _ if shutdown::is_leaving() => "the server is stopping\n",
        Ok(Ok(())) if service.records_calls() => return (StatusCode::OK, "ok\n"),
        Ok(Ok(())) => "the audit log cannot be written\n",
        _ => "the database does not answer\n",
    };
    (StatusCode::SERVICE_UNAVAILABLE, obstacle)
}

/// OAuth's routes for machines, which take no cookie.
pub fn oauth_router(server: AuthorizationServer, trusted_proxies: &[IpNet]) -> Router {
    (server.router().layer(map_request_with_state(Arc::from(trusted_proxies), note_client_address)))
        .layer(CatchPanicLayer::new())
        .layer(set_header(header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
}

async fn note_client_address(
    State(proxies): State<Arc<[IpNet]>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    mut request: Request,
) -> Request {
    let address = client_address(peer.ip(), request.headers(), &proxies);
    request.extensions_mut().insert(ClientAddress(address));
    request
}

/// Goes back along `X-Forwarded-For` only while the hop that wrote it is a trusted proxy.
fn client_address(peer: IpAddr, headers: &HeaderMap, proxies: &[IpNet]) -> IpAddr {
    let lists = headers.get_all("x-forwarded-for").iter().map(|value| value.to_str().unwrap_or_default());
    let mut hops = lists.flat_map(|list| list.split(',')).rev().map_while(|hop| hop.trim().parse::<IpAddr>().ok());
    let mut address = peer.to_canonical();
    while proxies.iter().any(|proxy| proxy.contains(&address))
        && let Some(earlier) = hops.next()
    {
        address = earlier.to_canonical();
    }
    address
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_forwarded_address_counts_only_from_a_trusted_proxy() {
        let mut headers = HeaderMap::new();
        headers.insert("x-forwarded-for", HeaderValue::from_static("192.0.2.1, 198.51.100.7, 10.0.0.2"));
        let from = |peer: &str| client_address(peer.parse().unwrap(), &headers, &["10.0.0.0/8".parse().unwrap()]);
        assert_eq!(from("10.0.0.1").to_string(), "198.51.100.7");
        assert_eq!(from("203.0.113.9").to_string(), "203.0.113.9");
    }
}
