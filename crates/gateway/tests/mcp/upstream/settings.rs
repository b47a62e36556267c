//! A server's settings, its secret, and its test.

use axum::{http::StatusCode, response::IntoResponse};
use plure_domain::{ConnectionId, connection::upstream::Auth};
use plure_service::{calls::RateLimit, connections};
use plure_tools::{Outside, Toolbox};
use serde_json::json;

use super::{Rig, Upstream, definition, settings};
use crate::support::problems;

/// The step at which the test stopped, and why.
async fn failure(rig: &Rig, toolbox: &Toolbox, id: ConnectionId) -> Option<String> {
    let last = toolbox.test_connection(&rig.admin().await, id).await.unwrap().pop().unwrap();
    last.outcome.err().map(|why| format!("{}: {why}", last.step))
}

#[tokio::test]
async fn the_secret_is_sent_in_its_header_survives_a_new_name_and_never_follows_a_new_address() {
    for (auth, header, value) in
        [(Auth::Bearer, "authorization", "Bearer s3cret"), (Auth::Header, "x-api-key", "s3cret")]
    {
        let (rig, upstream, elsewhere) = (Rig::new().await, Upstream::start(true).await, Upstream::start(true).await);
        upstream.fail(move |headers, _| {
            headers.get(header).is_none_or(|sent| sent != value).then(|| StatusCode::UNAUTHORIZED.into_response())
        });
        let with_key = definition("Wiki", &upstream.url, |it| (it.auth, it.header) = (auth, "X-API-Key".into()));
        let id = rig.connect(with_key, "s3cret").await;
        assert_eq!(failure(&rig, &rig.toolbox, id).await, None);

        rig.edit(id, |definition| definition.name = "Handbook".into()).await.unwrap();
        rig.client.call("wiki_count_pages", json!({})).await.unwrap();
        let moved = rig.edit(id, |definition| settings(definition).url = elsewhere.url.clone()).await;
        assert!(problems(moved).to_string().contains("Enter the secret again"));
    }
}

#[tokio::test]
async fn the_test_names_the_step_that_failed() {
    let (rig, upstream, id) = Rig::with_wiki(true).await;
    let (guarded, requests) =
        (Toolbox::new(&Outside::default(), RateLimit::default()), upstream.requests.lock().unwrap().len());
    let stopped = failure(&rig, &guarded, id).await.unwrap();
    assert!(stopped.starts_with("Reach the server") && stopped.contains("not a public address"), "{stopped}");
    assert_eq!(upstream.requests.lock().unwrap().len(), requests);

    for (method, status, step) in [
        ("server/discover", StatusCode::UNAUTHORIZED, "Be let in"),
        ("initialize", StatusCode::NOT_FOUND, "Agree on a protocol"),
        ("tools/list", StatusCode::INTERNAL_SERVER_ERROR, "Read its tools"),
    ] {
        upstream.fail(move |_, request| (request["method"] == method).then(|| status.into_response()));
        let stopped = failure(&rig, &rig.toolbox, id).await.unwrap();
        assert!(stopped.starts_with(step), "{stopped}");
    }
}

#[tokio::test]
async fn a_prefix_is_free_plain_and_fixed_and_a_header_is_not_the_protocols() {
    let (rig, upstream, id) = Rig::with_wiki(false).await;
    let (admin, secret) = (rig.admin().await, "key".into());
    for prefix in ["wiki", "plure", "a_b", "9lives", "a-very-long-prefix-indeed"] {
        let refused =
            connections::create(&admin, definition("New", &upstream.url, |it| it.prefix = prefix.into()), &secret);
        assert_eq!(problems(refused.await).0[0].field, "prefix", "{prefix}");
    }
    for header in ["", "Host", "Mcp-Session-Id", "X: 1\r\nY"] {
        let with_header = definition("New", &upstream.url, |it| (it.auth, it.header) = (Auth::Header, header.into()));
        assert_eq!(problems(connections::create(&admin, with_header, &secret).await).0[0].field, "header");
    }
    assert_eq!(problems(rig.edit(id, |it| settings(it).prefix = "other".into()).await).0[0].field, "prefix");
}

#[test]
fn an_address_holds_no_key_and_is_encrypted_if_a_credential_goes_there() {
    assert!(definition("New", "http://mcp.example/mcp", |_| {}).tidy().is_empty());
    let problems = |url| definition("New", url, |it| it.auth = Auth::Bearer).tidy().to_string();
    assert!(problems("http://mcp.example/mcp").contains("starting with https://"));
    assert!(problems("https://mcp.example/mcp?tools=all&exaApiKey=1").contains("cannot hold “exaApiKey”"));
    assert_eq!(problems("https://mcp.example/mcp?tools=all"), "");
}

#[tokio::test]
async fn a_server_that_takes_a_deleted_ones_name_starts_at_none_in_every_role() {
    let (rig, upstream, id) = Rig::with_wiki(false).await;
    connections::delete(&rig.admin().await, id).await.unwrap();
    let again = connections::create(&rig.admin().await, definition("Wiki", &upstream.url, |_| {}), &"".into()).await;
    assert_eq!(rig.read(again.unwrap()).await.tally.live.len(), 5);
    assert!(rig.client.starting_with("wiki").await.is_empty());
    let policy = rig.admin().await.policy().await.unwrap();
    assert_eq!(Vec::from_iter(policy.role(rig.role).unwrap().definition.levels.keys()), ["email", "memory"]);
}
