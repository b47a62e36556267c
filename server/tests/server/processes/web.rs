//! A browser, an MCP client and a proxy, on real sockets.

use std::sync::atomic::{AtomicUsize, Ordering};

use plure_connectors::http::{Client, Method, Networks, RequestBuilder};
use serde_json::{Value, json};
use tokio::{
    net::{TcpListener, TcpStream},
    task::JoinSet,
};

use super::installed::demo;
use crate::forms::Form;

/// Each on a connection of its own, so that the proxy sends each to the next replica.
pub fn request(method: Method, base: &str, path: &str) -> RequestBuilder {
    thread_local!(static CLIENT: Client = Client::new(Networks::public_and(&["127.0.0.1/32".parse().unwrap()])));
    let url = format!("{base}{path}").parse().unwrap();
    CLIENT.with(|client| client.request(method, &url)).unwrap().header("connection", "close")
}

/// The status is 0 if no answer came.
pub async fn send(request: RequestBuilder) -> (u16, String) {
    let answer = async {
        let answer = request.send().await?;
        reqwest::Result::Ok((answer.status().as_u16(), answer.text().await?))
    };
    answer.await.unwrap_or_default()
}

pub async fn get(base: &str, path: &str) -> (u16, String) {
    send(request(Method::GET, base, path)).await
}

pub fn posting(base: &str, path: &str, form: &Form) -> RequestBuilder {
    request(Method::POST, base, path).header("content-type", "application/x-www-form-urlencoded").body(form.encode())
}

pub struct Browser {
    pub cookie: String,
}

impl Browser {
    pub async fn of(who: &str, base: &str) -> Self {
        let login = &demo().await.accounts[who];
        let answer = posting(base, "/login", &Form::signing_in(&login.email, &login.password)).send().await.unwrap();
        let mut cookies = answer.headers().get_all("set-cookie").iter().map(|value| value.to_str().unwrap());
        let session = cookies.find(|cookie| cookie.starts_with("plure_session=")).expect("a session");
        Self { cookie: session.split(';').next().unwrap().to_owned() }
    }

    pub async fn get(&self, base: &str, path: &str) -> (u16, String) {
        send(request(Method::GET, base, path).header("cookie", &self.cookie)).await
    }

    pub async fn post(&self, base: &str, path: &str, form: &Form) -> (u16, String) {
        send(posting(base, path, form).header("cookie", &self.cookie)).await
    }
}

/// A client of `/bc`, in a session.
pub struct Assistant {
    pub token: String,
    pub session: String,
}

impl Assistant {
    /// `token` is a key of the demo's tokens.
    pub async fn with(token: &str, base: &str) -> Self {
        let mut assistant = Self { token: demo().await.tokens[token].clone(), session: String::new() };
        let hello =
            json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
        let answer = assistant.posting(base, "initialize", hello).send().await.unwrap();
        assistant.session = answer.headers()["mcp-session-id"].to_str().unwrap().to_owned();
        assistant
    }

    fn posting(&self, base: &str, method: &str, params: Value) -> RequestBuilder {
        let request = request(Method::POST, base, "/bc").bearer_auth(&self.token);
        let request = request.header("accept", "application/json, text/event-stream");
        let request = request.json(&json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        if self.session.is_empty() { request } else { request.header("mcp-session-id", &self.session) }
    }

    /// The structured result, or else the whole answer.
    pub async fn call(&self, base: &str, tool: &str, arguments: Value) -> Result<Value, String> {
        let (status, body) =
            send(self.posting(base, "tools/call", json!({"name": tool, "arguments": arguments}))).await;
        let messages = body.lines().filter_map(|line| line.trim_start_matches("data:").parse::<Value>().ok());
        let mut results = messages.map(|mut message| message["result"].take()).filter(Value::is_object);
        let result = results.find(|result| result["isError"] != true);
        result.map(|mut result| result["structuredContent"].take()).ok_or_else(|| format!("{status} {body}"))
    }

    pub async fn recall(&self, base: &str, query: &str) -> Result<Value, String> {
        self.call(base, "plure_recall", json!({"query": query})).await
    }
}

/// Gives each connection to the next replica that takes it.
pub async fn round_robin(listener: TcpListener, replicas: [String; 2]) {
    let (turn, mut relays) = (AtomicUsize::new(0), JoinSet::new());
    while let Ok((mut client, _)) = listener.accept().await {
        let first = turn.fetch_add(1, Ordering::Relaxed);
        for replica in replicas.iter().cycle().skip(first % 2).take(2) {
            if let Ok(mut server) = TcpStream::connect(replica.trim_start_matches("http://")).await {
                relays.spawn(async move { _ = tokio::io::copy_bidirectional(&mut client, &mut server).await });
                break;
            }
        }
    }
}
