//! What a request carries in each era: a session and a revision before 2026-07-28, and its whole context since.

use base64::{Engine, engine::general_purpose::STANDARD};
use reqwest::{
    RequestBuilder,
    header::{self, HeaderName, HeaderValue},
};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::Request;

pub const MODERN: &str = "2026-07-28";
pub const SESSION_ID: HeaderName = HeaderName::from_static("mcp-session-id");

/// The header, if any, that says who is asking.
#[derive(Clone, Default, PartialEq)]
pub struct Credential(Option<(HeaderName, HeaderValue)>);

impl Credential {
    /// `None` if they cannot be sent as a header.
    pub fn header(name: &str, secret: &str) -> Option<Self> {
        let mut value = HeaderValue::from_str(secret.trim()).ok()?;
        value.set_sensitive(true);
        Some(Self(Some((name.parse().ok()?, value))))
    }

    pub fn bearer(token: &str) -> Option<Self> {
        Self::header("authorization", &format!("Bearer {}", token.trim().trim_start_matches("Bearer ")))
    }
}

pub struct Era {
    pub revision: String,
    pub session: Option<HeaderValue>,
    /// Whether the server says when its tools change.
    pub notifies: bool,
}

impl Era {
    pub fn of(revision: &str, session: Option<HeaderValue>, greeting: &Value) -> Self {
        let notifies = greeting["capabilities"]["tools"]["listChanged"] == true;
        Self { revision: revision.to_owned(), session, notifies }
    }

    pub fn is_modern(&self) -> bool {
        self.revision == MODERN
    }
}

pub fn client_info() -> Value {
    json!({"name": "plure", "version": env!("CARGO_PKG_VERSION")})
}

pub fn common(request: RequestBuilder, era: &Era, credential: &Credential) -> RequestBuilder {
    let accepted = HeaderValue::from_static("application/json, text/event-stream");
    let request = request.header(header::ACCEPT, accepted).header("mcp-protocol-version", &era.revision);
    let optional = era.session.clone().map(|id| (SESSION_ID, id)).into_iter().chain(credential.0.clone());
    optional.fold(request, |request, (name, value)| request.header(name, value))
}

#[derive(Serialize)]
struct Body<'a> {
    jsonrpc: &'static str,
    id: u64,
    method: &'a str,
    params: Params<'a>,
}

#[derive(Serialize)]
struct Params<'a> {
    #[serde(flatten)]
    given: &'a Map<String, Value>,
    #[serde(rename = "_meta", skip_serializing_if = "Map::is_empty")]
    meta: Map<String, Value>,
}

pub fn with_request(mut post: RequestBuilder, era: &Era, request: &Request, id: u64) -> RequestBuilder {
    let mut meta = Map::from_iter(request.wants_progress.then(|| ("progressToken".to_owned(), id.into())));
    if era.is_modern() {
        let context =
            [("protocolVersion", MODERN.into()), ("clientCapabilities", json!({})), ("clientInfo", client_info())];
        meta.extend(context.map(|(name, value)| (format!("io.modelcontextprotocol/{name}"), value)));
        post = post.header("mcp-method", request.method);
        if let Some(name) = request.params.get("name").and_then(Value::as_str) {
            post = post.header("mcp-name", encoded(name));
        }
        if let Some((schema, arguments)) = request.schema.zip(request.params.get("arguments")) {
            post = with_mirrored(post, schema, arguments);
        }
    }
    post.json(&Body { jsonrpc: "2.0", id, method: request.method, params: Params { given: &request.params, meta } })
}

/// Repeats each argument whose schema has `x-mcp-header`.
fn with_mirrored(mut post: RequestBuilder, schema: &Map<String, Value>, arguments: &Value) -> RequestBuilder {
    for (name, property) in schema.get("properties").and_then(Value::as_object).into_iter().flatten() {
        let header = property["x-mcp-header"].as_str().map(|name| format!("mcp-param-{name}"));
        post = match (&arguments[name], header, property) {
            (inner @ Value::Object(_), _, Value::Object(schema)) => with_mirrored(post, schema, inner),
            (Value::String(text), Some(header), _) => post.header(header, encoded(text)),
            (plain @ (Value::Number(_) | Value::Bool(_)), Some(header), _) => post.header(header, plain.to_string()),
            _ => post,
        };
    }
    post
}

/// Text that a header would alter, or that looks encoded already, travels as base64.
fn encoded(text: &str) -> String {
    let is_plain = text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) && text.trim() == text;
    match is_plain && !text.starts_with("=?base64?") {
        true => text.to_owned(),
        false => format!("=?base64?{}?=", STANDARD.encode(text)),
    }
}
