use plure_domain::{
    area::{Area, AreaKind, Endpoint, Level},
    connection::{ConnectionDefinition, Target, erp::AddedTable, upstream::McpSettings},
    layer::{Audience, Layer},
    role::RoleDefinition,
};
use plure_service::{
    connections,
    knowledge::{self, NewEntry},
    roles,
    sample::{self, SamplePerson},
    skills, transfer, trash,
};
use serde_json::{Value, json};

use super::{Api, IMPORT};
use crate::{
    site::Site,
    support::{Caller, Installation},
};

/// Imports `export`, and checks that exporting gives it back, and that importing it again changes nothing.
async fn assert_round_trip(api: &Api, export: &Value) {
    assert_eq!(api.change(IMPORT, export.clone()).await.ok()["state"], "published");
    let again = api.export().await;
    for (path, text) in export["files"].as_object().unwrap() {
        assert_eq!(again["files"][path], *text, "{path}");
    }
    assert_eq!(again, *export);
    let second = api.dry_run(IMPORT, export).await.ok();
    assert_eq!((&second["state"], &second["plan"]["changes"]), (&json!("unchanged"), &json!([])));
}

#[tokio::test]
async fn the_demo_exported_and_imported_into_an_empty_tenant_exports_the_same() {
    let (source, target) = (Installation::empty().await, Installation::empty().await);
    let demo = plure_practice::fill(&source.service, &source.clock, plure_practice::Size::Small).await.unwrap();
    let source = Api::new(&source.service, demo.api_key);
    let export = source.export().await;
    assert_eq!(source.dry_run(IMPORT, &export).await.ok()["state"], "unchanged");

    // People are no definitions, so those whom an audience names must be there already.
    let admin = target.tenant("empty").await;
    let api = Api::of_admin(&target.service, &admin).await;
    let missing = api.dry_run(IMPORT, &export).await.ok()["plan"]["missing"].take();
    let person = |missing: &Value| {
        assert_eq!(missing["kind"], "person", "{missing}");
        SamplePerson { name: "Sample".into(), email: missing["name"].as_str().unwrap().into(), ..Default::default() }
    };
    sample::add_people(&admin.cx().await, missing.as_array().unwrap().iter().map(person).collect()).await.unwrap();
    assert_round_trip(&api, &export).await;
}

#[tokio::test]
async fn awkward_definitions_lose_no_reference_and_widen_no_list() {
    let site = Site::new().await;
    let (api, admin) = (site.api().await, &site.world.admin);
    let file = "---\nname: close\ndescription: 'Month end: steps'\nlicense: MIT\nb: 1\na: 2\n---\nDo it.";
    let skill = skills::import(&admin.cx().await, file.as_bytes(), Endpoint::Bc).await.unwrap().saved;
    admin.approve(skill).await.unwrap();
    let number = admin.add_role("2024", &[("bc_items", Level::Read)]).await;
    let pinned =
        RoleDefinition { requires: Layer::only([site.quotes]), ..RoleDefinition::starting("No", Endpoint::Crm) };
    let pinned = roles::create(&admin.cx().await, pinned).await.unwrap();

    let texts =
        ["  indented\n\ttab \n\n", "a: b # c\r- 'd' \"e\" \u{202e}\u{85}\u{2028}😀", "null", &"word ".repeat(99)];
    for (name, text) in ["Año", "ano", "CON", "部門/../~"].into_iter().zip(texts) {
        let edit = |it: &mut plure_domain::agent::Definition| {
            (it.instructions, it.description, it.quick_prompts) =
                (text.into(), text.into(), vec!["yes".into(), "1.0".into()]);
            it.limits.roles = Layer::only([number, pinned]);
            it.limits.skills.bc = Layer::only(["bc_items".to_owned(), skill.subject.id().to_string()]);
            (it.limits.audience, it.temperature) = (Audience::Roles([pinned].into()), Some(0.1));
        };
        admin.add_agent(name, None, edit).await;
    }
    // Quotes keeps an entry that Desk then stops allowing, and Pricing keeps the limits of both.
    site.publish(site.quotes, |it| it.limits.skills.bc = Layer::only(["bc_sales", "bc_items"])).await;
    site.publish(site.desk, |it| it.limits.skills.bc = Layer::only(["bc_items"])).await;
    let (pricing, orphaned) = (site.id_of("Pricing").await, admin.add_agent("Gone", Some(site.quotes), |_| {}).await);
    let child = admin.add_agent("Orphan", Some(orphaned), |_| {}).await;
    for id in [child, orphaned] {
        trash::delete(&admin.cx().await, id).await.unwrap();
    }
    api.restore(&json!({"trash_item_id": child}), json!({"parent_id": null})).await.ok();
    admin.add_agent("Dock", Some(site.id_of("WMS").await), |_| {}).await;
    site.publish(site.id_of("WMS").await, |it| it.limits.tools = Layer::only(["bc_items_read"])).await;
    let entries = [
        NewEntry::typed("Hours", "9 to 5\n\n  # sharp"),
        NewEntry::file("A b.PDF", b"%PDF\r\n\xff\0"),
        NewEntry::file("a b.md", b"# \xc3\xb1\n"),
    ];
    for entry in entries {
        admin.approve(knowledge::add(&admin.cx().await, pricing, entry.unwrap()).await.unwrap()).await.unwrap();
    }

    let export = api.export().await;
    assert!(export["files"]["agents/quotes.yaml"].as_str().unwrap().contains("exceeds_parent: true"));
    assert!(export["files"]["agents/orphan.yaml"].as_str().unwrap().contains("- from: Desk"));
    assert_eq!(export["binary_files"].as_object().unwrap().len(), 1);
    assert_round_trip(&Api::of_admin(site.service(), &site.world.outsider).await, &export).await;

    let reaches = async |who: &Caller| {
        let policy = who.cx().await.policy().await.unwrap();
        let reach = |agent: &plure_domain::agent::Agent| {
            (agent.name().to_owned(), policy.reach(agent.id).unwrap().ceiling.clone())
        };
        policy.agents().map(reach).collect::<std::collections::BTreeMap<_, _>>()
    };
    assert_eq!(reaches(&site.world.outsider).await, reaches(admin).await);
}

#[tokio::test]
async fn a_subtree_takes_the_roles_that_it_lists() {
    let site = Site::new().await;
    site.world.admin.add_role("Unrelated", &[]).await;
    site.publish(site.id_of("Pricing").await, |it| it.limits.roles = Layer::only([site.clerk])).await;
    let export = site.api().await.get(&format!("/v1/ai/export?agent_id={}", site.quotes)).await.ok();
    let paths: Vec<_> = export["files"].as_object().unwrap().keys().collect();
    assert_eq!(paths, ["agents/pricing.yaml", "agents/quotes.yaml", "roles/clerk.yaml"]);
    let expected = "name: Pricing\nparent: Quotes\naccess:\n  roles:\n    mode: only\n    items:\n    - Clerk\n\
        instructions: Round to cents.\n";
    assert_eq!(export["files"]["agents/pricing.yaml"], expected);
}

#[tokio::test]
async fn a_servers_area_travels_by_name_and_its_secret_stays_behind() {
    let site = Site::new().await;
    let connect = async |who: &Caller| {
        let auth = plure_domain::connection::upstream::Auth::Bearer;
        let settings = McpSettings { url: "https://wiki.example/mcp".into(), auth, ..Default::default() };
        let definition =
            ConnectionDefinition { name: "Wiki".into(), writes: Default::default(), target: Target::Mcp(settings) };
        connections::create(&who.cx().await, definition, &"hush-hush".into()).await.unwrap()
    };
    let mut role = RoleDefinition::starting("Wiki reader", Endpoint::Mcp);
    role.levels.insert(format!("mcp_{}", connect(&site.world.admin).await.0.simple()), Level::Read);
    roles::create(&site.world.admin.cx().await, role).await.unwrap();
    let export = site.api().await.export().await;
    assert!(export["files"]["roles/wiki-reader.yaml"].as_str().unwrap().contains("mcp/Wiki: read"));
    assert!(!export.to_string().contains("hush"));

    let api = Api::of_admin(site.service(), &site.world.outsider).await;
    let missing = api.dry_run(IMPORT, &export).await.ok()["plan"]["missing"][0].take();
    assert_eq!((&missing["kind"], &missing["name"]), (&json!("area"), &json!("mcp/Wiki")));
    connect(&site.world.outsider).await;
    assert_round_trip(&api, &export).await;
}

#[test]
fn an_added_tables_area_has_the_same_name_in_every_tenant() {
    let [here, there] = ["Warranty", "Garantía"].map(|label| {
        let table = AddedTable::new("cts_warranty", label);
        (transfer::area_name(&Area::own(table.area.clone(), AreaKind::Tables, label)), table.area)
    });
    assert_ne!(here.1, there.1);
    assert_eq!([here.0, there.0], ["crm/cts_warranty"; 2]);
}

#[tokio::test]
async fn an_export_that_could_not_be_imported_is_refused() {
    let site = Site::new().await;
    let (api, admin) = (site.api().await, &site.world.admin);
    // Noise, which does not compress.
    let (mut scan, mut state) = (b"%PDF".to_vec(), 1_u64);
    while scan.len() <= plure_domain::import::SIZE_LIMIT {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        scan.extend_from_slice(&state.to_le_bytes());
    }
    let entry = NewEntry::file("Scan.pdf", &scan).unwrap();
    admin.approve(knowledge::add(&admin.cx().await, site.desk, entry).await.unwrap()).await.unwrap();
    for path in ["/v1/ai/export", "/v1/ai/export?format=zip"] {
        assert!(api.get(path).await.problem().contains("The largest are knowledge/scan.pdf (20.0 MB)"), "{path}");
    }
    api.get(&format!("/v1/ai/export?agent_id={}", site.quotes)).await.ok();
}
