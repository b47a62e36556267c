//! Proposing agents and skills, and reading skills.

use plure_domain::{area::Level, layer::Layer, people::Standing};
use plure_service::{Approval, drafts};
use serde_json::{Value, json};

use crate::{
    client::{Client, assert_refused, names},
    site::{Site, token},
};

async fn author(site: &Site, level: Level) -> Client {
    let (admin, name) = (&site.world.admin, format!("{level:?}").to_lowercase());
    let role = admin.add_role(&name, &[("ai_agents", level), ("skills", level)]).await;
    site.client_of(&admin.add_person(&name, Standing::Member, &[role, site.clerk]).await, token()).await
}

fn which(proposal: &Value) -> Value {
    json!({"proposal_id": proposal["proposal_id"]})
}

async fn submit_and_publish(site: &Site, client: &Client, proposal: &Value) {
    client.call("plure_submit_proposal", which(proposal)).await.unwrap();
    let (cx, id) = (site.world.reviewer.cx().await, proposal["proposal_id"].as_str().unwrap().parse().unwrap());
    let review = drafts::review(&cx, id).await.unwrap();
    let approval = review.diff.as_deref().map(Approval::of).unwrap_or_default();
    drafts::publish(&cx, id, review.revision, &approval).await.unwrap();
}

#[tokio::test]
async fn read_shows_definitions_and_write_allows_proposing() {
    let site = Site::new().await;
    let authoring = async |client: &Client| {
        let is_authoring = |name: &&String| name.contains("propos") || name.starts_with("plure_get_");
        let skills = client.call("plure_list_skills", json!({})).await.unwrap();
        (client.tools().await.iter().filter(is_authoring).count(), names(&skills["skills"]).len())
    };
    let reader = author(&site, Level::Read).await;
    assert_eq!(authoring(&site.client().await).await, (0, 0));
    assert_eq!(authoring(&reader).await, (3, 1));
    assert_eq!(authoring(&author(&site, Level::Write).await).await, (9, 1));
    assert_refused(reader.call("plure_propose_agent", json!({"name": "Mine"})).await, "Write on AI agents");
}

#[tokio::test]
async fn the_guides_example_goes_through_review_and_can_then_be_selected() {
    let site = Site::new().await;
    let client = author(&site, Level::Write).await;
    let guide = client.call("plure_read_skill", json!({"name": "agent-authoring"})).await.unwrap();
    let (guide, tools) = (guide["body"].as_str().unwrap(), &plure_domain::tools::TOOLS);
    for named in guide.split('`').filter(|piece| piece.starts_with("plure_")) {
        assert!(tools.iter().any(|tool| tool.name == named), "{named}");
    }
    let example = guide.split("```").nth(1).unwrap().trim_start_matches("json").parse().unwrap();
    let proposal = client.call("plure_propose_agent", example).await.unwrap();
    assert_eq!(proposal["allows"], json!({"reads": ["bc_customers", "bc_sales"], "writes": [], "sends_email": false}));
    assert_refused(client.select("Order status").await, "no AI agent with that name");

    client.call("plure_submit_proposal", which(&proposal)).await.unwrap();
    let id = proposal["proposal_id"].as_str().unwrap().parse().unwrap();
    drafts::send_back(&site.world.reviewer.cx().await, id, 1, "Add items.").await.unwrap();
    let listed = &client.call("plure_list_proposals", json!({})).await.unwrap()["proposals"][0];
    assert_eq!(listed["comments"], json!([{"author": "reviewer", "state": "changes_requested", "text": "Add items."}]));
    let updates = json!({"skills": ["bc_sales", "bc_items"], "tools": []});
    let revised = client.call("plure_propose_agent_change", json!({"agent": "Order status", "updates": updates})).await;
    assert_eq!(revised.unwrap()["proposal_id"], proposal["proposal_id"]);
    submit_and_publish(&site, &client, &proposal).await;
    assert!(client.select("Order status").await.unwrap()["instructions"].as_str().unwrap().starts_with("You help"));
}

#[tokio::test]
async fn a_definition_reads_in_the_form_that_a_change_takes() {
    let site = Site::new().await;
    let client = author(&site, Level::Write).await;
    site.publish(site.quotes, |agent| agent.limits.roles = Layer::only([site.clerk])).await;
    let found = client.call("plure_get_agent_definition", json!({"agent": "quotes"})).await.unwrap();
    assert_eq!(found["published"]["roles"], json!({"mode": "only", "items": [site.clerk]}));
    assert_eq!(found["published"]["skills"]["crm"], json!({"mode": "inherit", "items": []}));
    assert_eq!((&found["names"][site.clerk.to_string()], &found["sub_agents"]), (&json!("Clerk"), &json!(["Pricing"])));
    let same = json!({"agent": "Quotes", "updates": found["published"]});
    assert_refused(client.call("plure_propose_agent_change", same).await, "Nothing here differs");

    let catalog = client.call("plure_get_authoring_catalog", json!({"parent": "Sales"})).await.unwrap();
    assert_eq!(catalog["sections"], json!({"bc_customers": "Customers", "bc_items": "Items", "bc_sales": "Sales"}));
    assert!(catalog["tools"]["bc_sales_read"].is_string() && catalog["tools"]["bc_finance_read"].is_null());
}

#[tokio::test]
async fn a_bad_proposal_names_its_argument_and_saves_nothing() {
    let site = Site::new().await;
    let client = author(&site, Level::Write).await;
    for (updates, words) in [
        (json!({"tools": {"mode": "only", "items": []}}), "`updates.tools`: Tick at least one"),
        (json!({"tools": {"mode": "inherit", "items": ["plure_recall"]}}), "`updates.tools`: Mode “inherit” takes no"),
        (json!({"tools": {"items": ["plure_recall"]}}), "`updates.tools`: expected {\"mode\""),
        (json!({"tools": ["plure_send_email"]}), "Set “send_email” instead"),
        (json!({"roles": ["Boss"]}), "`updates.roles`: There is no role “Boss”"),
        (json!({"skills": {"crm": ["bc_sales"]}}), "`updates.skills.crm`: “bc_sales” belongs under “bc”"),
        (json!({"skills": {"mode": "only", "items": ["bc_sales"]}}), "`updates.skills`: expected a layer under each"),
        (json!({"parent": "Pricing"}), "`updates.parent`: An agent cannot be placed under itself"),
        (json!({"instructions": "x".repeat(4_001)}), "`updates.instructions`: This has 4001 characters"),
        (json!({"name": "sales"}), "`updates.name`: There is already an agent"),
        (json!({"publish": true}), "unknown field `publish`"),
    ] {
        let arguments = json!({"agent": "Desk", "updates": updates});
        assert_refused(client.call("plure_propose_agent_change", arguments).await, words);
    }
    assert_refused(client.call("plure_propose_agent", json!({})).await, "`name`: Fill this in");
    assert_refused(client.call("plure_discard_proposal", json!({"proposal_id": "7"})).await, "`proposal_id`");
    assert_eq!(client.call("plure_list_proposals", json!({})).await, Ok(json!({"proposals": []})));
}

#[tokio::test]
async fn a_skill_is_read_once_published_and_only_where_the_agent_allows_it() {
    let site = Site::new().await;
    let (client, reader) = (author(&site, Level::Write).await, site.client_with(site.quotes, true).await);
    let read = async || reader.call("plure_read_skill", json!({"name": "quoting"})).await;
    for (name, endpoint) in [("quoting", "bc"), ("leads", "crm")] {
        let skill = json!({"name": name, "description": "How to.", "body": "# First", "endpoint": endpoint});
        let proposal = client.call("plure_propose_skill", skill).await.unwrap();
        assert_eq!(read().await.is_ok(), name == "leads");
        submit_and_publish(&site, &client, &proposal).await;
    }
    assert_eq!(names(&reader.call("plure_list_skills", json!({})).await.unwrap()["skills"]), ["quoting"]);

    client.call("plure_propose_skill", json!({"name": "quoting", "body": "# Second"})).await.unwrap();
    let both = client.call("plure_get_skill_definition", json!({"skill": "quoting"})).await.unwrap();
    assert_eq!((&both["body"], &both["proposed"]["definition"]["body"]), (&json!("# First"), &json!("# Second")));
    assert_eq!(read().await, Ok(json!({"name": "quoting", "description": "How to.", "version": 1, "body": "# First"})));

    site.publish(site.desk, |agent| agent.limits.skills.bc = Layer::only(["bc_sales"])).await;
    assert_refused(read().await, "no such skill is allowed here");
}
