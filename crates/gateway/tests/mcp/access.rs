//! Each call is decided afresh, whatever was listed.

use plure_domain::{
    area::Endpoint,
    audit::Outcome,
    layer::{Audience, Layer},
    role::RoleDefinition,
    tools::{HAND_OFF, STAFF_TOOLS, Tool},
};
use plure_service::{grants::NewToken, roles};
use serde_json::json;

use crate::{
    client::{assert_refused, names},
    site::{RECOVERY, Site},
};

#[tokio::test]
async fn a_tool_that_is_not_listed_does_not_run_when_called_by_name() {
    let site = Site::new().await;
    let client = site.client_with(site.desk, true).await.session().await;
    assert!(client.is_offered(HAND_OFF).await);
    site.publish(site.desk, |desk| desk.limits.tools = Layer::only(["plure_recall"])).await;

    assert!(!client.is_offered(HAND_OFF).await);
    assert_refused(
        client.hand_off("Quotes").await,
        "The tools of the AI agent “Desk” leave out `plure_handoff_to_agent`",
    );
    assert_eq!(site.last_call().await.outcome, Some(Outcome::Refused));
    assert_eq!(client.agent().await, "Desk");

    for tool in [STAFF_TOOLS[0], "crm_query", "made_up"] {
        let answer = client.post("tools/call", json!({"name": tool})).await.answer().await;
        assert_eq!(answer["error"]["code"], -32602, "{tool}");
        assert_eq!(site.last_call().await.object_name, tool);
    }
}

#[tokio::test]
async fn disabling_an_ancestor_leaves_only_the_recovery_tools_at_once_on_every_replica() {
    let site = Site::new().await;
    let client = site.client_with(site.quotes, false).await.on(site.replica(0).await).session().await;
    assert!(client.is_offered(HAND_OFF).await);
    site.set_disabled(site.desk, true).await;

    assert_refused(client.hand_off("Pricing").await, "An administrator has disabled the parent agent “Desk”.");
    assert_eq!(client.tools().await, RECOVERY);
    assert_eq!(client.agent().await, "Quotes");
    assert!(client.current().await["unavailable"].as_str().unwrap().contains("`select_agent`"));

    site.set_disabled(site.desk, false).await;
    client.hand_off("Pricing").await.unwrap();
}

#[tokio::test]
async fn an_agent_whose_roles_are_for_another_endpoint_denies_this_one() {
    let site = Site::new().await;
    let crm =
        roles::create(&site.world.admin.cx().await, RoleDefinition::starting("CRM", Endpoint::Crm)).await.unwrap();
    site.publish(site.desk, |desk| desk.limits.roles = Layer::only([crm])).await;
    let client = site.client_with(site.desk, true).await.session().await;
    assert_eq!(client.tools().await, RECOVERY);
    assert_eq!(
        client.hand_off("Quotes").await.unwrap_err(),
        "The AI agent's roles do not cover this connection. Ask a tenant administrator to add a role for it to the \
        agent, or select another agent."
    );

    let roleless = site.client_of(&site.user, NewToken::new("Script", Endpoint::Crm)).await;
    assert_eq!(roleless.tools().await, RECOVERY);
    assert_refused(roleless.hand_off("Quotes").await, "The user has no role for Dynamics 365 CRM.");
}

#[tokio::test]
async fn outside_its_audience_an_agent_does_not_exist() {
    let site = Site::new().await;
    site.publish(site.desk, |desk| desk.limits.audience = Audience::People([site.world.member.id()].into())).await;
    site.set_disabled(site.desk, true).await;
    let client = site.client().await;
    assert_eq!(client.select("Quotes").await, client.select("Nobody").await);
    site.set_disabled(site.desk, false).await;
    assert_eq!(client.select("Quotes").await, client.select("Nobody").await);
    let listed = names(&client.call("plure_list_agents", json!({})).await.unwrap()["agents"]);
    assert_eq!(listed, ["Mobile", "Payments", "Purchases", "Sales", "WMS", "WMS Advanced", "WMS Basic"]);
    let named = client.with("x-plure-agent", "Quotes").current().await;
    assert!(named["agent"].is_null() && named["unavailable"].as_str().unwrap().contains("no such AI agent"));
}

#[tokio::test]
async fn every_listed_tool_is_in_the_table_with_schemas_and_annotations() {
    let site = Site::new().await;
    let client = site.client_with(site.desk, true).await.session().await;
    for tool in client.result("tools/list", json!({})).await["tools"].as_array().unwrap() {
        let name = tool["name"].as_str().unwrap();
        let level = Tool::find(name).unwrap().level;
        assert_eq!([&tool["inputSchema"]["type"], &tool["outputSchema"]["type"]], ["object"; 2], "{name}");
        assert!(level != plure_domain::area::Level::Read || tool["annotations"]["readOnlyHint"] == true, "{name}");
    }
}

#[tokio::test]
async fn one_person_s_calls_are_limited_over_all_of_their_clients() {
    let site = Site::new().await;
    let limited = site.replica(2).await;
    let (first, second) = (site.client().await.on(limited.clone()), site.client().await.on(limited.clone()));
    first.current().await;
    second.current().await;
    assert_refused(first.select("Desk").await, "The limit is 2 calls a minute");
    assert_eq!(site.last_call().await.outcome, Some(Outcome::Refused));
    assert_eq!(first.on(site.router.clone()).agent().await, "none");
    site.client_of(&site.world.admin, crate::site::token()).await.on(limited).current().await;
}
