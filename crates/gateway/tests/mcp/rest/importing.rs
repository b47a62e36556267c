use plure_domain::{
    audit::Action,
    import::{Answer, Reference},
};
use plure_service::{
    Error, drafts, platform, roles, sidebar,
    transfer::{self, Choice, Choices},
    trash,
};
use serde_json::{Value, json};

use super::{IMPORT, agent, approve, draft_of};
use crate::{site::Site, support::problems};

fn change_set() -> Value {
    json!({"files": {
        "roles/clerk.yaml": "name: Clerk\nendpoint: bc\nlevels: {bc_sales: write, bc_finance: read}",
        "skills/bc/returns/SKILL.md": "---\nname: returns\ndescription: Taking goods back.\n---\nAsk for the order.",
        "agents/a-child.yaml": "name: Refunds\nparent: Returns\naccess:\n  skills: {bc: [returns]}",
        "agents/desk.yaml": "name: Desk\ninstructions: Greet warmly.",
        "agents/returns.yaml": "name: Returns\nparent: Desk\naccess:\n  roles: [Clerk]",
    }})
}

#[tokio::test]
async fn an_import_is_one_draft_with_one_diff_and_is_published_whole() {
    let site = Site::new().await;
    site.require_two_people().await;
    let (api, reviewer) = (site.api().await, &site.world.reviewer);
    let (before, plan) = (api.export().await, api.dry_run(IMPORT, &change_set()).await.ok());
    assert_eq!(plan["plan"]["changes"].as_array().unwrap().len(), 5);
    assert_eq!(plan["plan"]["access_diff"]["people"][0]["gains"]["areas"]["bc_finance"], "read");
    let waiting = api.confirm(IMPORT, &change_set(), &plan).await;
    assert_eq!((waiting.status, api.export().await), (202, before));

    // A pipeline that runs again adds no second draft.
    let again = api.dry_run(IMPORT, &change_set()).await.ok();
    assert_eq!((&again["draft_id"], &again["confirm_token"]), (&waiting.body["draft_id"], &json!(null)));
    assert_eq!(sidebar::waiting(&reviewer.cx().await).await.unwrap().agents, 1);
    let in_use = problems(roles::delete(&site.world.admin.cx().await, site.clerk).await);
    assert!(in_use.to_string().contains("open drafts"));

    let draft = draft_of(&waiting.body);
    assert!(problems(approve(&site.world.admin, draft).await).to_string().contains("two-person rule"));
    let unacknowledged = drafts::publish(&reviewer.cx().await, draft, 1, &Default::default()).await;
    assert!(problems(unacknowledged).on("digest").next().is_some());
    approve(reviewer, draft).await.unwrap();
    assert_eq!(api.names().await, ["Desk", "Pricing", "Quotes", "Refunds", "Returns"]);
    assert_eq!(api.get(&agent(site.desk)).await.ok()["version"], 2);
    assert_eq!(api.get(&agent(site.id_of("Returns").await)).await.ok()["created_by_name"], "admin");
    assert_eq!(site.logged(Action::RoleChanged).await.len(), 1);
    assert_eq!(api.send(IMPORT, &change_set(), json!({})).await.ok()["state"], "unchanged");
}

#[tokio::test]
async fn an_import_that_the_tenant_has_overtaken_publishes_nothing_until_it_is_planned_again() {
    let site = Site::new().await;
    let (api, admin) = (site.api().await, &site.world.admin);
    let files = change_set()["files"].take();
    let texts =
        files.as_object().unwrap().iter().map(|(path, text)| (path.as_str(), text.as_str().unwrap().as_bytes()));
    let draft = transfer::upload(&admin.cx().await, "set.zip", transfer::zip(texts).unwrap()).await.unwrap();
    site.publish(site.desk, |it| it.description = "Meanwhile.".into()).await;
    let before = api.export().await;
    assert!(problems(approve(admin, draft).await).to_string().contains("agents/desk.yaml"));
    assert_eq!(api.export().await, before);

    assert!(matches!(
        transfer::plan_again(&site.world.outsider.cx().await, draft, 1, None).await,
        Err(Error::NotFound)
    ));
    transfer::plan_again(&admin.cx().await, draft, 1, None).await.unwrap();
    approve(admin, draft).await.unwrap();
    assert_eq!(api.names().await.len(), 5);
}

#[tokio::test]
async fn an_imports_token_holds_for_its_own_files_and_gains_and_once() {
    let site = Site::new().await;
    let api = site.api().await;
    let (plan, mut other) = (api.dry_run(IMPORT, &change_set()).await.ok(), change_set());
    other["files"]["agents/desk.yaml"] = "name: Desk".into();
    assert_eq!(api.confirm(IMPORT, &other, &plan).await.refusal(), "409 confirm_token_mismatch");
    assert_eq!(api.send(IMPORT, &change_set(), json!({})).await.refusal(), "400 confirm_token_required");
    site.world.admin.add_person("newcomer", Default::default(), &[site.clerk]).await;
    assert_eq!(api.confirm(IMPORT, &change_set(), &plan).await.refusal(), "409 confirm_token_mismatch");
    assert_eq!(api.names().await.len(), 3);

    let plan = api.dry_run(IMPORT, &change_set()).await.ok();
    api.confirm(IMPORT, &change_set(), &plan).await.ok();
    assert_eq!(api.confirm(IMPORT, &change_set(), &plan).await.refusal(), "409 confirm_token_invalid");
}

const STRANGER: &str = "name: Stranger\nparent: Elsewhere\nmodel: Unheard of\naccess:\n  roles: [Seller]\n  \
    skills: {crm: [leads]}\n  tools: [wiki_search]\n  audience: {people: [nobody@example.com]}";

#[tokio::test]
async fn what_is_missing_is_asked_about_and_never_turns_a_list_into_inherit() {
    let site = Site::new().await;
    let (api, mut body) = (site.api().await, json!({"files": {"agents/stranger.yaml": STRANGER}}));
    let asked = api.dry_run(IMPORT, &body).await.ok();
    let kinds: Vec<_> = asked["plan"]["missing"].as_array().unwrap().iter().map(|it| &it["kind"]).collect();
    assert_eq!(
        json!([kinds, asked["confirm_token"]]),
        json!([["parent", "role", "skill", "person", "tool", "model"], null])
    );

    body["leave_out_missing"] = true.into();
    assert_eq!(api.send(IMPORT, &body, json!({})).await.refusal(), "400 import_needs_mapping");
    body["mapping"] = json!([{"kind": "parent", "name": "elsewhere", "to": "Nowhere"}]);
    assert!(api.dry_run(IMPORT, &body).await.problem().contains("no “Nowhere” here"));
    body["mapping"] = json!([{"kind": "parent", "name": "Elsewhere", "to": "Desk"}, {"kind": "role", "name": "Seller", "to": "Clerk"}]);
    api.change(IMPORT, body.clone()).await.ok();

    let (stranger, nothing) =
        (api.get(&agent(site.id_of("Stranger").await)).await.ok(), json!({"mode": "only", "items": []}));
    assert_eq!((&stranger["tools"], &stranger["skills"]["crm"]), (&nothing, &nothing));
    assert_eq!((&stranger["access_mode"], &stranger["allowed_member_ids"]), (&json!("members"), &json!([])));
    assert_eq!((&stranger["parent_id"], &stranger["roles"]["items"]), (&json!(site.desk), &json!([site.clerk])));
    assert_eq!(api.dry_run(IMPORT, &body).await.ok()["state"], "unchanged");
}

#[tokio::test]
async fn an_upload_cannot_be_published_until_its_author_has_answered() {
    let site = Site::new().await;
    let admin = &site.world.admin;
    let draft = transfer::upload(&admin.cx().await, "stranger.yaml", STRANGER.into()).await.unwrap();
    assert!(problems(approve(admin, draft).await).to_string().starts_with("Say first"));
    let parent = Choice { kind: Reference::Parent, name: "Elsewhere".into(), answer: Answer::Use("Desk".into()) };
    let choices = Choices { each: vec![parent], leave_out_the_rest: true };
    transfer::plan_again(&admin.cx().await, draft, 1, Some(choices.clone())).await.unwrap();
    drafts::submit(&admin.cx().await, draft, 2).await.unwrap();
    let frozen = transfer::plan_again(&admin.cx().await, draft, 2, Some(choices)).await;
    assert!(problems(frozen).to_string().contains("in review"));
    approve(&site.world.reviewer, draft).await.unwrap();
    assert!(site.api().await.names().await.contains(&"Stranger".to_owned()));
}

#[tokio::test]
async fn an_import_does_not_get_round_a_disable_by_staff() {
    let site = Site::new().await;
    let (api, admin) = (site.api().await, site.world.admin.cx().await);
    let staff = site.staff().await;
    platform::tenants::disable_agent(&staff, admin.tenant().id, site.quotes, "Abuse.").await.unwrap();
    let import = async |file: &str| api.dry_run(IMPORT, &json!({"files": {"agents/a.yaml": file}})).await;
    assert!(import("name: Pricing").await.problem().contains("cannot be moved"));
    assert!(import("name: Twin\ninstructions: Round to cents.").await.problem().contains("cannot be duplicated"));
    trash::delete(&admin, site.id_of("Pricing").await).await.unwrap();
    assert!(import("name: Pricing").await.problem().contains("Plur-e has disabled"));

    api.change(IMPORT, json!({"files": {"agents/a.yaml": "name: Quotes\nparent: Desk"}})).await.ok();
    assert_eq!(api.get(&agent(site.quotes)).await.ok()["enabled"], false);
}
