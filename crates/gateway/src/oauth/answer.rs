//! The one place where a failure becomes one of OAuth's errors.

use axum::{
    Json,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use plure_service::{
    Error,
    oauth::{Failure, Refusal},
};
use serde_json::json;

pub struct Refused(Failure);

impl<E: Into<Failure>> From<E> for Refused {
    fn from(failure: E) -> Self {
        Self(failure.into())
    }
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        let (status, Refusal { code, description }) = match self.0 {
            Failure::Refused(refusal) if refusal.code == "invalid_client" => (StatusCode::UNAUTHORIZED, refusal),
            Failure::Refused(refusal) => (StatusCode::BAD_REQUEST, refusal),
            Failure::Service(Error::TooMany(message)) => {
                (StatusCode::TOO_MANY_REQUESTS, Refusal::new("too_many_requests", message.to_string()))
            }
            Failure::Service(error) => {
                tracing::error!(%error, "an OAuth request failed");
                (StatusCode::INTERNAL_SERVER_ERROR, Refusal::new("server_error", "The server could not do this."))
            }
        };
        let hint = match status {
            StatusCode::UNAUTHORIZED => Some([(header::WWW_AUTHENTICATE, "Basic realm=\"clients\"")]),
            StatusCode::TOO_MANY_REQUESTS => Some([(header::RETRY_AFTER, "60")]),
            _ => None,
        };
        (status, hint, Json(json!({"error": code, "error_description": description}))).into_response()
    }
}
