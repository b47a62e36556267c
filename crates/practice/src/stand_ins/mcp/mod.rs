//! A stand-in for another MCP server, in either era of the protocol. It lists its tools a few at a time, and refuses
//! what the protocol says to refuse: an unknown session, and headers that disagree with the body.

mod wiki;

use std::{collections::HashSet, sync::Arc};

use axum::{
    Json, Router,
    extract::State,
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Response, Sse, sse::Event},
    routing::post,
};
use futures_util::{Stream, StreamExt, stream};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::watch;
pub use wiki::{READS, tools};

const LEGACY: &str = "2025-11-25";
const MODERN: &str = "2026-07-28";
const SESSION_ID: &str = "mcp-session-id";
const PAGE_SIZE: usize = 4;

#[derive(Default)]
pub struct Server {
    /// Of 2025-11-25, and not of 2026-07-28.
    has_sessions: bool,
    /// Whether its tools ever change, which it then tells those who listen.
    changes: bool,
    pub tools: watch::Sender<Vec<Value>>,
    pub sessions: Mutex<HashSet<String>>,
}

impl Server {
    /// The demo's wiki.
    pub fn sample() -> Arc<Self> {
        Self { tools: watch::Sender::new(tools()), ..Self::default() }.into()
    }

    pub fn changing(has_sessions: bool) -> Arc<Self> {
        Self { has_sessions, changes: true, tools: watch::Sender::new(tools()), ..Self::default() }.into()
    }

    pub fn router(self: &Arc<Self>) -> Router {
        Router::new().route("/", post(answer).get(listen).delete(end)).with_state(self.clone())
    }

    fn knows(&self, headers: &HeaderMap) -> bool {
        self.sessions.lock().contains(header(headers, SESSION_ID))
    }

    fn notices(&self) -> impl Stream<Item = Value> + use<> {
        stream::unfold(self.tools.subscribe(), |mut tools| async {
            tools.changed().await.ok().map(|()| (notice("tools/list_changed", json!({})), tools))
        })
    }

    fn page(&self, cursor: &Value) -> Value {
        let (tools, start) = (self.tools.borrow(), cursor.as_str().and_then(|at| at.parse().ok()).unwrap_or(0_usize));
        let size = PAGE_SIZE.max(tools.len() / 10);
        let page: Vec<_> = tools.iter().skip(start).take(size).collect();
        let mut page = json!({"tools": page, "ttlMs": 0, "cacheScope": "public"});
        if tools.len().saturating_sub(start) > size {
            page["nextCursor"] = (start + size).to_string().into();
        }
        page
    }
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> &'a str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

fn notice(kind: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "method": format!("notifications/{kind}"), "params": params})
}

fn events(messages: impl Stream<Item = Value> + Send + 'static) -> Response {
    Sse::new(messages.map(|message| Event::default().json_data(message))).into_response()
}

async fn answer(State(server): State<Arc<Server>>, headers: HeaderMap, Json(request): Json<Value>) -> Response {
    let (id, method, params) = (&request["id"], request["method"].as_str().unwrap_or_default(), &request["params"]);
    let refuse = |status: StatusCode, code: i32, message: &str| {
        (status, Json(json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}}))).into_response()
    };
    let result = |mut result: Value| {
        if !server.has_sessions {
            result["resultType"] = "complete".into();
        }
        json!({"jsonrpc": "2.0", "id": id, "result": result})
    };
    let capabilities = json!({"tools": {"listChanged": server.changes}});
    let agrees = header(&headers, "mcp-method") == method
        && header(&headers, "mcp-name") == params["name"].as_str().unwrap_or_default()
        && params["_meta"]["io.modelcontextprotocol/protocolVersion"] == header(&headers, "mcp-protocol-version");

    match (server.has_sessions, method) {
        (true, "initialize") => {
            let (session, info) = (plure_service::random_token(), json!({"name": "stand-in", "version": "1"}));
            server.sessions.lock().insert(session.clone());
            let greeting = json!({"protocolVersion": LEGACY, "capabilities": capabilities, "serverInfo": info});
            ([(SESSION_ID, session)], Json(result(greeting))).into_response()
        }
        (true, _) if !headers.contains_key(SESSION_ID) => refuse(StatusCode::BAD_REQUEST, -32000, "No session."),
        (true, _) if !server.knows(&headers) => refuse(StatusCode::NOT_FOUND, -32001, "Unknown session."),
        (false, _) if header(&headers, "mcp-protocol-version") != MODERN => {
            refuse(StatusCode::BAD_REQUEST, -32022, "Only 2026-07-28 is supported.")
        }
        (false, _) if !agrees => refuse(StatusCode::BAD_REQUEST, -32020, "A header disagrees with the body."),
        _ if id.is_null() => StatusCode::ACCEPTED.into_response(),
        (false, "server/discover") => {
            let found = json!({"supportedVersions": [MODERN], "capabilities": capabilities, "ttlMs": 0, "cacheScope": "public"});
            Json(result(found)).into_response()
        }
        (false, "subscriptions/listen") if server.changes => {
            events(stream::iter([notice("subscriptions/acknowledged", params.clone())]).chain(server.notices()))
        }
        (_, "tools/list") => Json(result(server.page(&params["cursor"]))).into_response(),
        (_, "tools/call") if server.tools.borrow().iter().all(|tool| tool["name"] != params["name"]) => {
            refuse(StatusCode::OK, -32602, "Unknown tool.")
        }
        (_, "tools/call") => {
            let done = result(wiki::call(params["name"].as_str().unwrap_or_default(), &params["arguments"]));
            let Some(token) = params["_meta"].get("progressToken") else { return Json(done).into_response() };
            let step = |step| {
                notice("progress", json!({"progressToken": token, "progress": step, "total": 2, "message": "Working"}))
            };
            events(stream::iter([step(1), step(2), done]))
        }
        _ => refuse(StatusCode::NOT_FOUND, -32601, "Unknown method."),
    }
}

async fn listen(State(server): State<Arc<Server>>, headers: HeaderMap) -> Response {
    match server.has_sessions && server.changes {
        false => StatusCode::METHOD_NOT_ALLOWED.into_response(),
        true if server.knows(&headers) => events(server.notices()),
        true => StatusCode::NOT_FOUND.into_response(),
    }
}

async fn end(State(server): State<Arc<Server>>, headers: HeaderMap) -> StatusCode {
    if server.sessions.lock().remove(header(&headers, SESSION_ID)) { StatusCode::OK } else { StatusCode::NOT_FOUND }
}
