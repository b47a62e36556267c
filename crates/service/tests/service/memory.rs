use futures_util::future::join_all;
use plure_domain::{
    MemoryId, UserId,
    memory::{Entry, Kind, MemoryArea, Scope, Source},
    text::Search,
};
use plure_service::{
    DAY, Error, Paging,
    memory::{self, Bulk, Filter, Record, Usage},
};
use sea_orm::ConnectionTrait;

use crate::support::{Caller, World, problems};

pub fn entry(key: &str) -> Entry {
    Entry { key: key.to_owned(), content: format!("About {key}."), ..Default::default() }
}

pub fn personal(key: &str, owner: &Caller) -> Entry {
    Entry { owner: Some(owner.id()), ..entry(key) }
}

pub async fn fill(admin: &Caller, count: usize, owner: Option<UserId>) -> Vec<MemoryId> {
    let records = (0..count).map(|n| Entry { owner, ..entry(&format!("filler {n}")) }.into()).collect();
    memory::add_all(&admin.cx().await, records).await.unwrap()
}

pub async fn keys(caller: &Caller, filter: Filter) -> Vec<String> {
    let page = memory::list(&caller.cx().await, &filter, Paging::first(500)).await.unwrap();
    assert_eq!(page.total, page.items.len());
    page.items.into_iter().map(|stored| stored.record.entry.key).collect()
}

fn deleted() -> Filter {
    Filter { deleted: true, ..Default::default() }
}

#[tokio::test]
async fn search_and_filters_narrow_the_list() {
    let world = World::new().await;
    let records = vec![
        Entry { kind: Kind::Glossary, area: MemoryArea::Bc, tags: vec!["logística".into()], ..entry("Albarán") }.into(),
        Entry { content: "Up to 5% off.".into(), disabled: true, ..entry("discount") }.into(),
        Record { source: Source::Model, ..personal("Reports", &world.member).into() },
    ];
    memory::add_all(&world.admin.cx().await, records).await.unwrap();
    let search = |query: &str| Filter { search: Search::new(query), ..Default::default() };
    for (filter, expected) in [
        (Filter::default(), &["Albarán", "discount", "Reports"][..]),
        (search("LOGISTICA albaran"), &["Albarán"]),
        (search("%"), &["discount"]),
        (search("_"), &[]),
        (search("a\0"), &[]),
        (search(&"zz ".repeat(5_000)), &[]),
        (Filter { kind: Some(Kind::Glossary), ..Default::default() }, &["Albarán"]),
        (Filter { area: Some(MemoryArea::All), disabled: Some(false), ..Default::default() }, &["Reports"]),
        (Filter { scope: Some(Scope::Tenant), ..Default::default() }, &["Albarán", "discount"]),
        (Filter { source: Some(Source::Model), ..Default::default() }, &["Reports"]),
    ] {
        assert_eq!(keys(&world.admin, filter).await, expected);
    }
}

#[tokio::test]
async fn bad_entries_are_refused_by_field() {
    let world = World::new().await;
    let cx = world.admin.cx().await;
    memory::add(&cx, Entry { key: "é".repeat(120), content: "a\r\n".repeat(1_000), ..entry("") }).await.unwrap();
    for (bad, refusal) in [
        (entry(&"k".repeat(121)), "key: This has 121 characters; the limit is 120."),
        (entry(&" É".replace('É', &"É".repeat(120))), "key: There is already an entry"),
        (Entry { content: "c".repeat(2_001), ..entry("k") }, "content: This has 2001 characters"),
        (Entry { content: " \n".into(), ..entry("k") }, "content: Fill this in."),
        (Entry { content: "a\0".into(), ..entry("k") }, "content: This contains a NUL"),
        (Entry { content: "Password: hunter22".into(), ..entry("k") }, "content: This looks like a password"),
        (Entry { tags: (0..11).map(|n| n.to_string()).collect(), ..entry("k") }, "tags: An entry can have up to 10"),
        (personal("k", &world.outsider), "owner: Choose someone who belongs to this tenant."),
    ] {
        let problems = problems(memory::add(&cx, bad).await).to_string();
        assert!(problems.starts_with(refusal), "{problems}");
    }
    assert_eq!(memory::usage(&cx).await.unwrap().used, 1);
}

#[tokio::test]
async fn racing_additions_stop_at_the_limit_and_updates_go_on() {
    let world = World::new().await;
    let (cx, ids) = (world.admin.cx().await, fill(&world.admin, 497, None).await);
    let results = join_all((0..8).map(|n| memory::add(&cx, entry(&format!("late {n}"))))).await;
    let refusals: Vec<_> = results.into_iter().filter(Result::is_err).map(|late| problems(late).to_string()).collect();
    assert_eq!(refusals, ["key: Memory is full: it holds 500 entries. Delete one first."; 5]);
    assert_eq!(memory::usage(&cx).await.unwrap(), Usage { used: 500, limit: 500 });
    memory::update(&cx, ids[0], 1, entry("renamed")).await.unwrap();

    memory::apply(&cx, Bulk::Delete, &ids[1..2]).await.unwrap();
    memory::add(&cx, entry("in its place")).await.unwrap();
    assert!(problems(memory::apply(&cx, Bulk::Restore, &ids[1..2]).await).to_string().contains("Memory is full"));
    memory::add(&world.outsider.cx().await, entry("another tenant has room")).await.unwrap();
}

#[tokio::test]
async fn one_person_gets_a_hundred_personal_entries_however_they_arrive() {
    let world = World::new().await;
    let cx = world.admin.cx().await;
    fill(&world.admin, 98, Some(world.member.id())).await;
    let results = join_all((0..6).map(|n| memory::add(&cx, personal(&format!("late {n}"), &world.member)))).await;
    assert_eq!(results.iter().filter(|result| result.is_ok()).count(), 2);
    let other = memory::add(&cx, personal("theirs", &world.reviewer)).await.unwrap();
    let handed_over = memory::update(&cx, other, 1, personal("theirs", &world.member)).await;
    assert_eq!(problems(handed_over).to_string(), "owner: One person can have 100 personal entries. Delete one first.");
    assert_eq!(memory::usage(&world.member.cx().await).await.unwrap(), Usage { used: 100, limit: 100 });
}

#[tokio::test]
async fn a_stale_tab_is_refused_and_a_double_click_is_not() {
    let world = World::new().await;
    let cx = world.admin.cx().await;
    let id = memory::add(&cx, entry("first")).await.unwrap();
    for _ in 0..2 {
        memory::update(&cx, id, 1, entry("second")).await.unwrap();
    }
    assert_eq!(problems(memory::update(&cx, id, 1, entry("third")).await).0[0].field, "seen");
    assert_eq!(memory::get(&cx, id).await.unwrap().revision, 2);
    memory::apply(&cx, Bulk::Delete, &[id]).await.unwrap();
    assert_eq!(problems(memory::update(&cx, id, 3, entry("third")).await).0[0].field, "seen");
}

#[tokio::test]
async fn members_and_reviewers_see_and_delete_only_their_own() {
    let world = World::new().await;
    let admin = world.admin.cx().await;
    let shared = memory::add(&admin, entry("shared")).await.unwrap();
    let admins = memory::add(&admin, personal("not theirs", &world.admin)).await.unwrap();
    for caller in [&world.member, &world.reviewer] {
        let (cx, own) = (caller.cx().await, memory::add(&admin, personal("own", caller)).await.unwrap());
        assert_eq!(keys(caller, Filter::default()).await, ["own"]);
        for hidden in [shared, admins] {
            assert!(matches!(memory::get(&cx, hidden).await, Err(Error::NotFound)));
            assert!(matches!(memory::apply(&cx, Bulk::Delete, &[own, hidden]).await, Err(Error::NotFound)));
        }
        for bulk in [Bulk::Share, Bulk::Enable, Bulk::Disable, Bulk::Restore] {
            assert!(matches!(memory::apply(&cx, bulk, &[own]).await, Err(Error::Forbidden(_))));
        }
        assert!(matches!(memory::add(&cx, personal("new", caller)).await, Err(Error::Forbidden(_))));
        assert!(matches!(memory::update(&cx, own, 1, entry("own")).await, Err(Error::Forbidden(_))));
        assert!(matches!(memory::export(&cx, memory::Format::Csv).await, Err(Error::Forbidden(_))));
        assert_eq!(memory::apply(&cx, Bulk::Delete, &[own]).await.unwrap(), 1);
        assert_eq!(keys(caller, deleted()).await, [""; 0]);
    }
    assert_eq!(keys(&world.admin, Filter::default()).await, ["not theirs", "shared"]);
}

#[tokio::test]
async fn another_tenant_finds_nothing() {
    let world = World::new().await;
    let ids = fill(&world.admin, 2, None).await;
    memory::apply(&world.admin.cx().await, Bulk::Delete, &ids[1..]).await.unwrap();
    let cx = world.outsider.cx().await;
    for filter in [Filter::default(), deleted(), Filter { search: Search::new("filler"), ..Default::default() }] {
        assert_eq!(keys(&world.outsider, filter).await, [""; 0]);
    }
    assert_eq!(memory::usage(&cx).await.unwrap().used, 0);
    assert_eq!(memory::export(&cx, memory::Format::Json).await.unwrap(), b"{\n  \"entries\": []\n}");
    assert!(matches!(memory::get(&cx, ids[0]).await, Err(Error::NotFound)));
    assert!(matches!(memory::earlier(&cx, ids[0], Paging::first(9)).await, Err(Error::NotFound)));
    assert!(matches!(memory::update(&cx, ids[0], 1, entry("k")).await, Err(Error::NotFound)));
    assert!(matches!(memory::restore_earlier(&cx, ids[0], 1, 1).await, Err(Error::NotFound)));
    assert!(matches!(memory::apply(&cx, Bulk::Restore, &ids[1..]).await, Err(Error::NotFound)));
}

#[tokio::test]
async fn a_bulk_action_is_all_or_nothing() {
    let world = World::new().await;
    let cx = world.admin.cx().await;
    let entries = [personal("a", &world.member), personal("b", &world.member), personal("B", &world.reviewer)];
    let ids = memory::add_all(&cx, entries.map(Record::from).to_vec()).await.unwrap();
    let shared = || Filter { scope: Some(Scope::Tenant), ..Default::default() };
    assert!(problems(memory::apply(&cx, Bulk::Share, &ids).await).to_string().contains("There is already an entry"));
    assert_eq!(keys(&world.admin, shared()).await, [""; 0]);
    assert_eq!(memory::apply(&cx, Bulk::Share, &ids[..2]).await.unwrap(), 2);
    assert_eq!(keys(&world.admin, shared()).await, ["a", "b"]);
    assert_eq!(memory::apply(&cx, Bulk::Disable, &ids[..1]).await.unwrap(), 1);
    assert_eq!(memory::apply(&cx, Bulk::Disable, &ids).await.unwrap(), 2);
    assert_eq!(memory::apply(&cx, Bulk::Disable, &ids).await.unwrap(), 0);
}

#[tokio::test]
async fn an_earlier_content_comes_back_without_undoing_a_disable() {
    let world = World::new().await;
    let cx = world.admin.cx().await;
    let id = memory::add_all(&cx, vec![Record { source: Source::Model, ..entry("terms").into() }]).await.unwrap()[0];
    memory::update(&cx, id, 1, Entry { content: "Net 60.".into(), ..entry("terms") }).await.unwrap();
    assert_eq!(memory::get(&cx, id).await.unwrap().record.source, Source::Administrator);
    memory::apply(&cx, Bulk::Disable, &[id]).await.unwrap();
    assert_eq!(problems(memory::restore_earlier(&cx, id, 2, 1).await).0[0].field, "seen");
    memory::restore_earlier(&cx, id, 3, 1).await.unwrap();
    assert_eq!(memory::get(&cx, id).await.unwrap().record.entry, Entry { disabled: true, ..entry("terms") });
    let earlier = memory::earlier(&cx, id, Paging::first(9)).await.unwrap().items;
    assert_eq!(earlier.iter().map(|each| &each.entry.content).collect::<Vec<_>>(), ["Net 60.", "About terms."]);
}

#[tokio::test]
async fn recovery_ends_after_thirty_days() {
    let world = World::new().await;
    let (cx, ids) = (world.admin.cx().await, fill(&world.admin, 3, None).await);
    memory::update(&cx, ids[0], 1, entry("changed")).await.unwrap();
    memory::apply(&cx, Bulk::Delete, &ids[1..]).await.unwrap();
    world.installation.clock.shift(29 * DAY);
    memory::purge_expired(&world.installation.service).await.unwrap();
    assert_eq!(memory::apply(&cx, Bulk::Restore, &ids[1..2]).await.unwrap(), 1);
    assert_eq!(keys(&world.admin, deleted()).await, ["filler 2"]);
    assert_eq!(memory::earlier(&cx, ids[0], Paging::first(9)).await.unwrap().total, 1);

    world.installation.clock.shift(DAY);
    assert!(matches!(memory::apply(&cx, Bulk::Restore, &ids[2..]).await, Err(Error::NotFound)));
    assert!(matches!(memory::restore_earlier(&cx, ids[0], 2, 1).await, Err(Error::NotFound)));
    memory::purge_expired(&world.installation.service).await.unwrap();
    let raw = world.installation.raw().await;
    assert_eq!(raw.execute_unprepared("DELETE FROM memory_history").await.unwrap().rows_affected(), 0);
    assert_eq!(raw.execute_unprepared("DELETE FROM memory_entries").await.unwrap().rows_affected(), 2);
}

#[tokio::test]
async fn several_entries_are_looked_up_only_as_far_as_the_caller_may_read_them() {
    let world = World::new().await;
    let records = vec![entry("shared").into(), personal("own", &world.member).into()];
    let ids = memory::add_all(&world.admin.cx().await, records).await.unwrap();
    for (caller, readable) in [(&world.admin, &ids[..]), (&world.member, &ids[1..]), (&world.outsider, &[][..])] {
        let cx = caller.cx().await;
        assert_eq!(memory::still_there(&cx, ids.clone()).await.unwrap(), readable.iter().copied().collect());
        assert_eq!(memory::get_all(&cx, ids.clone()).await.is_ok(), readable == ids);
    }
}
