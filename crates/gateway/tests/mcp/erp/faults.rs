//! When the service is slow, busy, or answers nonsense.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
};

use axum::{
    Json,
    body::Body,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use futures_util::{future::join_all, stream};
use plure_domain::{area::Endpoint, audit::Outcome, connection::WriteMode, writes::WriteState};
use plure_practice::stand_ins::microsoft;
use plure_service::{connections, settings};
use serde_json::{Value, json};
use tokio::{
    sync::Barrier,
    time::{Duration, sleep},
};

use super::{Rig, column, id_of, query, with};
use crate::client::{Client, assert_refused};

async fn orders(client: &Client) -> Result<Value, String> {
    client.call("bc_sales_read", query("salesOrders", json!({}))).await
}

async fn create(client: &Client) -> Result<Value, String> {
    let order = json!({"operation": "create", "entity": "salesOrders", "values": {"customerNumber": "C1001"}});
    client.call("bc_sales_write", order).await
}

async fn rig() -> (Rig, Client) {
    let rig = Rig::new(Endpoint::Bc).await;
    let client = rig.client(&[], &["bc_sales"]).await;
    (rig, client)
}

fn answer(rig: &Rig, words: &'static str, response: impl IntoResponse) {
    let response = response.into_response();
    rig.meddle(words, async |_, _| response);
}

#[tokio::test]
async fn a_read_backs_off_and_then_gives_up() {
    let (rig, client) = rig().await;
    answer(&rig, "salesOrders", StatusCode::TOO_MANY_REQUESTS);
    answer(&rig, "salesOrders", (StatusCode::SERVICE_UNAVAILABLE, [(header::RETRY_AFTER, "0")]));
    assert_eq!((column(&orders(&client).await.unwrap(), "number").len(), rig.sent("salesOrders")), (7, 3));

    (0..9).for_each(|_| answer(&rig, "salesOrders", (StatusCode::SERVICE_UNAVAILABLE, [(header::RETRY_AFTER, "0")])));
    assert_refused(orders(&client).await, "it answered 503");
    assert_eq!(rig.sent("salesOrders"), 3 + 4);
    let health = connections::get(&rig.site.world.admin.cx().await, rig.connection).await.unwrap().health;
    assert!(health.last_error.unwrap().1.to_string().contains("503"));
}

#[tokio::test]
async fn a_long_wait_is_passed_on_to_the_caller() {
    let rig = Rig::serving(Endpoint::Bc, microsoft::router(2)).await;
    let client = rig.client(&["bc_sales"], &[]).await;
    orders(&client).await.unwrap();
    assert_refused(orders(&client).await, "exceeded the limit of 2 in five minutes. Try again in ");
    assert_eq!(rig.sent("salesOrders"), 2);
}

#[tokio::test]
async fn a_write_is_sent_again_only_if_it_was_not_begun() {
    let (rig, client) = rig().await;
    answer(&rig, "POST /business-central", (StatusCode::TOO_MANY_REQUESTS, [(header::RETRY_AFTER, "0")]));
    answer(&rig, "POST /business-central", StatusCode::UNAUTHORIZED);
    create(&client).await.unwrap();
    assert_eq!([rig.sent("POST /business-central"), rig.sent("/oauth2/")], [3, 2]);

    let cut_off = Response::new(Body::from_stream(stream::iter([Ok("{"), Err(io::Error::other("cut off"))])));
    let lost = [StatusCode::SERVICE_UNAVAILABLE.into_response(), cut_off, "<html>".into_response()];
    for (response, sent) in lost.into_iter().zip(4..) {
        rig.meddle("POST /business-central", async |request, next| {
            next.run(request).await;
            response
        });
        assert_refused(create(&client).await, "Outcome unknown");
        assert_eq!(
            (rig.sent("POST /business-central"), rig.site.last_call().await.outcome),
            (sent, Some(Outcome::Unknown))
        );
    }
    assert_eq!(column(&orders(&client).await.unwrap(), "number").len(), 7 + 4);
}

fn odata_error(status: StatusCode, message: &str) -> Response {
    (status, Json(json!({"error": {"code": "Unknown", "message": message}}))).into_response()
}

#[tokio::test]
async fn a_failed_action_is_not_said_to_have_changed_nothing() {
    let (rig, client) = rig().await;
    let id = id_of(&client, "bc_sales", "salesInvoices", "SI-1005").await;
    answer(&rig, "Microsoft.NAV.post", odata_error(StatusCode::BAD_REQUEST, "The period is closed."));
    let post = json!({"operation": "action", "entity": "salesInvoices", "id": id, "action": "post"});
    assert_refused(client.call("bc_sales_write", post).await, "is closed. An action can stop part-way");
}

#[tokio::test]
async fn an_action_that_emails_the_customer_keeps_to_the_allowed_domains() {
    let (rig, client) = rig().await;
    let allow = async |domains, seen| {
        settings::set_email_domains(&rig.site.world.admin.cx().await, domains, seen).await.unwrap()
    };
    let send = async |email: &str| {
        let values = json!({"customerNumber": "C1001", "email": email});
        let create = json!({"operation": "create", "entity": "salesQuotes", "values": values});
        let id = client.call("bc_sales_write", create).await.unwrap()["record"]["id"].take();
        let send = json!({"operation": "action", "entity": "salesQuotes", "id": id, "action": "send"});
        client.call("bc_sales_write", send).await
    };
    assert_refused(send("ruth@adatum.example").await, "allows no recipient domains");
    allow("other.example", "").await;
    // The customer's own address counts as well as the document's.
    assert_refused(send("eve@other.example").await, "Email to adatum.example is not allowed");
    allow("adatum.example", "other.example").await;
    assert_refused(send("ruth@adatum.example;eve@other.example").await, "Email to other.example is not allowed");
    assert_refused(send("eve%other.example@adatum.example").await, "not a plain address");
    assert_eq!(rig.sent("Microsoft.NAV.send"), 0);
    assert_eq!(send("Ruth@Adatum.example").await.unwrap()["status"], "done");
}

#[tokio::test]
async fn a_passing_fault_at_approval_leaves_the_write_waiting() {
    let (rig, client) = rig().await;
    rig.edit(|connection| connection.writes = WriteMode::Approval).await;
    let id = id_of(&client, "bc_sales", "salesOrders", "SO-1007").await;
    let delete = json!({"operation": "delete", "entity": "salesOrders", "id": id});
    let waiting = client.call("bc_sales_write", delete).await.unwrap();
    for status in [StatusCode::FORBIDDEN, StatusCode::REQUEST_TIMEOUT, StatusCode::INTERNAL_SERVER_ERROR] {
        answer(&rig, "salesOrders(", odata_error(status, "Not just now."));
        assert!(rig.try_approve(&waiting).await.unwrap_err().to_string().contains("the write still waits"), "{status}");
    }
    assert_eq!((rig.approve(&waiting).await, rig.sent("DELETE")), (WriteState::Done, 1));
}

#[tokio::test]
async fn business_central_gets_five_calls_at_once_and_they_share_a_sign_in() {
    let (rig, client) = rig().await;
    let (now, most, five) = (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicUsize::new(0)), Arc::new(Barrier::new(5)));
    for _ in 0..15 {
        let (now, most, five) = (now.clone(), most.clone(), five.clone());
        rig.meddle("salesOrders", async move |request, next| {
            most.fetch_max(now.fetch_add(1, SeqCst) + 1, SeqCst);
            five.wait().await;
            sleep(Duration::from_millis(100)).await;
            now.fetch_sub(1, SeqCst);
            next.run(request).await
        });
    }
    assert!(join_all((0..15).map(|_| orders(&client))).await.iter().all(Result::is_ok));
    assert_eq!((most.load(SeqCst), rig.sent("/oauth2/")), (5, 1));
}

#[tokio::test]
async fn nonsense_fails_that_one_call() {
    let (rig, client) = rig().await;
    let endless = Response::new(Body::from_stream(stream::repeat_with(|| Ok::<_, io::Error>(vec![b' '; 1 << 20]))));
    for (response, reason) in [
        ("<html>".into_response(), "it is not JSON"),
        ("[1]".into_response(), "it is not a JSON object"),
        (Json(json!({"value": 1})).into_response(), "it is not a list of rows"),
        (format!("{}{}", "[".repeat(100), "]".repeat(100)).into_response(), "nested at most 64 deep"),
        (endless, "longer than 16777216 bytes"),
        (
            (StatusCode::FOUND, [(header::LOCATION, format!("{}/elsewhere", rig.url))]).into_response(),
            "it answered 302",
        ),
    ] {
        answer(&rig, "salesOrders", response);
        assert_refused(orders(&client).await, reason);
        orders(&client).await.unwrap();
    }
    assert_eq!(rig.sent("/elsewhere"), 0);
}

#[tokio::test]
async fn a_next_page_link_cannot_lead_anywhere_else() {
    let (rig, client) = rig().await;
    let link = format!("{}/elsewhere/companies(1)/vendors?$expand=picture&$skiptoken=5", rig.url);
    answer(&rig, "salesOrders", Json(json!({"value": [], "@odata.nextLink": link})));
    let cursor = orders(&client).await.unwrap()["cursor"].take();
    let next = client.call("bc_sales_read", with(query("salesOrders", json!({})), json!({"cursor": cursor}))).await;
    assert_eq!(column(&next.unwrap(), "number"), ["SO-1006", "SO-1007"]);
    assert_eq!(rig.sent("/elsewhere") + rig.sent("vendors") + rig.sent("picture"), 0);
}

#[tokio::test]
async fn a_new_name_keeps_the_secret_and_a_new_secret_counts_at_once() {
    let (rig, client) = rig().await;
    rig.edit(|connection| connection.name = "Renamed".into()).await;
    orders(&client).await.unwrap();
    rig.edit_with_secret("wrong", |_| {}).await;
    assert_refused(orders(&client).await, "AADSTS7000215");
}
