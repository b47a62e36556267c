//! `list_changed`, and the streams that carry it.

use axum::http::Method;
use serde_json::json;

use crate::{
    admission::revoke,
    client::{Client, Reply},
    site::Site,
};

const TOOLS_CHANGED: &str = "notifications/tools/list_changed";

/// A session's stream, and a subscription of the sessionless revision.
async fn streams(client: &Client) -> [Reply; 2] {
    let wanted = json!({"notifications": {"toolsListChanged": true}});
    let mut subscription = client.modern().post("subscriptions/listen", wanted).await;
    assert_eq!(subscription.next().await.unwrap()["method"], "notifications/subscriptions/acknowledged");
    [client.session().await.send(Method::GET, "").await, subscription]
}

#[tokio::test]
async fn a_selecting_call_announces_the_change_on_its_own_stream_in_a_session() {
    let site = Site::new().await;
    let client = site.client().await;
    let select = |name| json!({"name": "select_agent", "arguments": {"name": name}});
    let session = client.session().await;
    let messages = session.post("tools/call", select("Desk")).await.all().await;
    assert_eq!(messages[0]["method"], TOOLS_CHANGED);
    assert_eq!(messages.last().unwrap()["result"]["isError"], false);

    assert_eq!(session.post("tools/call", select("Nobody")).await.all().await.len(), 1);
    assert_eq!(client.modern().post("tools/call", select("Desk")).await.all().await.len(), 1);
}

#[tokio::test]
async fn an_administrators_change_reaches_streams_on_another_replica_until_the_token_is_revoked() {
    let site = Site::new().await;
    let mut streams = streams(&site.client_with(site.quotes, true).await.on(site.replica(0).await)).await;
    site.set_disabled(site.desk, true).await;
    for stream in &mut streams {
        assert_eq!(stream.next().await.unwrap()["method"], TOOLS_CHANGED);
    }
    revoke(&site).await;
    let [session, subscription] = streams;
    session.all().await;
    let unasked: Vec<_> = subscription.all().await.into_iter().filter(|message| message["id"].is_null()).collect();
    assert_eq!(unasked, [] as [serde_json::Value; 0]);
}

#[tokio::test]
async fn streams_end_when_the_server_stops() {
    let site = Site::new().await;
    let [session, subscription] = streams(&site.client().await).await;
    site.stop.send_replace(true);
    assert!(session.all().await.is_empty());
    assert!(subscription.answer().await["result"].is_object());
}
