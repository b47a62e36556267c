//! What the log keeps of a call, and what happens when it cannot.

use std::time::Duration;

use futures_util::future::join_all;
use plure_domain::audit::{ARGUMENTS_LIMIT, Action, Outcome, RESULT_LIMIT};
use plure_service::audit;
use sea_orm::{ConnectionTrait, TransactionTrait};
use serde_json::json;

use crate::{client::assert_refused, site::Site};

async fn assert_intact(site: &Site) {
    for verdict in audit::verify(&site.world.installation.service, None).await.unwrap() {
        verdict.result.unwrap();
    }
}

#[tokio::test]
async fn a_call_is_in_the_log_by_the_time_that_it_is_answered() {
    let site = Site::new().await;
    let mut result = site.client_with(site.desk, true).await.select("Quotes").await.unwrap();
    result.as_object_mut().unwrap().remove("tenants").expect("the client is told its tenants; the log is not");
    let row = site.last_call().await;
    assert_eq!((row.actor, row.agent, row.outcome), (Some(site.user.id()), Some(site.desk), Some(Outcome::Done)));
    assert_eq!((row.object_name.as_str(), row.client.as_deref()), ("select_agent", Some("Script")));
    let mut details = row.details();
    assert!(details["duration_ms"].take().is_number());
    let expected = json!({
        "endpoint": "bc", "agent": "Desk", "version": 1, "pin": site.desk, "arguments": {"name": "Quotes"},
        "result": result, "duration_ms": null,
    });
    assert_eq!(details, expected);
}

#[tokio::test]
async fn calls_on_two_replicas_and_changes_make_one_unbroken_chain() {
    let site = Site::new().await;
    let here = site.client().await;
    let clients = [here.on(site.replica(0).await), here];
    let calls = join_all(clients.iter().cycle().take(120).map(|client| client.current()));
    tokio::join!(calls, site.set_disabled(site.desk, true));
    assert_eq!(site.logged(Action::ToolCalled).await.len(), 120);
    assert_intact(&site).await;
}

#[tokio::test]
async fn a_replica_whose_chain_has_moved_on_without_it_continues_from_the_true_end() {
    let site = Site::new().await;
    let here = site.client().await;
    let there = here.on(site.replica(0).await);
    for client in [&here, &here, &there, &here, &there, &there].repeat(25) {
        client.current().await;
    }
    assert_eq!(site.logged(Action::ToolCalled).await.len(), 150);
    assert_intact(&site).await;
}

#[tokio::test]
async fn the_server_waits_for_the_record_of_a_call_whose_client_has_left() {
    let site = Site::new().await;
    let (client, holders) = (site.client().await, site.stop.receiver_count());
    let leaving = client.on(site.replica(0).await);
    leaving.current().await;
    let blocking = site.world.installation.raw().await.begin().await.unwrap();
    blocking.execute_unprepared("UPDATE audit_heads SET seq = seq").await.unwrap();
    tokio::time::timeout(Duration::from_secs(2), leaving.current()).await.expect_err("its record cannot be written");
    drop(leaving);
    assert_eq!(site.stop.receiver_count(), holders + 1);
    blocking.commit().await.unwrap();
    while site.stop.receiver_count() > holders {
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    assert_eq!(site.logged(Action::ToolCalled).await.len(), 2);
}

#[tokio::test]
async fn any_character_is_kept_and_no_secret() {
    let site = Site::new().await;
    let client = site.client().await;
    let arguments = json!({"text": "a\0b", "deep": [{"Password": "sample-secret"}]});
    client.post("tools/call", json!({"name": "no\0such", "arguments": arguments})).await.answer().await;
    let row = site.last_call().await;
    assert_eq!(row.object_name, "no␀such");
    assert_eq!(row.details()["arguments"], json!({"text": "a\0b", "deep": [{"Password": "[masked]"}]}));
    assert_intact(&site).await;
}

#[tokio::test]
async fn of_a_long_value_the_log_keeps_the_start_the_length_and_a_digest() {
    let site = Site::new().await;
    let client = site.client_with(site.desk, true).await.session().await;
    let arguments = json!({"agent": "Quotes", "task": "é".repeat(40_000)});
    client.call("plure_handoff_to_agent", arguments.clone()).await.unwrap();
    let details = site.last_call().await.details();
    assert_eq!(details["arguments"]["truncated"]["length"], arguments.to_string().len());
    for (field, limit) in [("arguments", ARGUMENTS_LIMIT), ("result", RESULT_LIMIT)] {
        let kept = &details[field]["truncated"];
        assert!((limit - 1..=limit).contains(&kept["start"].as_str().unwrap().len()));
        assert_eq!(kept["sha256"].as_str().unwrap().len(), 64);
    }

    client.call("plure_current_agent", json!({"a_token": "sample-secret", "b": "x".repeat(70_000)})).await.unwrap();
    assert!(!site.last_call().await.details().to_string().contains("sample-secret"));
}

#[tokio::test]
async fn while_the_log_cannot_be_written_calls_are_refused_and_afterwards_they_resume() {
    let site = Site::new().await;
    let (client, service) = (site.client().await.session().await, &site.world.installation.service);
    site.execute("ALTER TABLE audit_log RENAME TO out_of_reach").await;
    assert_refused(client.select("Desk").await, "the result is withheld");
    assert!(!service.records_calls());
    assert_refused(client.call("plure_list_agents", json!({})).await, "refuses every call");

    site.execute("ALTER TABLE out_of_reach RENAME TO audit_log").await;
    let recovered = async {
        while !service.records_calls() {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(30), recovered).await.unwrap();
    let row = site.last_call().await;
    assert_eq!((row.object_name.as_str(), row.outcome), ("select_agent", Some(Outcome::Failed)));
    assert_eq!(client.agent().await, "none");
    assert_intact(&site).await;
}
