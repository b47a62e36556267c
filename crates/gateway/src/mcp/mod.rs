//! The MCP endpoints, over Streamable HTTP.
//!
//! rmcp speaks the protocol, one request at a time and with no state of its own. What the revisions before
//! 2026-07-28 keep between requests (`Mcp-Session-Id`, its stream and its end) is handled here, over rows.

mod admit;
mod call;
mod handler;
mod plain;
mod shapes;
mod watch;

use std::sync::{Arc, OnceLock};

use axum::{
    Router,
    body::Body,
    extract::{Request, State},
    http::{HeaderValue, Method, StatusCode, header},
    middleware::from_fn,
    response::{IntoResponse, Response},
    routing::any,
};
use plure_domain::{Keyed, grant::Resource};
use plure_service::{
    Service,
    calls::{Caller, Presented, sessions},
};
use plure_tools::Toolbox;
use rmcp::{
    model::{ListToolsResult, ServerResult},
    transport::streamable_http_server::{
        StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
    },
};

use admit::{Rejected, SESSION_ID};

pub struct Endpoints {
    pub service: Service,
    pub toolbox: Arc<Toolbox>,
    pub public_url: String,
    /// Other sites whose pages may call the endpoints.
    pub allowed_origins: Vec<String>,
    /// Streams end when it turns true, or its sender is dropped. Every call holds it until it is recorded.
    pub stopping: tokio::sync::watch::Receiver<bool>,
}

/// One admitted request.
struct Exchange {
    endpoints: Arc<Endpoints>,
    presented: Presented,
    caller: Caller,
    /// Of the revisions from 2026-07-28 on, which have no sessions.
    is_sessionless: bool,
    /// The session that its `initialize` opened.
    opened: OnceLock<String>,
    /// The request's, which rmcp's tasks do not inherit.
    span: tracing::Span,
    /// For its body. The call's task holds it, since the arguments outlive a client that leaves.
    _room: plure_bodies::Room,
}

struct Shared {
    endpoints: Arc<Endpoints>,
    public_host: String,
    protocol: StreamableHttpService<handler::Handler, NeverSessionManager>,
}

pub fn router(endpoints: Endpoints) -> Router {
    let config = StreamableHttpServerConfig::default().with_legacy_session_mode(false).with_json_response(true);
    // `admit` checks Host and Origin, for every method and before anything else.
    let config = config.disable_allowed_hosts().disable_allowed_origins();
    let protocol = StreamableHttpService::new(|| Ok(handler::Handler), Arc::default(), config);
    let public_host = url::Url::parse(&endpoints.public_url).ok().and_then(|url| url.host_str().map(str::to_owned));
    let shared = Shared { endpoints: Arc::new(endpoints), public_host: public_host.unwrap_or_default(), protocol };
    let route = |router: Router<_>, &resource: &Resource| {
        router.route(&resource.path(), any(move |State(shared), request| serve(shared, resource, request)))
    };
    Resource::ALL.iter().fold(Router::new(), route).layer(from_fn(crate::cors::allow)).with_state(Arc::new(shared))
}

/// As `tools/list` gives it to a client with a session.
pub fn describe_tool(offered: plure_tools::Offered) -> serde_json::Value {
    let mut list = ServerResult::ListToolsResult(ListToolsResult::with_all_items(vec![shapes::tool(offered)]));
    list.strip_non_object_output_for_legacy_peer();
    serde_json::json!(list)["tools"][0].take()
}

async fn serve(shared: Arc<Shared>, resource: Resource, request: Request) -> Result<Response, Rejected> {
    let (mut parts, body) = request.into_parts();
    // The body first: a client that held it back could otherwise call later with the access that it has now.
    let body = if parts.method == Method::POST {
        admit::body(&shared, resource, &parts, body).await
    } else {
        Ok(Default::default())
    };
    let (body, room) =
        body.map_or_else(|rejected| (Err(rejected), Default::default()), |(body, room)| (Ok(body), room));
    let exchange = Arc::new(Exchange { _room: room, ..admit::caller(&shared, resource, &parts).await? });
    let has_session = exchange.caller.has_session();
    let mut response = match parts.method {
        Method::POST => {
            let body = body?;
            match plain::Call::of(&exchange, &parts.headers, &body) {
                Some(call) => call.answer(exchange.clone()).await,
                None => {
                    parts.extensions.insert(exchange.clone());
                    Box::pin(shared.protocol.handle(Request::from_parts(parts, Body::from(body)))).await.into_response()
                }
            }
        }
        Method::GET if has_session => watch::session_stream(&exchange).await?,
        Method::DELETE if has_session => {
            sessions::end(&exchange.caller).await.map(|()| StatusCode::OK)?.into_response()
        }
        _ => {
            (StatusCode::METHOD_NOT_ALLOWED, [(header::ALLOW, if has_session { "GET, POST, DELETE" } else { "POST" })])
                .into_response()
        }
    };
    let headers = response.headers_mut();
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    headers.extend(exchange.opened.get().and_then(|id| Some((SESSION_ID, HeaderValue::from_str(id).ok()?))));
    Ok(response)
}

impl Exchange {
    /// Whom the lists are for. Without sessions, no request may change another's list.
    async fn listed_for(&self, caller: Caller) -> plure_service::Result<Caller> {
        if self.is_sessionless { caller.before_selecting().await } else { Ok(caller) }
    }
}
