//! References to what is gone outlast reading, editing and sending back.

use plure_domain::{layer::Audience, model::ModelDefinition, people::Standing};
use plure_service::{
    people::{self, Bulk},
    platform::models,
};
use serde_json::json;

use super::{IMPORT, agent};
use crate::site::Site;

async fn give_desk_a_deleted_model(site: &Site) {
    let staff = site.staff().await;
    let definition = ModelDefinition { label: "Old".into(), name: "sample-1".into(), ..Default::default() };
    let edit = models::Edit { definition, key: Some("sample".into()), is_default: false };
    let model = models::create(&staff, edit).await.unwrap();
    site.api().await.update(site.desk, json!({"model": "Old"})).await;
    models::delete(&staff, model).await.unwrap();
}

#[tokio::test]
async fn sending_back_a_deleted_model_keeps_it_and_clearing_it_shows() {
    let site = Site::new().await;
    give_desk_a_deleted_model(&site).await;
    let (api, path) = (site.api().await, agent(site.desk));
    let read = api.get(&path).await.ok();
    let preview = async |updates| api.dry_run(&path, &json!({"updates": updates})).await.ok()["preview"].take();
    assert_eq!(preview(json!({"provider": read["provider"], "model": read["model"]})).await["state"], "unchanged");
    assert_eq!(preview(json!({"model": null})).await["changed_fields"], json!(["model"]));
}

#[tokio::test]
async fn editing_an_export_keeps_what_it_could_not_name() {
    let site = Site::new().await;
    let (api, admin) = (site.api().await, &site.world.admin);
    let leaver = admin.add_person("leaver", Standing::Member, &[]).await.id();
    site.publish(site.desk, |it| {
        it.description = "Before".into();
        it.limits.audience = Audience::People([admin.id(), leaver].into());
    })
    .await;
    give_desk_a_deleted_model(&site).await;
    people::change_all(&admin.cx().await, [leaver].into(), Bulk::Deactivate).await.unwrap();
    let desk = async || admin.cx().await.policy().await.unwrap().agent(site.desk).unwrap().definition.clone();
    let mut expected = desk().await;
    assert!(expected.model.is_some());

    let edited = api.export().await["files"]["agents/desk.yaml"].as_str().unwrap().replace("Before", "After");
    let applied = api.change(IMPORT, json!({"files": {"agents/desk.yaml": edited}})).await.ok();
    assert_eq!(applied["plan"]["changes"][0]["changed_fields"], json!(["description"]));
    expected.description = "After".into();
    assert_eq!(desk().await, expected);
}
