use plure_domain::{area::Level, audit::Action, people::Standing};
use plure_service::MINUTE;
use serde_json::json;

use super::{AGENTS, agent};
use crate::site::Site;

#[tokio::test]
async fn a_dry_run_changes_nothing_and_a_change_needs_its_token() {
    let site = Site::new().await;
    let api = site.api().await;
    let saves = site.logged(Action::DraftSaved).await.len();
    let body =
        json!({"name": "Returns", "skills": ["bc_sales"], "knowledge_entries": [{"title": "T", "content": "C"}]});
    let dry_run = api.dry_run(AGENTS, &body).await.ok();
    assert_eq!(dry_run["preview"]["changed_fields"], json!(["name", "skills", "knowledge_entries"]));
    assert_eq!(dry_run["preview"]["access_diff"]["agents"][0]["gains"]["areas"]["bc_sales"], "write");
    assert_eq!(api.send(AGENTS, &body, json!({})).await.refusal(), "400 confirm_token_required");
    assert_eq!((api.names().await.len(), site.logged(Action::DraftSaved).await.len()), (3, saves));

    let created = api.confirm(AGENTS, &body, &dry_run).await;
    assert_eq!((created.status, &created.body["agent"]["id"]), (201, &created.body["agent_id"]));
    assert_eq!(api.get(&agent(&created.body["agent_id"])).await.ok(), created.body["agent"]);
    assert_eq!(site.logged(Action::Published).await[0].client.as_deref(), Some("API key Pipeline"));
}

#[tokio::test]
async fn a_confirm_token_works_once_and_only_for_its_own_request() {
    let site = Site::new().await;
    let (api, path) = (site.api().await, agent(site.desk));
    let body = json!({"updates": {"description": "One.", "category": "Sales"}});
    let dry_run = api.dry_run(&path, &body).await.ok();

    let mismatch = "409 confirm_token_mismatch";
    for other in [
        json!({"description": "Two.", "category": "Sales"}),
        json!({"description": "One.", "category": "Sales", "parent_id": null}),
    ] {
        assert_eq!(api.confirm(&path, &json!({"updates": other}), &dry_run).await.refusal(), mismatch);
    }
    assert_eq!(api.confirm(&agent(site.quotes), &body, &dry_run).await.refusal(), mismatch);
    assert_eq!(site.api().await.confirm(&path, &body, &dry_run).await.refusal(), "409 confirm_token_invalid");

    let reordered = json!({"updates": {"category": "Sales", "description": "One."}});
    let (first, second) = tokio::join!(api.confirm(&path, &reordered, &dry_run), api.confirm(&path, &body, &dry_run));
    let mut statuses = [first.status, second.status];
    statuses.sort();
    assert_eq!(statuses, [200, 409]);
    api.update(site.desk, json!({"description": "Since."})).await;
    assert_eq!(api.confirm(&path, &body, &dry_run).await.refusal(), "409 confirm_token_invalid");
    assert_eq!(api.get(&path).await.ok()["description"], "Since.");

    let late = api.dry_run(&path, &body).await.ok();
    site.world.installation.clock.shift(10 * MINUTE);
    assert_eq!(api.confirm(&path, &body, &late).await.refusal(), "409 confirm_token_invalid");
}

#[tokio::test]
async fn a_confirm_token_holds_only_for_the_gains_that_were_shown() {
    let site = Site::new().await;
    let (api, path, admin) = (site.api().await, agent(site.desk), &site.world.admin);
    api.update(site.desk, json!({"skills": ["bc_items"]})).await;
    // A plain empty list means Inherit, and the preview must say what that gives.
    let body = json!({"updates": {"skills": []}});
    let dry_run = api.dry_run(&path, &body).await.ok();
    let diff = &dry_run["preview"]["access_diff"];
    assert_eq!((&diff["widens"], &diff["people"][0]["names"]), (&json!(true), &json!(["clerk"])));

    let finance = admin.add_role("Finance", &[("bc_finance", Level::Write)]).await;
    admin.add_person("accountant", Standing::Member, &[finance]).await;
    assert_eq!(api.confirm(&path, &body, &dry_run).await.refusal(), "409 confirm_token_mismatch");
    assert_eq!(api.get(&path).await.ok()["skills"]["bc"]["items"], json!(["bc_items"]));
}
