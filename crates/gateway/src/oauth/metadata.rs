//! The two documents by which a client finds its way: RFC 9728's and RFC 8414's.

use axum::{
    Json,
    extract::{Path, State},
    http::StatusCode,
};
use plure_domain::{Keyed, area::Endpoint, grant::Resource};
use plure_service::oauth::{AUTHORIZE_PATH, TOKEN_PATH, clients::AUTH_METHODS, tokens::GRANT_TYPES};
use serde_json::{Value, json};

use super::{REGISTER_PATH, REVOKE_PATH, Shared};

fn named(suffix: Option<Path<String>>) -> Result<Option<Resource>, StatusCode> {
    suffix.map(|Path(key)| Resource::from_key(&key).ok_or(StatusCode::NOT_FOUND)).transpose()
}

fn scopes(resource: Option<Resource>) -> Vec<&'static str> {
    resource.map_or_else(|| Endpoint::ALL.iter().map(|endpoint| endpoint.key()).collect(), |only| vec![only.key()])
}

pub async fn of_resource(State(server): Shared, suffix: Option<Path<String>>) -> Result<Json<Value>, StatusCode> {
    let (issuer, resource) = (&server.issuer, named(suffix)?);
    Ok(Json(json!({
        "resource": format!("{issuer}{}", resource.map(Resource::path).unwrap_or_default()),
        "resource_name": "Plur-e Admin Center",
        "authorization_servers": [issuer],
        "scopes_supported": scopes(resource),
        "bearer_methods_supported": ["header"],
    })))
}

/// Some clients look for it with their endpoint's path appended.
pub async fn of_server(State(server): Shared, suffix: Option<Path<String>>) -> Result<Json<Value>, StatusCode> {
    let at = |path| format!("{}{path}", server.issuer);
    Ok(Json(json!({
        "issuer": server.issuer,
        "authorization_endpoint": at(AUTHORIZE_PATH),
        "token_endpoint": at(TOKEN_PATH),
        "registration_endpoint": at(REGISTER_PATH),
        "revocation_endpoint": at(REVOKE_PATH),
        "scopes_supported": scopes(named(suffix)?),
        "response_types_supported": ["code"],
        "response_modes_supported": ["query"],
        "grant_types_supported": GRANT_TYPES,
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": AUTH_METHODS,
        "revocation_endpoint_auth_methods_supported": AUTH_METHODS,
        "authorization_response_iss_parameter_supported": true,
        "client_id_metadata_document_supported": true,
    })))
}
