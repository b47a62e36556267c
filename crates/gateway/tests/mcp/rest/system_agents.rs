use plure_domain::api_key::Permission;
use serde_json::{Value, json};

use super::{AGENTS, Api, agent};
use crate::site::Site;

async fn sales(api: &Api) -> Value {
    let all = api.get("/v1/ai/system-agents").await.ok();
    all["items"].as_array().unwrap().iter().find(|item| item["key"] == "sales").unwrap().clone()
}

fn overlay() -> Value {
    json!({"based_on_system_id": "sales", "replaces_system_agent": true, "system_prompt": "Be brief.", "skills": ["bc_items"]})
}

#[tokio::test]
async fn a_duplicate_copies_the_instructions_and_keeps_its_link() {
    let site = Site::new().await;
    let api = site.api().await;
    assert!(!sales(&api).await.to_string().contains("You help"));
    let unknown = api.dry_run(AGENTS, &json!({"name": "Copy", "based_on_system_id": "Nope"})).await;
    assert_eq!(unknown.refusal(), "400 ai_agent_system_unknown");

    let body = json!({"name": "Copy", "based_on_system_id": "sales", "system_prompt": "", "parent_id": null});
    let copy = api.change(AGENTS, body).await.ok()["agent"].take();
    assert!(copy["system_prompt"].as_str().unwrap().starts_with("You help with sales"));
    assert_eq!((&copy["based_on_system_id"], &copy["replaces_system_agent"]), (&json!("sales"), &json!(false)));
    let relinking = api.dry_run(&agent(&copy["id"]), &json!({"updates": {"based_on_system_id": "wms"}})).await;
    assert!(relinking.problem().contains("never changes"));
    // It left Mobile, whose limits it keeps.
    let beyond = api.dry_run(&agent(&copy["id"]), &json!({"updates": {"skills": ["bc_employees"]}})).await;
    assert!(beyond.problem().starts_with("skills.bc: Not allowed by parent"));
}

#[tokio::test]
async fn there_is_one_overlay_and_deleting_it_brings_back_the_original() {
    let site = Site::new().await;
    let api = site.api().await;
    let path = agent(&sales(&api).await["id"]);
    for named in [&path, &agent("sales")] {
        assert_eq!(api.delete(named).await.refusal(), "400 ai_agent_system_not_deletable");
    }
    let made = api.change(AGENTS, overlay()).await.ok()["agent"].take();
    assert_eq!((&made["name"], &made["system_prompt"]), (&json!("Sales"), &json!("Be brief.")));
    assert_eq!(api.names().await, ["Desk", "Pricing", "Quotes", "Sales"]);
    assert_eq!(sales(&api).await["personalized_by"], json!(site.world.admin.id()));
    assert_eq!(api.dry_run(AGENTS, &overlay()).await.refusal(), "409 ai_agent_personalization_exists");
    assert!(
        api.dry_run(&path, &json!({"updates": {"description": "Mine."}})).await.problem().starts_with("description:")
    );
    let echoed =
        api.update(&made["id"], json!({"description": made["description"], "system_prompt": "Shorter."})).await;

    let deleted = api.delete(&path).await.ok();
    assert_eq!((&sales(&api).await["personalized"], api.get(&path).await.status), (&json!(false), 404));
    assert_eq!(api.restore(&deleted, json!({})).await.ok()["agent"]["system_prompt"], echoed["system_prompt"]);
    assert_eq!(api.restore(&deleted, json!({})).await.refusal(), "409 ai_agent_personalization_exists");
}

#[tokio::test]
async fn removing_an_overlay_that_narrows_is_a_publication_under_the_review_policy() {
    let site = Site::new().await;
    let api = site.api().await;
    let path = agent(&api.change(AGENTS, overlay()).await.ok()["agent_id"]);
    let waiting = site.api_of(&site.world.admin, &[Permission::Delete]).await.delete(&path).await;
    assert_eq!((waiting.status, &waiting.body["trash_item_id"]), (202, &json!(null)));
    site.require_two_people().await;
    assert_eq!(api.delete(&path).await.refusal(), "409 ai_agent_draft_open");
    assert_eq!(sales(&api).await["personalized"], true);
    super::approve(&site.world.reviewer, super::draft_of(&waiting.body)).await.unwrap();
    assert_eq!(sales(&api).await["personalized"], false);
}
