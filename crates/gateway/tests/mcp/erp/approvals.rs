//! What stands between a write that waits and the system.

use axum::{http::StatusCode, response::IntoResponse};
use plure_domain::{
    WriteId,
    area::Endpoint,
    audit::{Action, Outcome},
    connection::WriteMode,
    layer::Layer,
    writes::WriteState,
};
use plure_service::{Paging, connections, grants, writes};
use serde_json::{Value, json};

use super::{Rig, id_of};
use crate::client::{Client, assert_refused};

const POST: &str = "POST /business-central";

/// With a client that is locked to `Quotes`.
async fn rig() -> (Rig, Client) {
    let rig = Rig::new(Endpoint::Bc).await;
    rig.edit(|connection| connection.writes = WriteMode::Approval).await;
    let client = rig.site.client_with(rig.site.quotes, true).await;
    (rig, client)
}

async fn order(client: &Client, reference: &str) -> Value {
    let values = json!({"customerNumber": "C1001", "externalDocumentNumber": reference});
    client
        .call("bc_sales_write", json!({"operation": "create", "entity": "salesOrders", "values": values}))
        .await
        .unwrap()
}

async fn outcome(client: &Client, waiting: &Value) -> Result<Value, String> {
    client.call("plure_write_result", json!({"writeId": waiting["writeId"]})).await
}

fn id(waiting: &Value) -> WriteId {
    waiting["writeId"].as_str().unwrap().parse().unwrap()
}

#[tokio::test]
async fn approvals_on_two_replicas_send_once_and_with_the_arguments_that_were_shown() {
    let (rig, client) = rig().await;
    let (waiting, other) = (order(&client, "shown").await, order(&client, "other").await);
    assert_eq!((&order(&client, "shown").await, rig.sent(POST)), (&waiting, 0));
    assert_eq!(rig.site.last_call().await.outcome, Some(Outcome::Waiting));

    let (cx, here, there) = (rig.site.world.admin.cx().await, rig.toolbox(), rig.toolbox());
    let (first, second) = tokio::join!(here.release(&cx, id(&waiting)), there.release(&cx, id(&waiting)));
    assert_eq!((first.ok().xor(second.ok()), rig.sent(POST)), (Some(WriteState::Done), 1));
    assert_eq!(outcome(&client, &waiting).await.unwrap()["result"]["record"]["externalDocumentNumber"], "shown");
    assert_eq!(outcome(&client, &other).await.unwrap()["status"], "waiting");

    let without_agent = outcome(&rig.site.client().await, &waiting).await.unwrap();
    assert_eq!((&without_agent["status"], &without_agent["result"]), (&json!("done"), &Value::Null));
    assert_refused(outcome(&rig.client(&[], &["bc_sales"]).await, &waiting).await, "does not exist");
}

#[tokio::test]
async fn access_is_checked_again_on_release() {
    let (rig, client) = rig().await;
    let (site, admin) = (&rig.site, rig.site.world.admin.cx().await);
    let mut waiting = Vec::new();
    for reference in ["disabled", "unplugged", "narrowed"] {
        waiting.push(order(&client, reference).await);
    }
    site.set_disabled(site.desk, true).await;
    assert_eq!(rig.approve(&waiting[0]).await, WriteState::Cancelled);
    site.set_disabled(site.desk, false).await;

    connections::set_disabled(&admin, rig.connection, true).await.unwrap();
    assert_eq!(rig.approve(&waiting[1]).await, WriteState::Cancelled);
    connections::set_disabled(&admin, rig.connection, false).await.unwrap();

    site.publish(site.desk, |agent| agent.limits.tools = Layer::only(["bc_sales_read".to_owned()])).await;
    assert_eq!(rig.approve(&waiting[2]).await, WriteState::Cancelled);
    let reason = outcome(&client, &waiting[2]).await.unwrap()["reason"].take();
    assert!(reason.as_str().unwrap().contains("the parent agent “Desk”"), "{reason}");
    assert_eq!(rig.sent(POST), 0);
}

#[tokio::test]
async fn a_disconnected_clients_write_is_not_sent_nor_joined_by_its_successors() {
    let (rig, client) = rig().await;
    let (old, admin) = (order(&client, "same").await, rig.site.world.admin.cx().await);
    let grant = grants::list(&admin, &Default::default(), Paging::first(1)).await.unwrap().items[0].id;
    grants::revoke(&admin, grant).await.unwrap();
    let new = order(&rig.site.client_with(rig.site.quotes, true).await, "same").await;
    assert_eq!((rig.approve(&old).await, rig.approve(&new).await), (WriteState::Cancelled, WriteState::Done));
    assert_eq!(rig.sent(POST), 1);
}

#[tokio::test]
async fn a_lost_answer_is_unknown_for_good_and_a_system_that_is_down_leaves_it_waiting() {
    let (rig, client) = rig().await;
    let (lost, admin) = (order(&client, "lost").await, rig.site.world.admin.cx().await);
    rig.meddle(POST, async |request, next| {
        next.run(request).await;
        StatusCode::BAD_GATEWAY.into_response()
    });
    assert_eq!(rig.approve(&lost).await, WriteState::Unknown);
    assert!(rig.toolbox().release(&admin, id(&lost)).await.is_err());
    assert_eq!((rig.sent(POST), rig.site.logged(Action::WriteSent).await[0].outcome), (1, Some(Outcome::Unknown)));

    let record = id_of(&client, "bc_sales", "salesOrders", "SO-1002").await;
    let deletion = json!({"operation": "delete", "entity": "salesOrders", "id": record});
    let waiting = client.call("bc_sales_write", deletion).await.unwrap();
    rig.meddle("/salesOrders(", async |_, _| "<html>".into_response());
    assert!(rig.toolbox().release(&admin, id(&waiting)).await.unwrap_err().to_string().contains("still waits"));
    assert_eq!(writes::waiting(&admin).await.unwrap(), 1);
    assert_eq!(rig.approve(&waiting).await, WriteState::Done);
}

#[tokio::test]
async fn an_allowed_write_is_in_the_log_before_it_leaves() {
    let rig = Rig::new(Endpoint::Bc).await;
    let (client, (arrived, has_arrived)) = (rig.site.client().await, tokio::sync::oneshot::channel());
    let (go_on, may_go_on) = tokio::sync::oneshot::channel::<()>();
    rig.meddle(POST, async |request, next| {
        arrived.send(()).unwrap();
        _ = may_go_on.await;
        next.run(request).await
    });
    let meanwhile = async {
        has_arrived.await.unwrap();
        let rows = rig.site.logged(Action::WriteSending).await;
        drop(go_on);
        rows[0].details()["arguments"]["values"]["externalDocumentNumber"].clone()
    };
    let (answer, logged) = tokio::join!(order(&client, "at once"), meanwhile);
    assert_eq!((&answer["status"], logged), (&json!("created"), json!("at once")));
}
