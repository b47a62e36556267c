//! Two processes on one PostgreSQL, behind a round-robin proxy.

use std::{
    cell::{Cell, RefCell},
    collections::HashSet,
};

use futures_util::future::join_all;
use plure_domain::{AgentId, GrantId, UserId};
use plure_service::Clock;
use rustix::process::Signal;
use sea_orm::{ConnectionTrait, TransactionTrait};
use serde_json::{Value, json};
use tokio::{net::TcpListener, process::Command};

use super::{
    installed::{Installed, POSTGRES, Server, demo, eventually, postgres, skipped},
    web::{Assistant, Browser, get, round_robin},
};
use crate::forms::Form;

const CALLERS: usize = 4;
/// No caller goes on beyond this, whatever becomes of the test.
const CALLS_EACH: usize = 5_000;

struct Pair {
    place: Installed,
    proxy: String,
    one: Server,
    other: Server,
}

impl Pair {
    async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let proxy = format!("http://{}", listener.local_addr().unwrap());
        let place = Installed::on_postgres().await.with("PLURE_PUBLIC_URL", &proxy).with("PLURE_LOG", "info");
        let (one, other) = tokio::join!(place.serve(), place.serve());
        tokio::spawn(round_robin(listener, [one.url.clone(), other.url.clone()]));
        Self { place, proxy, one, other }
    }

    /// While `token` is in constant use on the other replica, an administrator posts `form` to the first.
    async fn assert_cut_off(&self, token: &str, admin: &Browser, path: &str, form: &Form) {
        let assistant = Assistant::with(token, &self.proxy).await;
        let (is_acknowledged, before, after) = (Cell::new(false), Cell::new(0), Cell::new(0));
        let caller = async || {
            for _ in (0..CALLS_EACH).take_while(|_| after.get() < 40) {
                let (is_later, result) = (is_acknowledged.get(), assistant.recall(&self.other.url, "order").await);
                assert!(!(is_later && result.is_ok()), "a call succeeded after {path} was acknowledged");
                before.set(before.get() + usize::from(result.is_ok()));
                after.set(after.get() + usize::from(is_later));
            }
        };
        let change = async {
            eventually("calls succeed", async || before.get() >= 20).await;
            assert_eq!(admin.post(&self.one.url, path, form).await.0, 303);
            is_acknowledged.set(true);
        };
        tokio::join!(join_all((0..CALLERS).map(|_| caller())), change);
        assert!(after.get() >= 40);
    }
}

#[tokio::test]
async fn after_a_disable_a_revocation_or_a_narrowing_on_one_no_call_succeeds_on_the_other() {
    let Some(_postgres) = postgres().await else { return skipped() };
    let pair = Pair::start().await;
    let (admin, place) = (Browser::of("admin", &pair.proxy).await, &pair.place);

    let wms =
        "SELECT a.id FROM agents a JOIN tenants t ON t.id = tenant_id WHERE system_key = 'wms' AND slug = 'contoso'";
    let agent = format!("/t/contoso/agents/{}", place.query::<AgentId>(wms).await[0]);
    pair.assert_cut_off("bc_pinned_wms", &admin, &agent, &Form::decode("do=disable")).await;
    assert_eq!(admin.post(&pair.proxy, &agent, &Form::decode("do=enable")).await.0, 303);

    let grant = place.query::<GrantId>("SELECT id FROM grants WHERE client_name = 'Sample scanner'").await[0];
    let revoke = Form::decode(&format!("do=revoke&intent=confirmed&about={grant}"));
    pair.assert_cut_off("bc_pinned_wms", &admin, "/t/contoso/clients", &revoke).await;

    let member = format!("SELECT id FROM users WHERE email = '{}'", demo().await.accounts["member"].email);
    let person = format!("/t/contoso/people/{}", place.query::<UserId>(&member).await[0]);
    let shown = Form::all_on(&admin.get(&pair.proxy, &person).await.1, "save").remove(0);
    let no_roles = Form::decode("do=save&standing=member").with("seen", shown.get("seen"));
    pair.assert_cut_off("bc", &admin, &person, &no_roles).await;
}

#[tokio::test]
async fn a_session_and_its_hand_off_go_on_across_both() {
    let Some(_postgres) = postgres().await else { return skipped() };
    let Pair { place: _place, proxy, one, other } = Pair::start().await;
    let assistant = Assistant::with("bc_pinned_wms", &proxy).await;
    let call = async |tool, arguments| assistant.call(&proxy, tool, arguments).await.unwrap();
    call("plure_handoff_to_agent", json!({"agent": "WMS Basic", "task": "Count bin 7."})).await;
    for _ in 0..2 {
        let current = call("plure_current_agent", json!({})).await;
        assert_eq!((&current["agent"]["name"], &current["handed_off_by"]), (&json!("WMS Basic"), &json!("WMS")));
    }
    assert!(other.log().contains(r#"route="/bc""#) && one.stop().await.contains(r#"route="/bc""#));
    let returned = call("plure_return_to_parent_agent", json!({"summary": "Counted."})).await;
    assert_eq!(returned["agent"]["name"], "WMS");
}

#[tokio::test]
async fn after_kill_9_under_load_every_answered_call_is_in_the_log_and_the_chain_verifies() {
    let Some(_postgres) = postgres().await else { return skipped() };
    let pair = Pair::start().await;
    let (assistant, answered) = (Assistant::with("bc", &pair.proxy).await, RefCell::new(Vec::new()));
    let is_over = Cell::new(false);
    let caller = async |caller: usize| {
        for call in (0..CALLS_EACH).take_while(|_| !is_over.get()) {
            let mark = format!("mark-{caller}-{call}");
            if assistant.recall(&pair.proxy, &mark).await.is_ok() {
                answered.borrow_mut().push(mark);
            }
        }
    };
    let killer = async {
        for (calls, server) in [(150, &pair.one), (300, &pair.other)] {
            eventually("enough calls are answered", async || answered.borrow().len() >= calls).await;
            server.signal(Signal::KILL);
        }
        is_over.set(true);
    };
    tokio::join!(join_all((0..4 * CALLERS).map(caller)), killer);

    let rows = pair.place.query::<String>("SELECT details FROM audit_log WHERE action = 'call.tool'").await;
    let mark = |details: &String| Some(details.parse::<Value>().ok()?["arguments"]["query"].as_str()?.to_owned());
    let logged: HashSet<_> = rows.iter().filter_map(mark).collect();
    assert_eq!(answered.take().into_iter().filter(|mark| !logged.contains(mark)).collect::<Vec<_>>(), [""; 0]);
    assert!(pair.place.succeeds(&["audit", "verify"]).await.contains("contoso: intact"));
}

#[tokio::test]
async fn a_schedule_fires_once_though_both_find_it_due() {
    let Some(_postgres) = postgres().await else { return skipped() };
    let Pair { place, one, other, .. } = Pair::start().await;
    let count = async |rows: &str| place.query::<i64>(&format!("SELECT count(*) FROM {rows}")).await[0];
    let (db, moment) = (place.raw().await, Clock::default().now() - 1);
    assert_eq!(count("triggers WHERE next_run_at IS NOT NULL").await, 1);

    // While the tenant's row is held, each replica gets as far as wanting to fire it.
    let hold = db.begin().await.unwrap();
    hold.execute_unprepared("SELECT 1 FROM tenants FOR NO KEY UPDATE").await.unwrap();
    place.execute(&format!("UPDATE triggers SET next_run_at = {moment} WHERE next_run_at IS NOT NULL")).await;
    let waiting = "pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
    eventually("both wait to fire it", async || count(waiting).await >= 2).await;
    hold.commit().await.unwrap();

    let logs = tokio::join!(one.stop(), other.stop());
    assert!(!format!("{logs:?}").contains("could not be fired"), "{logs:?}");
    assert_eq!(count(&format!("runs WHERE kind = 'schedule' AND firing = '{moment}'")).await, 1);
    assert_eq!(count(&format!("triggers WHERE next_run_at > {moment}")).await, 1);
}

#[tokio::test]
async fn a_replica_that_freezes_inside_a_commit_does_not_stop_the_other_for_good() {
    let Some(_postgres) = postgres().await else { return skipped() };
    let Pair { place, one, other, .. } = Pair::start().await;
    let (assistant, db) = (Assistant::with("bc", &one.url).await, place.raw().await);
    let hold = db.begin().await.unwrap();
    hold.execute_unprepared("SELECT 1 FROM audit_heads FOR UPDATE").await.unwrap();
    let waiting = "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
    tokio::select! {
        early = assistant.recall(&one.url, "order") => panic!("{early:?}"),
        () = eventually("its writer waits", async || !place.query::<i32>(waiting).await.is_empty()) => {}
    }
    one.signal(Signal::STOP);
    hold.commit().await.unwrap();
    assistant.recall(&other.url, "order").await.unwrap();
}

#[tokio::test]
async fn a_replica_that_was_cut_off_during_a_rotation_or_a_restore_does_not_go_on() {
    let Some(_postgres) = postgres().await else { return skipped() };
    let place = Installed::on_postgres().await.with("PLURE_NEW_SECRET_KEY", "cd".repeat(32));
    let file = place.backup().await;
    for command in [&["restore", "--replace", &file][..], &["rotate-key"]] {
        let server = place.serve().await;
        server.signal(Signal::STOP);
        let ours = "datname = current_database() AND application_name = 'plure'";
        place.execute(&format!("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE {ours}")).await;
        place.succeeds(command).await;
        server.signal(Signal::CONT);
        assert_eq!(get(&server.url, "/readyz").await.0, 503);
        eventually("it says why", async || server.log().contains("restart the server")).await;
    }
}

#[tokio::test]
async fn both_outlive_a_restart_of_the_database() {
    let Some(pg_ctl) = std::env::var_os("PLURE_TEST_PG_CTL") else { return skipped() };
    let (_alone, pair) = (POSTGRES.write().await, Pair::start().await);
    let (assistant, admin) = (Assistant::with("bc", &pair.proxy).await, Browser::of("admin", &pair.proxy).await);
    let database = async |verb| assert!(Command::new(&pg_ctl).arg(verb).status().await.unwrap().success());
    let servers = [&pair.one.url, &pair.other.url];

    database("stop").await;
    let while_down =
        async |url| (get(url, "/healthz").await.0, get(url, "/readyz").await, assistant.recall(url, "x").await);
    let answers = join_all(servers.map(|url| while_down(url.as_str()))).await;
    database("restart").await;
    for (alive, ready, call) in answers {
        assert_eq!((alive, ready), (200, (503, "the database does not answer\n".to_owned())));
        assert!(call.unwrap_err().starts_with("503"));
    }
    for url in servers {
        eventually("it is ready", async || get(url, "/readyz").await.0 == 200).await;
        assistant.recall(url, "order").await.unwrap();
        assert_eq!(admin.get(url, "/t/contoso/agents").await.0, 200);
    }
    pair.place.succeeds(&["audit", "verify"]).await;
}
