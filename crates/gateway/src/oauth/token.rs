//! The token and revocation endpoints.

use axum::{
    Json,
    body::Bytes,
    extract::State,
    http::{HeaderMap, header},
};
use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use plure_domain::Keyed;
use plure_service::oauth::{Parameters, Refusal, clients::Credentials, tokens};
use serde_json::{Value, json};

use super::{Shared, answer::Refused};

pub async fn exchange(State(server): Shared, headers: HeaderMap, body: Bytes) -> Result<Json<Value>, Refused> {
    let form = Parameters::decode(&body);
    let issued = tokens::exchange(&server.service, &server.issuer, &credentials(&headers, &form)?, &form).await?;
    Ok(Json(json!({
        "token_type": "Bearer",
        "access_token": issued.access_token,
        "expires_in": tokens::ACCESS_LIFETIME / 1_000,
        "refresh_token": issued.refresh_token,
        "scope": issued.resource.key(),
    })))
}

pub async fn revoke(State(server): Shared, headers: HeaderMap, body: Bytes) -> Result<(), Refused> {
    let form = Parameters::decode(&body);
    Ok(tokens::revoke(&server.service, &credentials(&headers, &form)?, &form).await?)
}

fn credentials(headers: &HeaderMap, form: &Parameters) -> Result<Credentials, Refusal> {
    let (id, secret) = (form.optional("client_id")?, form.optional("client_secret")?);
    let in_form = || Credentials { id: id.unwrap_or_default().to_owned(), secret: secret.map(str::to_owned) };
    Ok(basic(headers).unwrap_or_else(in_form))
}

/// Both parts are percent-encoded inside the base64 (RFC 6749, 2.3.1).
fn basic(headers: &HeaderMap) -> Option<Credentials> {
    let (scheme, encoded) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    let pair = BASE64_STANDARD.decode(encoded).ok().filter(|_| scheme.eq_ignore_ascii_case("basic"))?;
    let (id, secret) = str::from_utf8(&pair).ok()?.rsplit_once(':')?;
    let decode = |part| percent_decode_str(part).decode_utf8_lossy().into_owned();
    Some(Credentials { id: decode(id), secret: (!secret.is_empty()).then(|| decode(secret)) })
}
