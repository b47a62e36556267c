//! The short cut for plain calls must answer as rmcp does.

use axum::http::Method;
use serde_json::{Value, json};

use crate::{client::Client, site::Site};

/// The second asks for the same types in another order, which is enough to be sent the long way.
async fn assert_answered_alike(client: &Client, body: &Value) {
    let mut replies = Vec::new();
    for client in [client.clone(), client.with("accept", "text/event-stream, application/json")] {
        let reply = client.send(Method::POST, body.to_string()).await;
        replies.push((reply.status, reply.headers.get("content-type").cloned(), reply.all().await));
    }
    assert_eq!(replies[0], replies[1], "{body} with {:?}", client.headers);
}

#[tokio::test]
async fn both_ways_give_the_same_answer_to_good_and_bad_calls() {
    let site = Site::new().await;
    let (client, revision) = (site.client().await, "io.modelcontextprotocol/protocolVersion");
    let metas = [
        json!({}),
        json!({revision: "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}),
        json!({revision: "2026-07-28"}),
        json!({revision: 7}),
    ];
    for name in ["plure_current_agent", "plure_recall", "select_agent", "no_such_tool", "=?base64?YQ==?=", "año"] {
        let modern = client.modern().with("mcp-method", "tools/call").with("mcp-name", name);
        let (misnamed, unknown) = (modern.with("mcp-name", "other"), client.with("mcp-protocol-version", "2020-01-01"));
        for client in [&client, &modern, &misnamed, &client.modern(), &unknown] {
            for meta in &metas {
                let params = json!({"name": name, "arguments": {"name": "none"}, "_meta": meta});
                let body = json!({"jsonrpc": "2.0", "id": "a", "method": "tools/call", "params": params});
                assert_answered_alike(client, &body).await;
            }
        }
    }
    let name = "plure_current_agent";
    for header in ["last-event-id", "mcp-session-id", "mcp-name", "mcp-protocol-version"] {
        let mut twice = client.modern().with("mcp-method", "tools/call").with("mcp-name", name);
        let value = twice.headers.entry(header).or_insert("1".parse().unwrap()).clone();
        twice.headers.append(header, value);
        let params = json!({"name": name, "_meta": metas[1]});
        assert_answered_alike(&twice, &json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}))
            .await;
    }
    for body in [
        json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name}}),
        json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": null}}),
        json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": [name]}),
        json!({"jsonrpc": "2.0", "id": null, "method": "tools/call", "params": {"name": name}}),
        json!({"jsonrpc": "1.0", "id": 1, "method": "tools/call", "params": {"name": name}}),
        json!({"jsonrpc": "2.0", "id": 1, "method": "prompts/get", "params": {"name": name}}),
        json!(["2.0", "tools/call", 1, {"name": name}]),
    ] {
        assert_answered_alike(&client, &body).await;
    }
}
