//! What bounds the memory of many large requests together.

use std::{convert::Infallible, pin::pin};

use axum::{
    body::{Body, Bytes},
    http::StatusCode,
};
use futures_util::{FutureExt, StreamExt, stream};
use plure_bodies::{Refusal, Room, SIZE_LIMIT, Sender, VALUES_LIMIT};
use plure_domain::{TenantId, UserId};
use serde_json::json;

use crate::site::Site;

const FILE: usize = 50 << 20;

/// With no declared length, so a large one takes room for its whole limit.
async fn receive(kilobytes: usize, limit: usize, sender: impl Into<Sender>) -> Result<Room, Refusal> {
    let chunks = stream::repeat(Ok::<_, Infallible>(Bytes::from_static(&[b' '; 1_024]))).take(kilobytes);
    let (bytes, room) = plure_bodies::receive(Body::from_stream(chunks), limit, async { Some(sender.into()) }).await?;
    assert_eq!(bytes.len(), kilobytes * 1_024);
    Ok(room)
}

#[tokio::test]
async fn a_tenants_large_bodies_wait_for_each_other_and_hold_up_nobody_else() {
    let [busy, other] = [(); 2].map(|()| TenantId(uuid::Uuid::now_v7()));
    let (first, second) = (receive(100, FILE, busy).await.unwrap(), receive(100, FILE, busy).await.unwrap());
    let mut third = pin!(receive(100, FILE, busy));
    assert!(third.as_mut().now_or_never().is_none());
    receive(100, FILE, other).await.unwrap();
    receive(64, FILE, busy).await.unwrap();

    drop(first);
    let mut third = third.await.unwrap();
    assert_eq!(third.add_values(100_000), Ok(()));
    assert_eq!(third.add_values(VALUES_LIMIT - 100_000), Err(Refusal::NoRoom));

    drop((second, third));
    let [one, colleague] = [(); 2].map(|()| Sender { tenant: busy, person: Some(UserId(uuid::Uuid::now_v7())) });
    let _all_of_ones_share = receive(100, 104 << 20, one).await.unwrap();
    assert!(receive(100, SIZE_LIMIT, one).now_or_never().is_none());
    receive(100, SIZE_LIMIT, colleague).await.unwrap();
}

#[tokio::test]
async fn a_body_of_unknown_length_is_refused_at_its_limit() {
    let tenant = TenantId(uuid::Uuid::now_v7());
    receive(4_096, SIZE_LIMIT, tenant).await.unwrap();
    assert_eq!(receive(usize::MAX, SIZE_LIMIT, tenant).await.unwrap_err(), Refusal::TooLarge { limit: SIZE_LIMIT });
}

#[tokio::test]
async fn the_rest_of_a_refused_body_is_taken_so_that_its_sender_gets_to_read_why() {
    let (sent, all_sent) = tokio::sync::oneshot::channel();
    let chunks = stream::iter(["too", "long"]).chain(stream::once(async { sent.send(()).map_or("", |()| "end") }));
    let refused = plure_bodies::receive(Body::from_stream(chunks.map(Ok::<_, Infallible>)), 2, async { None }).await;
    assert_eq!(refused.unwrap_err(), Refusal::TooLarge { limit: 2 });
    all_sent.await.unwrap();
}

#[tokio::test]
async fn a_call_of_countless_small_values_is_refused_before_it_is_parsed() {
    let site = Site::new().await;
    let params = json!({"name": "select_agent", "arguments": {"name": vec![0; VALUES_LIMIT]}});
    let reply = site.client().await.post("tools/call", params).await;
    assert_eq!(reply.status, StatusCode::PAYLOAD_TOO_LARGE);
    assert_eq!(reply.answer().await["error"]["message"], "The body can hold at most 250000 values.");
}
