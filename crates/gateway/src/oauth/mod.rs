//! OAuth's routes for machines. They stand outside the session and CSRF layers: a client proves itself otherwise.

mod answer;
mod authorize;
mod metadata;
mod token;

use std::sync::Arc;

use answer::Refused;
use axum::{
    Extension, Json, Router,
    body::Bytes,
    extract::{DefaultBodyLimit, State},
    http::StatusCode,
    middleware::{from_fn, map_response},
    response::IntoResponse,
    routing::{get, post},
};
use plure_connectors::http;
use plure_service::{
    ClientAddress, Service,
    oauth::{AUTHORIZE_PATH, TOKEN_PATH, Throttle, clients, tokens},
};
use serde_json::json;

use crate::headers::never_stored;

const REGISTER_PATH: &str = "/oauth/register";
const REVOKE_PATH: &str = "/oauth/revoke";
const BODY_LIMIT: usize = 64 * 1024;

pub struct AuthorizationServer {
    pub service: Service,
    /// The public address, without a slash at its end.
    pub issuer: String,
    pub http: http::Client,
    pub throttle: Throttle,
}

type Shared = State<Arc<AuthorizationServer>>;

impl AuthorizationServer {
    /// Needs a [`ClientAddress`] round it.
    pub fn router(self) -> Router {
        Router::new()
            .route("/.well-known/oauth-authorization-server", get(metadata::of_server))
            .route("/.well-known/oauth-authorization-server/{endpoint}", get(metadata::of_server))
            .route("/.well-known/oauth-protected-resource", get(metadata::of_resource))
            .route("/.well-known/oauth-protected-resource/{endpoint}", get(metadata::of_resource))
            .route(REGISTER_PATH, post(register))
            .route(TOKEN_PATH, post(token::exchange))
            .route(REVOKE_PATH, post(token::revoke))
            .layer(from_fn(crate::cors::allow))
            .route(AUTHORIZE_PATH, get(authorize::begin))
            .layer(DefaultBodyLimit::max(BODY_LIMIT))
            .layer(map_response(never_stored))
            .with_state(Arc::new(self))
    }
}

async fn register(
    State(server): Shared,
    Extension(ClientAddress(from)): Extension<ClientAddress>,
    body: Bytes,
) -> Result<impl IntoResponse, Refused> {
    let (credentials, metadata) = clients::register(&server.service, &server.throttle, from, &body).await?;
    let mut registered = json!(metadata);
    registered["client_id"] = credentials.id.into();
    registered["client_id_issued_at"] = (server.service.now() / 1_000).into();
    registered["grant_types"] = json!(tokens::GRANT_TYPES);
    registered["response_types"] = json!(["code"]);
    if let Some(secret) = credentials.secret {
        registered["client_secret"] = secret.into();
        registered["client_secret_expires_at"] = 0.into();
    }
    Ok((StatusCode::CREATED, Json(registered)))
}
