//! Handing off to a sub-agent, and returning.

use plure_domain::{layer::Layer, tools::HAND_OFF};
use serde_json::{Value, json};

use crate::{
    client::{Client, assert_refused},
    site::Site,
};

const RETURN: &str = "plure_return_to_parent_agent";

async fn go_back(client: &Client) -> Result<Value, String> {
    client.call(RETURN, json!({"summary": "Done."})).await
}

#[tokio::test]
async fn a_hand_off_goes_down_a_step_at_a_time_and_outlives_a_restart() {
    let site = Site::new().await;
    let client = site.client_with(site.desk, true).await.session().await;
    assert!(!client.is_offered(RETURN).await);
    assert_refused(client.hand_off("Pricing").await, "not a direct sub-agent");
    assert_eq!(client.hand_off("Quotes").await.unwrap()["instructions"], "Quote in euros.");
    client.hand_off("Pricing").await.unwrap();

    let client = client.on(site.replica(0).await);
    assert_eq!(go_back(&client).await.unwrap()["agent"]["name"], "Quotes");
    assert_eq!(go_back(&client).await.unwrap()["instructions"], "Greet the caller.");
    assert!(!client.is_offered(RETURN).await);
}

#[tokio::test]
async fn returning_is_offered_whatever_the_childs_tools_and_stops_where_the_hand_off_began() {
    let site = Site::new().await;
    let only_recall = |agent: &mut plure_domain::agent::Definition| agent.limits.tools = Layer::only(["plure_recall"]);
    site.world.admin.add_agent("Archive", Some(site.quotes), only_recall).await;
    let client = site.client_with(site.quotes, false).await.session().await;
    client.hand_off("Archive").await.unwrap();
    assert!(client.is_offered(RETURN).await);
    go_back(&client).await.unwrap();
    assert_refused(go_back(&client).await, "No hand-off is under way.");
    assert_eq!(client.agent().await, "Quotes");
}

#[tokio::test]
async fn selecting_ends_a_hand_off() {
    let site = Site::new().await;
    let client = site.client_with(site.desk, false).await.session().await;
    client.hand_off("Quotes").await.unwrap();
    client.select("Quotes").await.unwrap();
    assert_refused(go_back(&client).await, "No hand-off is under way.");
}

#[tokio::test]
async fn there_is_no_hand_off_without_a_session_or_to_a_disabled_child() {
    let site = Site::new().await;
    let client = site.client_with(site.desk, false).await;
    for sessionless in [client.clone(), client.modern()] {
        assert!(!sessionless.is_offered(HAND_OFF).await);
        assert_refused(sessionless.hand_off("Quotes").await, "needs an MCP session");
    }
    site.world.admin.add_agent("Returns", Some(site.desk), |_| {}).await;
    site.set_disabled(site.quotes, true).await;
    assert_refused(client.session().await.hand_off("Quotes").await, "disabled the AI agent “Quotes”");
}
