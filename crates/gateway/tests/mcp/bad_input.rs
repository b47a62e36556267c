//! Malformed requests get the protocol's own errors, and wrong arguments a refusal that names them.

use axum::http::{Method, StatusCode};
use serde_json::json;

use crate::{client::assert_refused, site::Site};

#[tokio::test]
async fn malformed_messages_get_the_protocols_errors() {
    let site = Site::new().await;
    let client = site.client().await.session().await;
    let call = |params: &str| format!(r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{params}}}"#);
    let nested = |depth| {
        call(&format!(r#"{{"name":"made_up","arguments":{{"a":{}1{}}}}}"#, "[".repeat(depth), "]".repeat(depth)))
    };
    let cases = [
        ("nothing", Vec::new()),
        ("cut short", b"{\"jsonrpc\":".to_vec()),
        ("not UTF-8", b"{\"jsonrpc\":\"\xff\"}".to_vec()),
        ("a lone surrogate", call(r#"{"name":"\ud800"}"#).into()),
        ("a batch", format!("[{}]", call("{}")).into()),
        ("no version", br#"{"id":1,"method":"ping"}"#.to_vec()),
        ("an unknown method", br#"{"jsonrpc":"2.0","id":1,"method":"made/up"}"#.to_vec()),
        ("no name", call("{}").into()),
        ("a number for a name", call(r#"{"name":7}"#).into()),
        ("text for arguments", call(r#"{"name":"select_agent","arguments":"Desk"}"#).into()),
        ("a made-up cursor", br#"{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{"cursor":"x"}}"#.to_vec()),
        ("64 deep", nested(61).into()),
        ("65 deep", nested(62).into()),
        ("over 4 MiB", call(&format!(r#"{{"name":"{}"}}"#, "x".repeat(4 << 20))).into()),
    ];
    let mut table = String::new();
    for (case, body) in cases {
        let reply = client.send(Method::POST, body).await;
        table += &format!("{case:<22}{} {}\n", reply.status.as_u16(), reply.answer().await["error"]["code"]);
    }
    insta::assert_snapshot!(table, @r"
    nothing               400 -32700
    cut short             400 -32700
    not UTF-8             400 -32700
    a lone surrogate      400 -32700
    a batch               400 -32600
    no version            400 -32600
    an unknown method     200 -32601
    no name               200 -32602
    a number for a name   200 -32602
    text for arguments    200 -32602
    a made-up cursor      200 -32602
    64 deep               200 -32602
    65 deep               400 -32600
    over 4 MiB            413 -32600
    ");
    assert_eq!(client.agent().await, "none");
}

#[tokio::test]
async fn wrong_arguments_are_refused_by_name() {
    let site = Site::new().await;
    let client = site.client().await;
    for (arguments, words) in [
        (json!({}), "missing field `name`"),
        (json!({"name": 7}), "Argument `name`: invalid type: integer `7`, expected a string."),
        (json!({"name": "Desk", "force": true}), "Argument `force`: unknown field"),
        (json!({"name": "De\0sk"}), "There is no AI agent with that name."),
    ] {
        assert_refused(client.call("select_agent", arguments).await, words);
    }
    assert_eq!(client.agent().await, "none");
}

#[tokio::test]
async fn an_agent_header_that_is_sent_twice_is_refused() {
    let site = Site::new().await;
    let mut client = site.client().await.with("x-plure-agent", "none");
    client.headers.append("x-plure-agent", "Desk".parse().unwrap());
    assert_eq!(client.status().await, StatusCode::BAD_REQUEST);
}

#[tokio::test]
async fn a_body_that_is_held_back_gets_the_access_of_the_moment_when_it_arrives() {
    let site = Site::new().await;
    let client = site.client_with(site.desk, true).await.session().await;
    let (release, released) = tokio::sync::oneshot::channel::<String>();
    let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "plure_recall"}});
    let held = client.send(Method::POST, axum::body::Body::from_stream(futures_util::stream::once(released)));
    let (reply, ()) = tokio::join!(held, async {
        site.set_disabled(site.desk, true).await;
        release.send(call.to_string()).unwrap();
    });
    let answer = reply.answer().await.to_string();
    assert!(answer.contains("has disabled"), "{answer}");
}

#[tokio::test]
async fn json_cannot_be_nested_inside_strings() {
    let site = Site::new().await;
    let arguments = json!({"a": {"$serde_json::private::RawValue": "[]"}});
    let reply = site.client().await.post("tools/call", json!({"name": "select_agent", "arguments": arguments})).await;
    assert_eq!(reply.status, StatusCode::BAD_REQUEST);
}

#[tokio::test]
async fn one_person_holds_at_most_a_hundred_streams() {
    let site = Site::new().await;
    let (client, mut open) = (site.client().await.session().await, Vec::new());
    for _ in 0..100 {
        open.push(client.send(Method::GET, "").await);
    }
    assert_eq!(client.send(Method::GET, "").await.status, StatusCode::TOO_MANY_REQUESTS);
    open.pop();
    assert_eq!(client.send(Method::GET, "").await.status, StatusCode::OK);
}
