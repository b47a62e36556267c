//! `POST /hooks/{trigger}`: another system starts a trigger's run.

use axum::{
    Json, Router,
    body::Body,
    extract::{Path, State},
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::post,
};
use plure_bodies::Refusal;
use plure_domain::trigger::DELIVERY_LIMIT;
use plure_service::{
    Error, Service,
    triggers::{self, Delivered, Delivery},
};
use serde_json::json;

use crate::bearer;

/// The names that senders have for it.
const ID_HEADERS: [&str; 3] = ["x-delivery-id", "idempotency-key", "webhook-id"];

/// `rate` is how many deliveries a trigger takes in a minute; 0 lifts the limit.
pub fn router(service: Service, rate: u64) -> Router {
    Router::new().route("/hooks/{trigger}", post(receive)).with_state((service, rate))
}

fn refuse(status: StatusCode, code: &str, message: impl ToString) -> Response {
    let wait = (status == StatusCode::TOO_MANY_REQUESTS).then_some([(header::RETRY_AFTER, "60")]);
    (status, wait, Json(json!({"error": {"code": code, "message": message.to_string()}}))).into_response()
}

async fn receive(
    State((service, rate)): State<(Service, u64)>,
    Path(trigger): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> Response {
    let value = |name: &str| headers.get(name)?.to_str().ok().map(str::trim).filter(|value| !value.is_empty());
    let unknown = || {
        let message = "Send this trigger's secret as `Authorization: Bearer`, to the address on its page.";
        refuse(StatusCode::UNAUTHORIZED, "unauthorized", message)
    };
    let Some((secret, trigger)) = bearer(&headers).zip(trigger.parse().ok()) else { return unknown() };
    let Some(id) = ID_HEADERS.into_iter().find_map(value) else {
        let message = "Name the delivery in `X-Delivery-Id`, so that sending it again starts no second run.";
        return refuse(StatusCode::BAD_REQUEST, "delivery_id_required", message);
    };
    let sender = async { triggers::tenant_of_secret(&service, trigger, secret).await.ok()?.map(Into::into) };
    let (body, _room) = match plure_bodies::receive(body, DELIVERY_LIMIT, sender).await {
        Ok(received) => received,
        Err(Refusal::TooLarge { .. }) => {
            return refuse(StatusCode::PAYLOAD_TOO_LARGE, "too_large", "The limit for a delivery is 1 MB.");
        }
        Err(refusal @ Refusal::NoRoom) => return refuse(refusal.status(), "too_many", refusal),
        Err(refusal) => return refuse(refusal.status(), "incomplete", refusal),
    };
    let Ok(body) = String::from_utf8(body.into()) else {
        return refuse(StatusCode::BAD_REQUEST, "not_text", "The body must be text in UTF-8, such as JSON.");
    };
    match triggers::deliver(&service, trigger, Delivery { secret, id, body, rate }).await {
        Ok(Delivered { run, is_new }) => {
            let status = if is_new { StatusCode::ACCEPTED } else { StatusCode::OK };
            (status, Json(json!({"run_id": run, "duplicate": !is_new}))).into_response()
        }
        Err(Error::NotFound) => unknown(),
        Err(Error::TooMany(limit)) => refuse(StatusCode::TOO_MANY_REQUESTS, "too_many", limit),
        Err(error @ (Error::Invalid(_) | Error::Forbidden(_))) => refuse(StatusCode::CONFLICT, "not_running", error),
        Err(error) => {
            tracing::error!(%trigger, %error, "a delivery failed");
            refuse(StatusCode::INTERNAL_SERVER_ERROR, "internal", "The server could not take it. Send it again.")
        }
    }
}
