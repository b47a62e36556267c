use plure_domain::{
    api_key::Permission,
    model::{ModelDefinition, Money},
    trigger::TriggerDefinition,
};
use plure_service::{
    knowledge::{self, NewEntry},
    platform::models,
    triggers,
};
use serde_json::json;

use super::{AGENTS, agent, approve, draft_of};
use crate::site::Site;

#[tokio::test]
async fn a_partial_update_leaves_the_fields_that_were_not_sent() {
    let site = Site::new().await;
    let api = site.api().await;
    let whole = json!({
        "name": "Full", "display_name": "F", "description": "D", "system_prompt": "S", "category": "C", "icon": "cart",
        "color": "red", "temperature": 0.5, "quick_prompts": ["Q"], "knowledge_entries": [{"title": "T", "content": "K"}],
        "access_mode": "roles", "allowed_roles": [site.clerk], "parent_id": site.desk, "roles": [site.clerk],
        "skills": ["bc_sales"], "tools": ["bc_sales_read"], "send_email": true,
    });
    let mut expected = api.change(AGENTS, whole.clone()).await.ok()["agent"].take();
    for field in ["description", "system_prompt", "icon", "temperature", "allowed_roles", "parent_id", "send_email"] {
        assert_eq!(expected[field], whole[field], "{field}");
    }
    let id = expected["id"].clone();
    // Null clears three fields. In the others it is what a key that may not read them was given.
    for (updates, field, value) in [
        (json!({"description": "E"}), "description", json!("E")),
        (json!({"category": "", "system_prompt": null, "skills": {"crm": []}, "tools": null}), "category", json!("")),
        (json!({"temperature": null}), "temperature", json!(null)),
        (json!({"parent_id": null}), "parent_id", json!(null)),
    ] {
        let after = api.update(&id, updates).await;
        expected[field] = value;
        expected["version"] = (expected["version"].as_i64().unwrap() + 1).into();
        expected["updated_at"] = after["updated_at"].clone();
        assert_eq!(after, expected);
    }

    let read_only =
        ["id", "version", "enabled", "knowledge_count", "created_by", "created_by_name", "created_at", "updated_at"];
    let mut echo = expected.clone();
    echo.as_object_mut().unwrap().retain(|field, _| !read_only.contains(&field.as_str()));
    let same = api.change(&agent(&id), json!({"updates": echo})).await.ok();
    assert_eq!((&same["state"], &same["agent"]), (&json!("unchanged"), &expected));
}

#[tokio::test]
async fn without_live_or_under_the_two_person_rule_a_change_waits_for_review() {
    let site = Site::new().await;
    let proposing = site.api_of(&site.world.admin, &[Permission::Create]).await;
    let proposed = proposing.change(AGENTS, json!({"name": "Returns"})).await;
    assert_eq!((proposed.status, &proposed.body["state"]), (202, &json!("in_review")));
    let path = agent(&proposed.body["agent_id"]);
    assert_eq!(proposing.get(&path).await.refusal(), "404 ai_agent_not_found");
    approve(&site.world.reviewer, draft_of(&proposed.body)).await.unwrap();
    assert_eq!(proposing.get(&path).await.ok()["version"], 1);

    site.require_two_people().await;
    let (api, body) = (site.api().await, json!({"updates": {"description": "Later."}}));
    let waiting = api.change(&path, body.clone()).await;
    assert_eq!((waiting.status, api.get(&path).await.ok()["description"].as_str()), (202, Some("")));
    assert_eq!(api.dry_run(&path, &body).await.refusal(), "409 ai_agent_draft_open");
    assert!(approve(&site.world.admin, draft_of(&waiting.body)).await.is_err());
    approve(&site.world.reviewer, draft_of(&waiting.body)).await.unwrap();
    assert_eq!(api.get(&path).await.ok()["description"], "Later.");
}

#[tokio::test]
async fn an_update_replaces_typed_knowledge_but_cannot_drop_an_upload() {
    let site = Site::new().await;
    let (api, admin, path) = (site.api().await, &site.world.admin, agent(site.desk));
    let file = NewEntry::file("rates.md", b"# Rates").unwrap();
    admin.approve(knowledge::add(&admin.cx().await, site.desk, file).await.unwrap()).await.unwrap();
    let typed = json!({"title": "Hours", "content": "Nine to five."});
    let dropping = api.dry_run(&path, &json!({"updates": {"knowledge_entries": [typed]}})).await;
    assert_eq!(dropping.refusal(), "409 ai_agent_knowledge_removal_not_allowed");

    let both = api.update(site.desk, json!({"knowledge_entries": [{"title": "rates.md"}, typed]})).await;
    assert_eq!((&both["knowledge_count"], &both["knowledge_entries"][1]["content"]), (&json!(2), &typed["content"]));
    let reading = site.api_of(admin, &[]).await.get(&path).await.ok();
    assert_eq!(reading["knowledge_entries"][1]["content"], json!(null));
    let upload = json!({"id": both["knowledge_entries"][0]["id"]});
    assert_eq!(api.update(site.desk, json!({"knowledge_entries": [upload]})).await["knowledge_count"], 1);
}

#[tokio::test]
async fn a_deleted_agent_is_restored_disabled_and_asks_for_a_parent_that_is_gone() {
    let site = Site::new().await;
    let (api, pricing) = (site.api().await, agent(site.id_of("Pricing").await));
    assert_eq!(api.delete(&agent(site.quotes)).await.refusal(), "409 ai_agent_has_sub_agents");
    let deleted = api.delete(&pricing).await.ok();
    assert!(deleted["ok"] == true && deleted["trash_expires_at"].as_i64() > Some(site.service().now()));
    assert_eq!(api.delete(&pricing).await.refusal(), "404 ai_agent_not_found");

    api.delete(&agent(site.quotes)).await.ok();
    assert!(api.restore(&deleted, json!({})).await.problem().starts_with("parent_id: "));
    let restored = api.restore(&deleted, json!({"parent_id": site.desk})).await.ok();
    assert_eq!((&restored["agent"]["enabled"], &restored["agent"]["parent_id"]), (&json!(false), &json!(site.desk)));
    assert_eq!(api.restore(&deleted, json!({})).await.refusal(), "404 not_found");
}

#[tokio::test]
async fn a_model_is_chosen_by_name_and_exported_by_label() {
    let site = Site::new().await;
    let (api, staff) = (site.api().await, site.staff().await);
    for label in ["Quick", "Thorough"] {
        let definition = ModelDefinition { label: label.into(), name: "sample-1".into(), ..Default::default() };
        models::create(&staff, models::Edit { definition, key: Some("sample".into()), is_default: false })
            .await
            .unwrap();
    }
    let refusal = async |updates| api.dry_run(&agent(site.desk), &json!({"updates": updates})).await;
    assert!(refusal(json!({"model": "sample-1"})).await.problem().contains("send the label"));
    assert!(refusal(json!({"temperature": 2.1})).await.problem().starts_with("temperature: "));
    let chosen = api.update(site.desk, json!({"provider": "anthropic", "model": "thorough"})).await;
    let echoed = api.update(site.desk, json!({"provider": chosen["provider"], "model": chosen["model"]})).await;
    assert_eq!((&chosen["model"], &echoed), (&json!("sample-1"), &chosen));
    assert!(api.export().await["files"]["agents/desk.yaml"].as_str().unwrap().contains("model: Thorough\n"));
    let switch = refusal(json!({"model": "Quick"})).await.ok();
    assert_eq!(switch["preview"]["changed_fields"], json!(["model"]));
    assert_eq!(api.update(site.desk, json!({"model": null})).await["provider"], json!(null));
}

#[tokio::test]
async fn an_agents_triggers_show_in_the_preview_and_an_enabled_one_stops_its_deletion() {
    let site = Site::new().await;
    let (api, id, admin) = (site.api().await, site.id_of("Pricing").await, site.world.admin.cx().await);
    let trigger = TriggerDefinition {
        name: "Nightly".into(),
        agent: id,
        run_as: site.user.id(),
        endpoint: Default::default(),
        task: "Check prices.".into(),
        schedule: None,
        budget: Money::dollars(1),
        writes: Default::default(),
        emails_at_once: false,
    };
    let overlay = json!({"based_on_system_id": "sales", "replaces_system_agent": true, "skills": ["bc_items"]});
    let overlay = agent(&api.change(AGENTS, overlay).await.ok()["agent_id"]);
    let of_overlay = TriggerDefinition { name: "Weekly".into(), agent: site.id_of("Sales").await, ..trigger.clone() };
    let of_overlay = triggers::create(&admin, of_overlay).await.unwrap();
    assert_eq!(api.delete(&overlay).await.refusal(), "409 ai_agent_in_live_seat");
    triggers::set_enabled(&admin, of_overlay, false).await.unwrap();
    api.delete(&overlay).await.ok();

    let trigger = triggers::create(&admin, trigger).await.unwrap();
    let dry_run = api.dry_run(&agent(id), &json!({"updates": {"description": "New."}})).await.ok();
    assert_eq!(dry_run["preview"]["triggers"], json!([{"name": "Nightly", "enabled": true}]));
    assert_eq!(api.delete(&agent(id)).await.refusal(), "409 ai_agent_in_live_seat");
    triggers::set_enabled(&admin, trigger, false).await.unwrap();
    api.delete(&agent(id)).await.ok();
}
