use futures_util::future::join_all;
use plure_domain::{
    area::{Endpoint, Level},
    memory::{Entry, MemoryArea, Scope},
    people::Standing,
};
use plure_service::{
    Error, Result,
    memory::{self, Bulk, Filter, Remember},
};

use crate::{
    client::{Client, assert_refused},
    memory::{entry, fill, keys, personal},
    support::{Caller, World},
};

async fn with_client() -> (World, Caller, Client) {
    let world = World::new().await;
    let role = world.admin.add_role("Clerk", &[]).await;
    let user = world.admin.add_person("clerk", Standing::Member, &[role]).await;
    let client = world.client(&user, Endpoint::Bc, None).await;
    (world, user, client)
}

async fn add(world: &World, entries: Vec<Entry>) -> Vec<plure_domain::MemoryId> {
    memory::add_all(&world.admin.cx().await, entries.into_iter().map(Into::into).collect()).await.unwrap()
}

async fn recall(client: &Client, query: &str) -> Vec<String> {
    let digest = memory::recall(&client.call().await, query.to_owned()).await.unwrap();
    digest.entries.iter().map(|each| each.entry.key.clone()).collect()
}

async fn remember(client: &Client, key: &str, scope: Option<Scope>) -> Result<(Entry, bool)> {
    let note = Remember { key: key.into(), content: format!("A note on {key}."), scope, ..Default::default() };
    memory::remember(&client.call().await, note).await
}

#[tokio::test]
async fn recall_ranks_across_accents_case_and_endings() {
    let (world, _, client) = with_client().await;
    let saying = |key, content: &str| Entry { content: content.into(), ..entry(key) };
    let entries = vec![
        saying("Albarán", "El documento que acompaña al envío."),
        saying("Cierre", "Antes de cerrar el mes se revisan los albaranes y la facturación."),
        saying("Rush orders", "They are shipped on the day of the order."),
        Entry { tags: vec!["almacén".into()], ..saying("Blue", "The order in which bins are counted.") },
    ];
    add(&world, entries).await;
    for (query, expected) in [
        ("ALBARANES", &["Albarán", "Cierre"][..]),
        ("facturas", &["Cierre"]),
        ("how is a rush order shipping?", &["Rush orders", "Blue"]),
        ("almacenes", &["Blue"]),
        ("the payroll", &[]),
    ] {
        assert_eq!(recall(&client, query).await, expected, "{query}");
    }
}

#[tokio::test]
async fn recall_sees_enabled_entries_of_its_area_that_are_shared_or_the_callers() {
    let (world, user, client) = with_client().await;
    let entries = vec![
        entry("shared"),
        personal("own", &user),
        Entry { area: MemoryArea::Bc, ..entry("bc") },
        Entry { area: MemoryArea::Crm, ..entry("crm") },
        Entry { disabled: true, ..entry("disabled") },
        personal("another's", &world.member),
    ];
    add(&world, entries).await;
    memory::add(&world.outsider.cx().await, entry("foreign")).await.unwrap();
    let mut found = recall(&client, "").await;
    found.sort();
    assert_eq!(found, ["bc", "own", "shared"]);
    assert_eq!(recall(&client, "crm disabled another foreign").await, [""; 0]);
}

#[tokio::test]
async fn a_digest_is_short_and_says_how_many_more_match() {
    let (world, _, client) = with_client().await;
    fill(&world.admin, 20, None).await;
    add(&world, (0..3).map(|n| Entry { content: "ñ".repeat(2_000), ..entry(&format!("long {n}")) }).collect()).await;
    for (query, sizes) in [("filler", (8, 12)), ("long", (1, 2))] {
        let digest = memory::recall(&client.call().await, query.into()).await.unwrap();
        assert_eq!((digest.entries.len(), digest.left_out), sizes);
    }
}

#[tokio::test]
async fn a_change_shows_in_the_next_recall_on_another_replica() {
    let (world, _, mut client) = with_client().await;
    client.service = world.installation.replica().await;
    assert_eq!(recall(&client, "vat").await, [""; 0]);
    let (ids, cx) = (add(&world, vec![entry("VAT")]).await, world.admin.cx().await);
    assert_eq!(recall(&client, "vat").await, ["VAT"]);
    memory::update(&cx, ids[0], 1, entry("IVA")).await.unwrap();
    assert_eq!((recall(&client, "vat").await.len(), recall(&client, "iva").await.len()), (0, 1));
    memory::apply(&cx, Bulk::Disable, &ids).await.unwrap();
    assert_eq!(recall(&client, "iva").await, [""; 0]);
}

#[tokio::test]
async fn remembering_upserts_within_scope_and_area_and_is_personal_unless_asked() {
    let (world, user, client) = with_client().await;
    let (first, replaced) = remember(&client, "Units", None).await.unwrap();
    assert_eq!((first.owner, first.area, replaced), (Some(user.id()), MemoryArea::Bc, false));
    assert!(remember(&client, "UNITS", None).await.unwrap().1);
    assert!(!remember(&client, "units", Some(Scope::Tenant)).await.unwrap().1);

    let call = client.call().await;
    assert_refused(memory::forget(&call, "units", None, None).await, "bc/tenant, bc/user");
    memory::forget(&call, "units", None, Some(Scope::User)).await.unwrap();
    assert_eq!(keys(&world.admin, Filter::default()).await, ["units"]);
    assert_eq!(keys(&world.admin, Filter { deleted: true, ..Default::default() }).await, ["UNITS"]);
    let elsewhere =
        Remember { key: "k".into(), content: "c".into(), area: Some(MemoryArea::Crm), ..Default::default() };
    assert_refused(memory::remember(&call, elsewhere).await, "may not write to the memory of Dynamics 365 CRM");
}

#[tokio::test]
async fn a_model_leaves_administrators_disabled_and_others_entries_alone() {
    let (world, _, client) = with_client().await;
    let in_bc = |entry| Entry { area: MemoryArea::Bc, ..entry };
    add(&world, vec![in_bc(entry("policy")), in_bc(personal("theirs", &world.member))]).await;
    remember(&client, "off", Some(Scope::Tenant)).await.unwrap();
    let off = memory::digest(&client.call().await, "off").await.unwrap().entries[0].id;
    memory::apply(&world.admin.cx().await, Bulk::Disable, &[off]).await.unwrap();

    for key in ["policy", "off"] {
        assert_refused(remember(&client, key, Some(Scope::Tenant)).await, "Ask an administrator");
        assert_refused(memory::forget(&client.call().await, key, None, None).await, "Ask an administrator");
    }
    assert_refused(memory::forget(&client.call().await, "theirs", None, None).await, "ask an administrator");
    assert_eq!(keys(&world.admin, Filter::default()).await, ["off", "policy", "theirs"]);
}

#[tokio::test]
async fn read_on_memory_stops_writes_and_none_stops_recall() {
    let world = World::new().await;
    for (name, level) in [("reader", Level::Read), ("nobody", Level::None)] {
        let role = world.admin.add_role(name, &[("memory", level)]).await;
        let person = world.admin.add_person(name, Standing::Member, &[role]).await;
        let client = world.client(&person, Endpoint::Bc, None).await;
        assert_refused(remember(&client, "k", None).await, "Write on Memory");
        assert_refused(memory::forget(&client.call().await, "k", None, None).await, "Write on Memory");
        assert_eq!(memory::digest(&client.call().await, "").await.is_ok(), level == Level::Read);
    }
}

#[tokio::test]
async fn racing_additions_stop_at_each_cap_and_updates_still_work() {
    let (world, user, client) = with_client().await;
    let mut other = world.client(&user, Endpoint::Bc, None).await;
    other.service = world.installation.replica().await;
    let race = async |scope| {
        let keys: Vec<_> = (0..8).map(|n| format!("racer {n}")).collect();
        let racers = keys.iter().zip([&client, &other].into_iter().cycle());
        let results = join_all(racers.map(|(key, client)| remember(client, key, Some(scope)))).await;
        assert!(results.iter().all(|result| matches!(result, Ok(_) | Err(Error::TooMany(_)))));
        results.into_iter().filter_map(Result::ok).map(|(entry, _)| entry.key).collect::<Vec<_>>()
    };
    fill(&world.admin, 98, Some(user.id())).await;
    assert_eq!(race(Scope::User).await.len(), 2);
    fill(&world.admin, 397, None).await;
    let won = race(Scope::Tenant).await;
    assert_eq!((won.len(), memory::usage(&world.admin.cx().await).await.unwrap().used), (3, 500));
    assert!(remember(&client, &won[0].to_uppercase(), Some(Scope::Tenant)).await.unwrap().1);
}
