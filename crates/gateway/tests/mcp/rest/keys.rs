use plure_domain::{
    Keyed,
    api_key::{KEYS_PER_PERSON, Permission},
    area::Level,
    audit::Action,
    layer::Audience,
    people::Standing,
};
use plure_service::{
    DAY, Error, Paging,
    api::keys::{self, NewKey},
    people::{self, Bulk},
};
use sea_orm::ConnectionTrait;
use serde_json::json;

use super::{AGENTS, Api, IMPORT, agent};
use crate::{site::Site, support::problems};

#[tokio::test]
async fn a_key_is_stored_hashed_and_stops_when_revoked_or_expired() {
    let site = Site::new().await;
    let (expiring, revoked, admin) = (site.api().await, site.api().await, site.world.admin.cx().await);
    let raw = site.world.installation.raw().await;
    let query = sea_orm::Statement::from_string(raw.get_database_backend(), "SELECT token_hash FROM api_keys");
    for row in raw.query_all_raw(query).await.unwrap() {
        let stored: String = row.try_get_by_index(0).unwrap();
        assert!(!stored.contains(&revoked.key[10..]) && !stored.contains(&expiring.key[10..]));
    }

    revoked.get(AGENTS).await.ok();
    let listed = keys::list(&admin, Paging::first(9)).await.unwrap().items;
    assert!(revoked.key.ends_with(&listed[0].ending));
    assert_eq!((listed[0].last_used_at.is_some(), listed[1].last_used_at), (true, None));
    keys::revoke(&admin, listed[0].id).await.unwrap();
    assert_eq!(revoked.get(AGENTS).await.refusal(), "401 unauthorized");

    expiring.get(AGENTS).await.ok();
    site.world.installation.clock.shift(30 * DAY);
    assert_eq!(expiring.get(AGENTS).await.refusal(), "401 unauthorized");
    assert_eq!(Api::new(site.service(), String::new()).get(AGENTS).await.refusal(), "401 unauthorized");
}

#[tokio::test]
async fn a_key_does_not_outlive_its_owners_rights() {
    let site = Site::new().await;
    let owner = site.world.admin.add_person("second", Standing::Administrator, &[]).await;
    let api = site.api_of(&owner, Permission::ALL).await;
    let change =
        async |bulk| people::change_all(&site.world.admin.cx().await, [owner.id()].into(), bulk).await.unwrap();
    let (path, body) = (agent(site.desk), json!({"updates": {"description": "New."}}));
    let dry_run = api.dry_run(&path, &body).await.ok();

    change(Bulk::Appoint(Standing::Member)).await;
    assert_eq!(api.confirm(&path, &body, &dry_run).await.refusal(), "403 ai_agent_editor_required");
    assert_eq!(api.delete(&path).await.refusal(), "403 ai_agent_editor_required");
    assert_eq!(api.get("/v1/ai/export").await.refusal(), "403 forbidden");
    assert_eq!(api.get(&path).await.ok()["system_prompt"], json!(null));

    change(Bulk::Deactivate).await;
    change(Bulk::Reactivate).await;
    assert_eq!(api.get(AGENTS).await.refusal(), "401 unauthorized");
    assert_eq!(site.logged(Action::KeyRevoked).await.len(), 1);
}

#[tokio::test]
async fn a_key_that_is_revoked_while_its_body_arrives_changes_nothing() {
    let site = Site::new().await;
    let (api, admin) = (site.api().await, site.world.admin.cx().await);
    let id = keys::list(&admin, Paging::first(1)).await.unwrap().items[0].id;
    let created = api.change(AGENTS, json!({"name": "Late"})).await.ok();
    let deleted = api.delete(&agent(&created["agent_id"])).await.ok();
    let restore = format!("/v1/trash/{}/restore", deleted["trash_item_id"].as_str().unwrap());
    let late = futures_util::stream::once(async move { keys::revoke(&admin, id).await.map(|()| "{}") });
    let answer = api.raw(axum::http::Method::POST, &restore, axum::body::Body::from_stream(late)).await;
    assert_eq!(answer.refusal(), "401 unauthorized");
    assert!(!site.api().await.names().await.contains(&"Late".to_owned()));
}

#[tokio::test]
async fn without_its_permission_an_operation_does_not_exist() {
    let site = Site::new().await;
    let (path, empty) = (agent(site.quotes), json!({"unknown": 1}));
    for &lacking in Permission::ALL {
        let others: Vec<_> = Permission::ALL.iter().copied().filter(|each| *each != lacking).collect();
        let api = site.api_of(&site.world.admin, &others).await;
        let answers = match lacking {
            Permission::Create => vec![api.dry_run(AGENTS, &empty).await],
            Permission::Live => {
                vec![
                    api.dry_run(&path, &empty).await,
                    api.dry_run(IMPORT, &empty).await,
                    api.get("/v1/ai/export").await,
                ]
            }
            Permission::Delete => {
                vec![api.delete(&path).await, api.restore(&json!({"trash_item_id": site.desk}), json!({})).await]
            }
        };
        assert!(answers.iter().all(|answer| answer.refusal() == "404 not_found"), "{answers:?}");
        let text = if lacking == Permission::Live { json!(null) } else { json!("Quote in euros.") };
        assert_eq!(api.get(&path).await.ok()["system_prompt"], text);
    }
}

#[tokio::test]
async fn a_members_key_proposes_within_their_own_roles_and_sees_only_their_audience() {
    let site = Site::new().await;
    let admin = &site.world.admin;
    let author = admin.add_role("Author", &[("ai_agents", Level::Write)]).await;
    let api = site.api_of(&admin.add_person("author", Standing::Member, &[author]).await, Permission::ALL).await;
    let hidden = admin.add_agent("Board", None, |it| it.limits.audience = Audience::People([admin.id()].into())).await;
    assert_eq!(api.names().await, ["Desk", "Pricing", "Quotes"]);
    assert_eq!(api.get(&agent(hidden)).await.refusal(), "404 ai_agent_not_found");

    let beyond = api.dry_run(AGENTS, &json!({"name": "Wide", "roles": [site.clerk]})).await;
    assert!(beyond.problem().starts_with("roles: A proposal cannot add Clerk"));
    let body = json!({"updates": {"description": "Mine."}});
    let dry_run = api.dry_run(&agent(site.desk), &body).await.ok();
    assert_eq!(dry_run["preview"]["access_diff"]["people"], json!([]));
    assert_eq!(api.confirm(&agent(site.desk), &body, &dry_run).await.status, 202);
    assert_eq!(api.get(&agent(site.desk)).await.ok()["description"], "");

    let overlay = json!({"based_on_system_id": "sales", "replaces_system_agent": true, "system_prompt": "Hi."});
    let denied = [
        api.delete(&agent(site.quotes)).await,
        api.dry_run(AGENTS, &overlay).await,
        api.dry_run(IMPORT, &json!({"files": {}})).await,
    ];
    assert!(denied.iter().all(|answer| answer.refusal() == "403 ai_agent_access_denied"), "{denied:?}");
}

#[tokio::test]
async fn only_an_administrator_gives_permissions_or_sees_others_keys() {
    let site = Site::new().await;
    let (member, outsider) = (site.user.cx().await, site.world.outsider.cx().await);
    let new = |permissions: &[Permission]| NewKey {
        name: "Mine".into(),
        days: 7,
        permissions: permissions.iter().copied().collect(),
    };
    assert!(matches!(keys::create(&member, new(&[Permission::Live])).await, Err(Error::Forbidden(_))));
    site.api().await;
    let admins = keys::list(&site.world.admin.cx().await, Paging::first(1)).await.unwrap().items[0].id;
    assert_eq!(keys::list(&member, Paging::first(9)).await.unwrap().total, 0);
    assert!(matches!(keys::revoke(&member, admins).await, Err(Error::NotFound)));
    assert!(matches!(keys::set_permissions(&outsider, admins, [].into()).await, Err(Error::NotFound)));

    for _ in 0..KEYS_PER_PERSON {
        keys::create(&member, new(&[])).await.unwrap();
    }
    assert!(problems(keys::create(&member, new(&[])).await).to_string().contains("which is the limit"));
    let own = keys::list(&member, Paging::first(1)).await.unwrap().items[0].id;
    assert!(matches!(keys::set_permissions(&member, own, [Permission::Live].into()).await, Err(Error::Forbidden(_))));
}

#[tokio::test]
async fn a_password_reset_revokes_that_persons_keys() {
    use plure_service::password_reset;
    let site = Site::new().await;
    let (theirs, anothers) = (site.api_of(&site.user, &[]).await, site.api().await);
    theirs.get(AGENTS).await.ok();
    let policy = site.world.admin.cx().await.policy().await.unwrap();
    let email = &policy.people.get(site.user.id()).unwrap().email;
    let link = password_reset::link_for_operator(site.service(), email).await.unwrap();
    password_reset::complete(site.service(), &link, &"seven quiet lanterns drift".into()).await.unwrap();
    assert_eq!(theirs.get(AGENTS).await.refusal(), "401 unauthorized");
    anothers.get(AGENTS).await.ok();

    let raw = site.world.installation.raw().await;
    let query = format!("SELECT seq FROM audit_log WHERE action = '{}'", Action::KeyRevoked.key());
    let rows = raw.query_all_raw(sea_orm::Statement::from_string(raw.get_database_backend(), query)).await.unwrap();
    assert_eq!(rows.len(), 1);
}
