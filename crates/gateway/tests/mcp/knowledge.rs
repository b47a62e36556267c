//! Searching the active agent's knowledge.

use plure_domain::layer::Layer;
use plure_service::knowledge::{self, NewEntry};
use serde_json::json;

use crate::{client::assert_refused, site::Site};

const SEARCH: &str = "plure_search_knowledge";

#[tokio::test]
async fn passages_come_with_their_source_and_follow_the_active_agent() {
    let site = Site::new().await;
    let new = [NewEntry::typed("Returns", "Refunds take 30 days.").unwrap(), NewEntry::file("a.pdf", b"%PDF").unwrap()];
    knowledge::store(&site.world.admin.cx().await, &new).await.unwrap();
    site.publish(site.desk, |desk| {
        desk.knowledge = new.iter().map(|new| new.entry().clone()).collect();
        desk.limits.tools = Layer::only(["bc_sales_read"]);
    })
    .await;
    let (client, query) = (site.client().await.session().await, json!({"query": "refund"}));
    assert!(client.call(SEARCH, query.clone()).await.unwrap()["note"].as_str().unwrap().contains("none is active"));

    client.select("Desk").await.unwrap();
    let passages = json!([{"source": "Returns", "text": "Refunds take 30 days."}]);
    let note = "Not searched: “a.pdf” (Waiting to be indexed).";
    assert_eq!(client.call(SEARCH, query.clone()).await, Ok(json!({"passages": passages, "more": 0, "note": note})));
    assert_refused(client.call(SEARCH, json!({"query": "a".repeat(501)})).await, "`query`: This has 501 characters");

    site.set_disabled(site.desk, true).await;
    assert_refused(client.call(SEARCH, query).await, "An administrator has disabled");
}
