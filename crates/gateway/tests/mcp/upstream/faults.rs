//! A server that misbehaves fails that one call, with a clear message.

use std::convert::Infallible;

use axum::{
    Json,
    body::Body,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use futures_util::stream;
use plure_domain::audit::Outcome;
use plure_service::{connections, upstream::AcceptAs};
use serde_json::json;

use super::{Rig, Upstream, definition};
use crate::{client::assert_refused, damage::damaged};

const MIB: usize = 1024 * 1024;

fn events(body: impl Into<Body>) -> Response {
    ([(header::CONTENT_TYPE, "text/event-stream")], body.into()).into_response()
}

fn silence() -> Response {
    events(Body::from_stream(stream::pending::<Result<String, Infallible>>()))
}

#[tokio::test]
async fn garbage_an_endless_stream_and_an_oversized_reply_each_fail_one_call() {
    let (rig, upstream, id) = Rig::with_wiki(true).await;
    rig.accept(id, "wiki_count_pages", AcceptAs::Read).await;
    let faults: [(fn() -> Response, _); 9] = [
        (|| "<html>Welcome</html>".into_response(), "something that is not MCP"),
        (|| Json(json!({"jsonrpc": "2.0", "result": 3})).into_response(), "neither a result nor an error"),
        (|| Json(json!({"result": {"content": [{"type": "hologram"}]}})).into_response(), "not valid MCP"),
        (|| ("[".repeat(100) + &"]".repeat(100)).into_response(), "nested at most 64 deep"),
        (|| " ".repeat(16 * MIB + 1).into_response(), "more than 16 MiB"),
        (
            || events(Body::from_stream(stream::repeat(Ok::<_, Infallible>(format!(":{}\n\n", "x".repeat(MIB)))))),
            "more than 16 MiB",
        ),
        (|| events("data: {\"jsonrpc\":\"2.0\",\"id\":99999,\"result\":{}}\n\n"), "ended with no result"),
        (
            || (StatusCode::TEMPORARY_REDIRECT, [(header::LOCATION, "/elsewhere")]).into_response(),
            "redirects elsewhere",
        ),
        (|| StatusCode::BAD_GATEWAY.into_response(), "HTTP status 502"),
    ];
    for (fault, words) in faults {
        upstream.fail(move |_, request| (request["method"] == "tools/call").then(fault));
        assert_refused(rig.client.call("wiki_count_pages", json!({})).await, words);
    }
    assert_eq!(connections::get(&rig.admin().await, id).await.unwrap().health.is_working(), Some(false));
    upstream.fail(|_, _| None);
    rig.client.call("wiki_count_pages", json!({})).await.unwrap();
}

#[tokio::test]
async fn large_replies_that_come_together_take_turns_and_all_pass_whole() {
    let (rig, upstream, id) = Rig::with_wiki(true).await;
    rig.accept(id, "wiki_count_pages", AcceptAs::Read).await;
    let large = json!({"result": {"content": [], "structuredContent": {"text": "x".repeat(MIB / 2)}}});
    let forms: [fn(&serde_json::Value) -> Response; 2] =
        [|reply| Json(reply).into_response(), |reply| events(format!("data: {reply}\n\n"))];
    for form in forms {
        let large = large.clone();
        upstream.fail(move |_, request| (request["method"] == "tools/call").then(|| form(&large)));
        let calls = (0..6).map(|_| rig.client.call("wiki_count_pages", json!({})));
        for result in futures_util::future::join_all(calls).await {
            assert_eq!(result.unwrap()["text"].as_str().map(str::len), Some(MIB / 2));
        }
    }
}

#[tokio::test]
async fn a_damaged_reply_gives_a_result_or_a_readable_error_and_never_another_calls_answer() {
    let (rig, upstream, id) = Rig::with_wiki(false).await;
    rig.accept(id, "wiki_count_pages", AcceptAs::Read).await;
    let answer =
        r#"{"jsonrpc":"2.0","id":ID,"result":{"content":[{"type":"text","text":"Año"}],"structuredContent":{"a":1}}}"#;
    let stream = format!(
        ": hello\nid: 1\nretry: 10\ndata: {}\r\n\r\ndata: {}\n\nevent: message\ndata: {answer}\n\n",
        r#"{"method":"notifications/progress","params":{"progress":1}}"#,
        r#"{"id":"other","result":{"content":[],"structuredContent":{"stray":true}}}"#,
    );
    for (seed, kind) in [(answer, "application/json"), (&stream, "text/event-stream")] {
        for (number, reply) in damaged(&[seed]).into_iter().enumerate() {
            let reply = String::from_utf8_lossy(&reply).into_owned();
            // An answer with no id at all counts for the call in hand.
            let (sent, is_for_another) = (reply.clone(), reply.contains(r#"{"id":"other","result""#));
            upstream.fail(move |_, request| {
                let body = sent.replace("ID", &request["id"].to_string());
                (request["method"] == "tools/call").then(|| ([(header::CONTENT_TYPE, kind)], body).into_response())
            });
            match rig.client.call("wiki_count_pages", json!({})).await {
                Ok(result) => assert!(!is_for_another || result["stray"].is_null(), "{reply:?}"),
                Err(said) => assert!(number > 0 && !said.is_empty(), "{said} for {reply:?}"),
            }
        }
    }
}

#[tokio::test]
async fn a_write_whose_answer_is_lost_has_an_unknown_outcome_and_is_not_sent_again() {
    let (rig, upstream, _) = Rig::with_wiki(false).await;
    upstream.fail(|_, request| (request["method"] == "tools/call").then(|| events("")));
    assert_refused(rig.client.call("wiki_add_comment", json!({})).await, "Outcome unknown");
    assert_eq!(rig.site.last_call().await.outcome, Some(Outcome::Unknown));
    assert_eq!(upstream.requests("tools/call").len(), 1);
}

#[tokio::test]
async fn after_a_400_only_a_read_is_sent_again() {
    let (rig, upstream, id) = Rig::with_wiki(true).await;
    rig.accept(id, "wiki_count_pages", AcceptAs::Read).await;
    upstream.fail(|_, request| (request["method"] == "tools/call").then(|| StatusCode::BAD_REQUEST.into_response()));
    for (tool, sent_in_all) in [("wiki_add_comment", 1), ("wiki_count_pages", 3)] {
        assert_refused(rig.client.call(tool, json!({})).await, "HTTP status 400");
        assert_eq!(upstream.requests("tools/call").len(), sent_in_all);
    }
}

#[tokio::test]
async fn a_stream_that_is_closed_early_is_resumed_and_the_servers_ping_answered() {
    let (rig, upstream, _) = Rig::with_wiki(true).await;
    upstream.fail(|headers, request| match headers.get("last-event-id") {
        Some(id) => {
            Some(events(format!("data: {{\"id\":{},\"result\":{{\"content\":[]}}}}\n\n", id.to_str().unwrap())))
        }
        None => (request["method"] == "tools/call")
            .then(|| events(format!("id: {}\ndata: {{\"id\":\"p\",\"method\":\"ping\"}}\n\n", request["id"]))),
    });
    rig.client.call("wiki_count_pages", json!({})).await.unwrap();
    assert_eq!(upstream.requests("tools/call").len(), 1);
    assert!(upstream.requests.lock().unwrap().iter().any(|(_, sent)| sent["id"] == "p" && sent["result"].is_object()));
}

#[tokio::test]
async fn a_server_that_hangs_delays_no_list_and_no_other_server() {
    let (rig, hanging, id) = Rig::with_wiki(true).await;
    let other = Upstream::start(false).await;
    let other_id = rig.connect(definition("Other", &other.url, |_| {}), "").await;
    hanging.fail(|_, _| Some(silence()));
    let stuck = async { tokio::join!(rig.read(id), rig.client.call("wiki_count_pages", json!({}))) };
    let rest = async {
        rig.read(other_id).await;
        rig.client.call("other_count_pages", json!({})).await.unwrap();
        assert_eq!(rig.client.starting_with("wiki").await.len(), 5);
    };
    tokio::select! {
        _ = stuck => panic!("the server that hangs was given up on before the others had answered"),
        () = rest => {}
    }
}
