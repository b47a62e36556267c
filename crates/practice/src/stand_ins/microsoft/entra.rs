//! A stand-in for Microsoft Entra's token endpoint, with the client credentials grant alone.

use std::collections::HashMap;

use axum::{
    Form, Json, Router,
    extract::Path,
    http::{HeaderMap, StatusCode, header},
    response::IntoResponse,
    routing::post,
};
use plure_domain::connection::erp::BUSINESS_CENTRAL_ONLINE;
use serde_json::json;

use super::{Answer, CLIENT_ID, CLIENT_SECRET, CONTOSO, FABRIKAM, Fault};

#[derive(Clone, Copy)]
pub enum Audience {
    BusinessCentral,
    Dataverse,
}

pub fn router() -> Router {
    Router::new().route("/entra/{directory}/oauth2/v2.0/token", post(issue))
}

fn token(directory: &str, audience: Audience) -> String {
    format!("sample.{directory}.{}", audience as u8)
}

async fn issue(Path(directory): Path<String>, Form(form): Form<HashMap<String, String>>) -> impl IntoResponse {
    let field = |name: &str| form.get(name).map_or("", String::as_str);
    let audience = match field("scope").strip_suffix("/.default") {
        Some(BUSINESS_CENTRAL_ONLINE) => Some(Audience::BusinessCentral),
        Some(resource) if resource.ends_with("/dataverse") => Some(Audience::Dataverse),
        _ => None,
    };
    let (error, code, text) = match audience {
        _ if ![CONTOSO, FABRIKAM].contains(&directory.as_str()) => ("invalid_request", 90002, "No such tenant."),
        _ if field("grant_type") != "client_credentials" => ("unsupported_grant_type", 70003, "No such grant type."),
        _ if field("client_id") != CLIENT_ID => ("unauthorized_client", 700016, "No such application."),
        _ if field("client_secret") != CLIENT_SECRET => ("invalid_client", 7000215, "Invalid client secret provided."),
        None => ("invalid_resource", 500011, "No such resource principal."),
        Some(audience) => {
            let answer =
                json!({"token_type": "Bearer", "expires_in": 3599, "access_token": token(&directory, audience)});
            return (StatusCode::OK, Json(answer));
        }
    };
    let status = if error == "invalid_client" { StatusCode::UNAUTHORIZED } else { StatusCode::BAD_REQUEST };
    let description = format!("AADSTS{code}: {text}\r\nTrace ID: sample");
    (status, Json(json!({"error": error, "error_description": description, "error_codes": [code]})))
}

pub fn check(headers: &HeaderMap, directory: &str, audience: Audience) -> Answer<()> {
    let expected = format!("Bearer {}", token(directory, audience));
    match headers.get(header::AUTHORIZATION).is_some_and(|given| *given == expected) {
        true => Ok(()),
        false => {
            let message = "The server has rejected the client credentials.".to_owned();
            Err(Fault(StatusCode::UNAUTHORIZED, "Authentication_InvalidCredentials", message))
        }
    }
}
