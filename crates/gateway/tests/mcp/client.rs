//! A small MCP client that shows all of what goes over the wire.

use std::time::Duration;

use axum::{
    Router,
    body::{Body, BodyDataStream},
    http::{HeaderMap, HeaderValue, Method, Request, StatusCode},
};
use futures_util::StreamExt;
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};
use tower::ServiceExt;

const LEGACY: &str = "2025-11-25";
const MODERN: &str = "2026-07-28";

#[derive(Clone)]
pub struct Client {
    pub router: Router,
    pub path: String,
    pub headers: HeaderMap,
}

pub struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    body: BodyDataStream,
    unread: String,
}

impl Client {
    pub fn new(router: &Router, path: String, token: String) -> Self {
        Self { router: router.clone(), path, headers: HeaderMap::new() }
            .with("host", "plure.example")
            .with("accept", "application/json, text/event-stream")
            .with("content-type", "application/json")
            .with("mcp-protocol-version", LEGACY)
            .with("authorization", &format!("Bearer {token}"))
    }

    pub fn with(&self, header: &'static str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.insert(header, HeaderValue::from_bytes(value.as_bytes()).unwrap());
        client
    }

    pub fn modern(&self) -> Self {
        self.with("mcp-protocol-version", MODERN)
    }

    pub fn on(&self, router: Router) -> Self {
        Self { router, ..self.clone() }
    }

    pub async fn send(&self, method: Method, body: impl Into<Body>) -> Reply {
        let mut request = Request::builder().method(method).uri(&self.path).body(body.into()).unwrap();
        *request.headers_mut() = self.headers.clone();
        let (parts, body) = self.router.clone().oneshot(request).await.unwrap().into_parts();
        Reply { status: parts.status, headers: parts.headers, body: body.into_data_stream(), unread: String::new() }
    }

    pub async fn post(&self, method: &str, mut params: Value) -> Reply {
        let mut client = self.clone();
        if self.headers["mcp-protocol-version"] == MODERN {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": MODERN,
                "io.modelcontextprotocol/clientCapabilities": {},
            });
            client = client.with("mcp-method", method);
            if let Some(name) = params["name"].as_str().or(params["uri"].as_str()) {
                client = client.with("mcp-name", name);
            }
        }
        let message = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        client.send(Method::POST, message.to_string()).await
    }

    pub async fn status(&self) -> StatusCode {
        self.post("tools/list", json!({})).await.status
    }

    pub async fn result(&self, method: &str, params: Value) -> Value {
        let mut answer = self.post(method, params).await.answer().await;
        assert!(answer["result"].is_object(), "{answer}");
        answer["result"].take()
    }

    /// This client in a new session, and the server's instructions.
    pub async fn initialize(&self) -> (Self, String) {
        let hello = json!({"protocolVersion": LEGACY, "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
        let reply = self.post("initialize", hello).await;
        let client = self.with("mcp-session-id", reply.headers["mcp-session-id"].to_str().unwrap());
        (client, reply.answer().await["result"]["instructions"].as_str().unwrap().to_owned())
    }

    pub async fn session(&self) -> Self {
        self.initialize().await.0
    }

    pub async fn tools(&self) -> Vec<String> {
        names(&self.result("tools/list", json!({})).await["tools"])
    }

    pub async fn is_offered(&self, tool: &str) -> bool {
        self.tools().await.iter().any(|name| name == tool)
    }

    /// The structured result, or the refusal's text.
    pub async fn call(&self, tool: &str, arguments: Value) -> Result<Value, String> {
        let mut result = self.result("tools/call", json!({"name": tool, "arguments": arguments})).await;
        match result["isError"].as_bool() {
            Some(true) => Err(result["content"][0]["text"].as_str().unwrap().to_owned()),
            _ => Ok(result["structuredContent"].take()),
        }
    }

    pub async fn select(&self, name: &str) -> Result<Value, String> {
        self.call("select_agent", json!({"name": name})).await
    }

    pub async fn hand_off(&self, agent: &str) -> Result<Value, String> {
        self.call("plure_handoff_to_agent", json!({"agent": agent, "task": "Quote 3 chairs."})).await
    }

    pub async fn current(&self) -> Value {
        self.call("plure_current_agent", json!({})).await.unwrap()
    }

    /// The active agent's name, or `none`.
    pub async fn agent(&self) -> String {
        self.current().await["agent"]["name"].as_str().unwrap_or("none").to_owned()
    }
}

pub fn names(list: &Value) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| item["name"].as_str().unwrap().to_owned()).collect()
}

impl Reply {
    /// The next message of a stream, or the one of a JSON body. `None` at its end.
    pub async fn next(&mut self) -> Option<Value> {
        let deadline = Instant::now() + Duration::from_secs(30);
        loop {
            while let Some((line, rest)) = self.unread.split_once('\n') {
                let message = line.strip_prefix("data:").map(|data| data.parse().unwrap());
                self.unread = rest.to_owned();
                if message.is_some() {
                    return message;
                }
            }
            match timeout_at(deadline, self.body.next()).await.expect("the stream is silent") {
                Some(chunk) => self.unread += str::from_utf8(&chunk.unwrap()).unwrap(),
                None => return std::mem::take(&mut self.unread).parse().ok(),
            }
        }
    }

    pub async fn all(mut self) -> Vec<Value> {
        let mut messages = Vec::new();
        while let Some(message) = self.next().await {
            messages.push(message);
        }
        messages
    }

    pub async fn answer(self) -> Value {
        self.all().await.pop().expect("the reply has no message")
    }
}

#[track_caller]
pub fn assert_refused(reply: Result<Value, String>, words: &str) {
    let reason = reply.expect_err("the call was not refused");
    assert!(reason.contains(words), "{reason}");
}
