use axum::http::Method;
use plure_domain::{area::Level, people::Standing};
use plure_service::{drafts::Then, trash};
use serde_json::json;

use super::{AGENTS, Api, agent};
use crate::{
    client::{assert_refused, names},
    site::{Site, token},
};

#[tokio::test]
async fn a_cursor_neither_skips_nor_repeats_while_agents_come_and_go() {
    let site = Site::new().await;
    let (api, admin) = (site.api().await, &site.world.admin);
    // The first three sort alike.
    for name in ["año", "Ano", "áno", "Beta", "Zeta"] {
        admin.add_agent(name, None, |_| {}).await;
    }
    let (mut seen, mut query) = (Vec::new(), "limit=2".to_owned());
    for round in 0.. {
        let page = api.get(&format!("{AGENTS}?{query}")).await.ok();
        seen.extend(names(&page["items"]));
        let Some(cursor) = page["next_cursor"].as_str() else {
            assert_eq!(page["has_more"], false);
            break;
        };
        query = format!("limit=2&cursor={cursor}");
        admin.add_agent(&format!("A {round}"), None, |_| {}).await;
        if round == 1 {
            // The very one that the cursor names.
            trash::delete(&admin.cx().await, site.id_of("Beta").await).await.unwrap();
            admin.add_agent("Later", None, |_| {}).await;
        }
    }
    assert_eq!(seen, ["año", "Ano", "áno", "Beta", "Desk", "Later", "Pricing", "Quotes", "Zeta"]);
}

#[tokio::test]
async fn the_list_is_filtered_and_holds_no_draft_or_system_agent() {
    let site = Site::new().await;
    let api = site.api().await;
    let draft = site.world.admin.save(None, Then::Keep, |it| it.name = "Unborn".into()).await.unwrap();
    site.publish(site.quotes, |it| it.category = "Sales".into()).await;
    let listed = async |query: &str| names(&api.get(&format!("{AGENTS}?{query}")).await.ok()["items"]);
    assert_eq!(listed("").await, ["Desk", "Pricing", "Quotes"]);
    assert_eq!(listed("q=PRIC").await, ["Pricing"]);
    assert_eq!(listed("category=sales").await, ["Quotes"]);
    assert_eq!(listed(&format!("parent_id={}", site.desk)).await, ["Quotes"]);
    assert_eq!(listed("access_mode=roles").await, [""; 0]);

    let quotes = api.get(&agent(site.quotes)).await.ok();
    assert_eq!((&quotes["created_by"], &quotes["created_by_name"]), (&json!(site.world.admin.id()), &json!("admin")));
    assert!(quotes["updated_at"].as_i64() >= quotes["created_at"].as_i64() && quotes["version"] == 2);
    let outsider = Api::of_admin(site.service(), &site.world.outsider).await;
    let missing = [
        api.get(&agent(draft.subject.id())).await,
        api.get(&agent(site.id_of("Sales").await)).await,
        api.get(&agent("nonsense")).await,
        outsider.get(&agent(site.desk)).await,
        outsider.delete(&agent(site.desk)).await,
        outsider.dry_run(&agent(site.desk), &json!({"updates": {}})).await,
        outsider.get(&format!("/v1/ai/export?agent_id={}", site.desk)).await,
    ];
    assert!(missing.iter().all(|answer| answer.refusal() == "404 ai_agent_not_found"), "{missing:?}");
}

#[tokio::test]
async fn bad_requests_are_refused_by_the_name_of_the_field() {
    let site = Site::new().await;
    let api = site.api().await;
    for (query, field) in [("limit=201", "limit"), ("limit=x", "limit"), ("cursor=!", "cursor"), ("limt=1", "limt")] {
        assert_eq!(api.get(&format!("{AGENTS}?{query}")).await.body["error"]["details"][0]["field"], field);
    }
    for (body, start) in [
        (json!({"name": "A", "avatar": "x"}), "avatar: unknown field `avatar`"),
        (json!({"name": 5}), "name: invalid type"),
        (json!({"description": "No name."}), "name: Fill this in."),
        (json!({"name": "desk"}), "name: There is already an agent named “Desk”."),
        (json!({"name": "A", "system_prompt": "é".repeat(4_001)}), "system_prompt: This has 4001 characters"),
        (json!({"name": "A", "skills": {"bc": ["bc_nothing"]}}), "skills.bc: There is no section or skill"),
        (json!({"name": "A", "tools": {"mode": "only", "items": []}}), "tools: Tick at least one"),
        (json!({"name": "A", "parent_id": site.clerk}), "parent_id: There is no agent"),
        (json!({"name": "A", "allowed_roles": [site.clerk]}), "allowed_roles: This counts only when"),
        (json!({"name": "A", "access_mode": "members"}), "allowed_member_ids: List at least one"),
        (json!({"name": "A", "model": "unheard-of"}), "model: No such model"),
        (json!({"name": "A", "knowledge_entries": [{"title": "T", "content": " "}]}), "knowledge_entries[0].content: "),
    ] {
        let answer = api.dry_run(AGENTS, &body).await;
        assert!(answer.problem().starts_with(start), "{answer:?}");
    }
    assert!(api.raw(Method::POST, AGENTS, "{\n  name").await.problem().contains("line 2"));
    assert!(api.raw(Method::POST, AGENTS, "[".repeat(70) + &"]".repeat(70)).await.problem().contains("64 deep"));
    assert_eq!(api.raw(Method::POST, AGENTS, " ".repeat(5 << 20)).await.refusal(), "413 too_large");
    assert_eq!(api.raw(Method::PUT, AGENTS, "").await.refusal(), "405 method_not_allowed");
    assert_eq!(api.get("/v1/ai/nothing").await.refusal(), "404 not_found");
}

#[tokio::test]
async fn the_read_tools_answer_what_the_routes_do() {
    let site = Site::new().await;
    let (api, admin) = (site.api().await, &site.world.admin);
    let reader = admin.add_role("Reader", &[("ai_agents", Level::Read)]).await;
    let client = site.client_of(&admin.add_person("reader", Standing::Member, &[reader]).await, token()).await;
    for (tool, arguments, path) in [
        ("ai_agents_list", json!({"limit": 2}), format!("{AGENTS}?limit=2")),
        ("ai_agents_get", json!({"agent_id": site.desk}), agent(site.desk)),
        ("ai_system_agents_list", json!({}), "/v1/ai/system-agents".to_owned()),
    ] {
        assert_eq!(client.call(tool, arguments.clone()).await, Ok(api.get(&path).await.ok()));
        assert!(site.client().await.call(tool, arguments).await.is_err(), "{tool} needs Read on AI agents");
    }
    assert_refused(client.call("ai_agents_get", json!({"agent_id": site.clerk})).await, "no published agent");
}
