use futures_util::TryStreamExt;
use plure_domain::{
    Keyed,
    audit::{Action, Outcome},
    memory::Entry,
};
use plure_service::{
    DAY, Error, HOUR,
    audit::{self, Cursor, Fault, Filter, Format, Intact, Log, Row},
    memory, sample,
};
use sea_orm::ConnectionTrait;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::{
    memory::{entry, fill},
    support::{Caller, World, problems},
};

const CONTOSO: &str = "tenant_id = (SELECT id FROM tenants WHERE slug = 'contoso')";

async fn log(caller: &Caller) -> Log {
    Log::of_tenant(&caller.cx().await).unwrap()
}

/// Every row that passes `filter`, latest first, read page by page.
async fn all(log: &Log, filter: &Filter, size: usize) -> Vec<Row> {
    let (mut rows, mut cursor) = (Vec::new(), Some(Cursor::Latest));
    while let Some(at) = cursor {
        let page = log.page(filter, at, size).await.unwrap();
        rows.extend(page.rows);
        cursor = page.older;
    }
    rows
}

fn numbers<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Vec<i64> {
    rows.into_iter().map(|row| row.seq).collect()
}

async fn exported(caller: &Caller, filter: Filter, format: Format) -> String {
    String::from_utf8(log(caller).await.export(filter, format).await.unwrap().try_concat().await.unwrap()).unwrap()
}

async fn verdict(world: &World) -> Result<Intact, Fault> {
    audit::verify(&world.installation.service, Some("contoso")).await.unwrap().remove(0).result
}

async fn tamper(world: &World, statement: &str) {
    let statement = format!("{statement} AND {CONTOSO}");
    assert!(world.installation.raw().await.execute_unprepared(&statement).await.unwrap().rows_affected() > 0);
}

async fn add_history(world: &World, days: i64, rows: usize) {
    world.installation.clock.shift(days * DAY);
    sample::add_audit_history(&world.admin.cx().await, rows).await.unwrap();
}

#[tokio::test]
async fn a_change_is_recorded_with_before_and_after() {
    let world = World::new().await;
    let cx = world.admin.cx().await;
    let id = memory::add(&cx, entry("terms")).await.unwrap();
    memory::update(&cx, id, 1, Entry { content: "Net 60.".into(), ..entry("terms") }).await.unwrap();
    problems(memory::add(&cx, entry("terms")).await);
    let row = all(&log(&world.admin).await, &Filter::default(), 50).await.remove(0);
    assert_eq!((row.action, row.actor, row.object), (Some(Action::MemoryChanged), Some(world.admin.id()), Some(id.0)));
    let details = row.details();
    assert_eq!([&details["before"]["content"], &details["after"]["content"]], ["About terms.", "Net 60."]);
}

#[tokio::test]
async fn only_administrators_read_the_log_and_only_their_own() {
    let world = World::new().await;
    add_history(&world, 1, 200).await;
    for caller in [&world.reviewer, &world.member] {
        let cx = caller.cx().await;
        assert!(matches!(Log::of_tenant(&cx), Err(Error::Forbidden(_))));
        assert!(matches!(audit::set_retention_days(&cx, "30", 400).await, Err(Error::Forbidden(_))));
    }
    assert_eq!(audit::retention_days(&world.reviewer.cx().await).await.unwrap(), 400);
    assert!(matches!(audit::retention_days(&world.member.cx().await).await, Err(Error::Forbidden(_))));
    let other = log(&world.outsider).await;
    assert_eq!(numbers(&all(&other, &Filter::default(), 50).await), [1]);
    assert!(all(&other, &Filter { person: Some(world.admin.id()), ..Default::default() }, 50).await.is_empty());
    assert!(other.clients().await.unwrap().is_empty() && log(&world.admin).await.clients().await.unwrap().len() == 4);
    assert!(matches!(other.row(2).await, Err(Error::NotFound)));
    assert_eq!(exported(&world.outsider, Filter::default(), Format::JsonLines).await.lines().count(), 1);
}

/// Long enough to span three blocks of the index, which is more than a search reads at first.
#[tokio::test]
async fn every_combination_of_filters_finds_what_a_scan_finds() {
    let world = World::new().await;
    add_history(&world, 100, 66_000).await;
    let log = log(&world.admin).await;
    let rows = all(&log, &Filter::default(), 5_000).await;
    assert_eq!(numbers(&rows), (1..=66_003).rev().collect::<Vec<_>>());
    let is_call = |row: &&Row| row.action == Some(Action::ToolCalled);
    let like = rows[9_000..].iter().filter(is_call).find(|row| row.outcome == Some(Outcome::Refused)).unwrap();
    for chosen in 1..128 {
        let has = |bit: u32| chosen >> bit & 1 == 1;
        let filter = Filter {
            from: has(0).then_some(like.at - 40 * DAY),
            until: has(0).then_some(like.at + HOUR),
            person: like.actor.filter(|_| has(1)),
            agent: like.agent.filter(|_| has(2)),
            client: like.client.clone().filter(|_| has(3)),
            actions: [like.action.unwrap(), Action::DraftWithdrawn].into_iter().filter(|_| has(4)).collect(),
            outcome: like.outcome.filter(|_| has(5)),
            tool: has(6).then(|| like.object_name.clone()),
        };
        let passes = |row: &&Row| {
            filter.from.zip(filter.until).is_none_or(|(from, until)| (from..until).contains(&row.at))
                && (!has(1) || row.actor == like.actor)
                && (!has(2) || row.agent == like.agent)
                && (!has(3) || row.client == like.client)
                && (!has(4) || filter.actions.contains(&row.action.unwrap()))
                && (!has(5) || row.outcome == like.outcome)
                && (!has(6) || row.object_name == like.object_name)
        };
        let expected = numbers(rows.iter().filter(passes));
        for edge in [i64::MAX, 65_540, 32_770, 900] {
            let older: Vec<_> = expected.iter().copied().filter(|seq| *seq < edge).take(40).collect();
            assert_eq!(numbers(&log.page(&filter, Cursor::Before(edge), 40).await.unwrap().rows), older, "{filter:?}");
            let newer = &expected[..expected.partition_point(|seq| *seq > edge - 10)];
            let page = log.page(&filter, Cursor::After(edge - 10), 40).await.unwrap();
            assert_eq!(numbers(&page.rows), newer[newer.len().saturating_sub(40)..], "{filter:?}");
        }
    }
    let starts = [like.at - 50 * DAY, like.at - DAY, like.at];
    let activity = log.activity(like.agent.unwrap(), &starts).await.unwrap();
    let scan = |test: &dyn Fn(&Row) -> bool| {
        let calls = rows.iter().filter(is_call).filter(|row| row.agent == like.agent && row.at >= starts[0]);
        let (refused, others): (Vec<_>, Vec<_>) =
            calls.filter(|row| test(row)).partition(|row| row.outcome == Some(Outcome::Refused));
        audit::Tally { calls: (refused.len() + others.len()) as u32, refused: refused.len() as u32, failed: 0 }
    };
    assert_eq!((activity.total, activity.by_tool.len()), (scan(&|_| true), 5));
    assert_eq!(activity.by_period[1], scan(&|row| (starts[1]..starts[2]).contains(&row.at)));
    assert!(activity.by_tool.iter().all(|(tool, tally)| *tally == scan(&|row| row.object_name == *tool)));

    let at_the_far_end = Filter { actions: vec![Action::TenantCreated], ..Default::default() };
    assert_eq!(numbers(&all(&log, &at_the_far_end, 9).await), [1]);
    assert!(all(&log, &Filter { client: Some("a\0".into()), ..Default::default() }, 9).await.is_empty());
    assert_eq!(verdict(&world).await.unwrap().rows, 66_003);

    audit::set_retention_days(&world.admin.cx().await, "30", 400).await.unwrap();
    let removed = audit::prune(&world.installation.service).await.unwrap();
    let failed = |row: &&Row| row.outcome == Some(Outcome::Failed) && row.seq > removed - 1;
    let filter = Filter { outcome: Some(Outcome::Failed), ..Default::default() };
    assert_eq!(numbers(&all(&log, &filter, 50).await), numbers(rows.iter().filter(failed)));
    assert!(removed > 40_000 && verdict(&world).await.is_ok());
}

#[tokio::test]
async fn a_clock_that_steps_back_does_not_hide_a_row_from_the_time_filter() {
    let world = World::new().await;
    let (from, log) = (world.installation.service.now() - HOUR, log(&world.admin).await);
    world.installation.clock.shift(-DAY);
    fill(&world.admin, 1, None).await;
    let rows = all(&log, &Filter { from: Some(from), ..Default::default() }, 9).await;
    assert_eq!((rows.len(), rows[0].at), (4, rows[1].at));
}

#[tokio::test]
async fn filters_find_each_row_before_and_after_it_reaches_the_index() {
    let world = World::new().await;
    let (log, filter) = (log(&world.admin).await, Filter { actions: vec![Action::MemoryAdded], ..Default::default() });
    for last in 4..=260 {
        memory::add(&world.admin.cx().await, entry(&format!("key {last}"))).await.unwrap();
        if [4, 126, 127, 128, 129, 255, 256, 260].contains(&last) {
            assert_eq!(numbers(&all(&log, &filter, 100).await), Vec::from_iter((4..=last).rev()));
            assert_eq!(verdict(&world).await.unwrap().rows, last);
        }
    }
    tamper(&world, "DELETE FROM audit_index WHERE value = 'memory.added'").await;
    assert_eq!(verdict(&world).await, Err(Fault::Hidden(4)));
}

#[tokio::test]
async fn verify_names_the_first_altered_or_missing_row() {
    for (statements, fault) in [
        (&["UPDATE audit_log SET actor_name = 'x' WHERE seq IN (4, 7)"][..], Fault::Altered(4)),
        (&["UPDATE audit_log SET details = '{}' WHERE seq = 13"], Fault::Altered(13)),
        (&["UPDATE audit_log SET hash = '' WHERE seq = 5"], Fault::Altered(5)),
        (&["DELETE FROM audit_log WHERE seq = 1"], Fault::Missing(1)),
        (&["DELETE FROM audit_log WHERE seq IN (6, 9)"], Fault::Missing(6)),
        (&["DELETE FROM audit_log WHERE seq > 10"], Fault::Missing(11)),
        (&["UPDATE audit_heads SET seq = 12 WHERE TRUE"], Fault::Stray(13)),
        (&["DELETE FROM audit_heads WHERE TRUE"], Fault::NoHead),
        (
            &[
                "UPDATE audit_heads SET pruned_seq = 3, pruned_hash = \
                    (SELECT hash FROM audit_log l WHERE l.seq = 3 AND l.tenant_id = audit_heads.tenant_id) WHERE TRUE",
                "DELETE FROM audit_log WHERE seq <= 3",
            ],
            Fault::Missing(1),
        ),
    ] {
        let world = World::new().await;
        fill(&world.admin, 10, None).await;
        assert_eq!(verdict(&world).await.unwrap().rows, 13);
        for statement in statements {
            tamper(&world, statement).await;
        }
        let verdicts = audit::verify(&world.installation.service, None).await.unwrap();
        let faults: Vec<_> = verdicts.iter().map(|each| (each.chain.as_str(), each.result.clone().err())).collect();
        assert_eq!(faults, [("contoso", Some(fault)), ("fabrikam", None), (audit::PLATFORM_CHAIN, None)]);
    }
}

#[tokio::test]
async fn retention_removes_old_rows_and_the_rest_still_verify() {
    let world = World::new().await;
    let (cx, service) = (world.admin.cx().await, &world.installation.service);
    assert_eq!(audit::retention_days(&cx).await.unwrap(), 400);
    for typed in ["29", "3651", "1.000", "", "a year"] {
        assert_eq!(problems(audit::set_retention_days(&cx, typed, 400).await).0[0].field, "days");
    }
    audit::set_retention_days(&cx, " 30 ", 400).await.unwrap();
    assert_eq!(problems(audit::set_retention_days(&cx, "90", 400).await).0[0].field, "seen");
    world.installation.clock.shift(29 * DAY);
    fill(&world.admin, 2, None).await;
    assert_eq!(audit::prune(service).await.unwrap(), 0);

    world.installation.clock.shift(2 * DAY);
    assert_eq!([audit::prune(service).await.unwrap(), audit::prune(service).await.unwrap()], [4, 0]);
    let rows = all(&log(&world.admin).await, &Filter::default(), 9).await;
    assert_eq!((numbers(&rows), rows[0].action), (vec![7, 6, 5], Some(Action::AuditPruned)));
    assert_eq!(verdict(&world).await.unwrap().rows, 3);
    assert_eq!(numbers(&all(&log(&world.outsider).await, &Filter::default(), 9).await), [1]);

    world.installation.clock.shift(40 * DAY);
    assert_eq!(audit::prune(service).await.unwrap(), 3);
    assert_eq!(verdict(&world).await.unwrap().rows, 1);
}

#[tokio::test]
async fn retention_does_not_remove_the_evidence_of_an_alteration() {
    let world = World::new().await;
    tamper(&world, "UPDATE audit_log SET at = 0 WHERE seq = 2").await;
    world.installation.clock.shift(500 * DAY);
    audit::prune(&world.installation.service).await.unwrap();
    assert_eq!(verdict(&world).await, Err(Fault::Altered(2)));
}

/// Follows the method that `docs/administrators/audit.md` gives.
#[tokio::test]
async fn the_chain_can_be_checked_from_its_export_alone() {
    let world = World::new().await;
    add_history(&world, 1, 1_200).await;
    let fields = "tenant_id seq at actor_id actor_name by_staff action outcome object_kind object_id object_name \
        agent_id client";
    let mut hash = String::new();
    for line in exported(&world.admin, Filter::default(), Format::JsonLines).await.lines() {
        let row: Value = serde_json::from_str(line).unwrap();
        let columns = fields.split(' ').map(|field| row[field].clone());
        let sealed: Value =
            [json!(hash)].into_iter().chain(columns).chain([json!(row["details"].to_string())]).collect();
        hash = hex::encode(Sha256::digest(sealed.to_string()));
        assert_eq!(row["hash"], hash);
    }
    assert_eq!(verdict(&world).await.unwrap(), Intact { rows: 1_203, last_seq: 1_203, last_hash: hash });
}

#[tokio::test]
async fn the_csv_export_follows_the_filter_and_holds_no_formula() {
    let world = World::new().await;
    memory::add(&world.admin.cx().await, entry("=1+1")).await.unwrap();
    let filter = Filter { actions: vec![Action::MemoryAdded], ..Default::default() };
    let file = exported(&world.admin, filter, Format::Csv).await;
    let rows: Vec<_> = csv::Reader::from_reader(file.as_bytes()).into_records().map(Result::unwrap).collect();
    assert_eq!((rows.len(), &rows[0][5], &rows[0][9]), (1, Action::MemoryAdded.key(), "'=1+1"));
}
