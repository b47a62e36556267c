//! What a request must pass before the protocol sees it: its origin, its token, its session and its size.

use std::{net::IpAddr, sync::OnceLock};

use axum::{
    Json,
    body::{Body, Bytes},
    http::{HeaderMap, HeaderName, StatusCode, header, request::Parts, uri::Authority},
    response::{AppendHeaders, IntoResponse, Response},
};
use plure_bodies::{Refusal, Room, SIZE_LIMIT, Sender};
use plure_domain::{Keyed, TenantId, grant::Resource, json::Shape};
use plure_service::calls::{self, AgentHeader, Presented, Rejection};
use rmcp::model::{ErrorData, ProtocolVersion};
use serde_json::json;

use super::{Exchange, Shared, shapes};

pub const SESSION_ID: HeaderName = HeaderName::from_static("mcp-session-id");
pub const PROTOCOL_VERSION: HeaderName = HeaderName::from_static("mcp-protocol-version");
const AGENT: HeaderName = HeaderName::from_static("x-plure-agent");

/// An HTTP status, with a JSON-RPC error that says why.
pub struct Rejected {
    status: StatusCode,
    error: Box<ErrorData>,
    challenge: Option<String>,
}

impl Rejected {
    fn new(status: StatusCode, reason: impl Into<String>) -> Self {
        Self { status, error: ErrorData::invalid_request(reason.into(), None).into(), challenge: None }
    }

    /// RFC 9728, section 5.1. By RFC 6750, section 3.1, a request with no token gets no error code.
    fn unauthorized(public_url: &str, resource: Resource, had_token: bool) -> Self {
        let metadata = format!("{public_url}/.well-known/oauth-protected-resource{}", resource.path());
        let (error, reason) = match had_token {
            true => (r#", error="invalid_token""#, "The token is expired, revoked, or not for this endpoint."),
            false => ("", "Authorize this client, or send a personal token as `Authorization: Bearer`."),
        };
        let challenge = Some(format!(r#"Bearer resource_metadata="{metadata}", scope="{}"{error}"#, resource.key()));
        Self { challenge, ..Self::new(StatusCode::UNAUTHORIZED, reason) }
    }
}

impl From<plure_service::Error> for Rejected {
    fn from(error: plure_service::Error) -> Self {
        let status = match error {
            plure_service::Error::TooMany(_) => StatusCode::TOO_MANY_REQUESTS,
            _ => StatusCode::SERVICE_UNAVAILABLE,
        };
        Self { status, error: shapes::limit_or_internal(error).into(), challenge: None }
    }
}

impl From<Refusal> for Rejected {
    fn from(refusal: Refusal) -> Self {
        Self::new(refusal.status(), refusal.to_string())
    }
}

impl IntoResponse for Rejected {
    fn into_response(self) -> Response {
        let challenge = AppendHeaders(self.challenge.map(|challenge| (header::WWW_AUTHENTICATE, challenge)));
        (self.status, challenge, Json(json!({"jsonrpc": "2.0", "error": self.error}))).into_response()
    }
}

pub async fn caller(shared: &Shared, resource: Resource, request: &Parts) -> Result<Exchange, Rejected> {
    let (endpoints, headers) = (&shared.endpoints, &request.headers);
    check_host_and_origin(shared, request)?;
    let unauthorized = |had_token| Rejected::unauthorized(&endpoints.public_url, resource, had_token);
    single(headers, &header::AUTHORIZATION)?;
    let token = crate::bearer(headers).ok_or_else(|| unauthorized(false))?.into();

    let version = headers.get(PROTOCOL_VERSION).map(|version| version.as_bytes());
    let is_sessionless = version.is_some_and(|version| version >= ProtocolVersion::V_2026_07_28.as_str().as_bytes());
    let session = if is_sessionless { None } else { single(headers, &SESSION_ID)?.map(str::to_owned) };
    let decoded = |name| AgentHeader::of(&percent_encoding::percent_decode_str(name).decode_utf8_lossy());
    let header = single(headers, &AGENT)?.map(decoded).unwrap_or_default();

    let presented = Presented { token, resource, session, header };
    match calls::resolve(&endpoints.service, &presented).await? {
        Ok(caller) => {
            let (opened, span) = (OnceLock::new(), tracing::Span::current());
            Ok(Exchange {
                endpoints: endpoints.clone(),
                presented,
                caller,
                is_sessionless,
                opened,
                span,
                _room: Room::default(),
            })
        }
        Err(Rejection::Token) => Err(unauthorized(true)),
        Err(Rejection::Session) => {
            Err(Rejected::new(StatusCode::NOT_FOUND, "There is no such session. Start a new one with `initialize`."))
        }
    }
}

/// A header that cannot be read is refused: to pass over `X-Plure-Agent` would be to drop its limits.
pub fn single<'a>(headers: &'a HeaderMap, name: &HeaderName) -> Result<Option<&'a str>, Rejected> {
    let mut values = headers.get_all(name).iter().map(|value| str::from_utf8(value.as_bytes()));
    match (values.next().transpose(), values.next()) {
        (Ok(value), None) => Ok(value),
        _ => Err(Rejected::new(StatusCode::BAD_REQUEST, format!("Send the header {name} once, and in ASCII."))),
    }
}

/// Against DNS rebinding, which needs a name of the attacker's own. An address or `localhost` is no such name.
fn check_host_and_origin(shared: &Shared, request: &Parts) -> Result<(), Rejected> {
    let public_url = &shared.endpoints.public_url;
    let authority = single(&request.headers, &header::HOST)?.or(request.uri.authority().map(Authority::as_str));
    let is_ours = |authority: Authority| {
        let host = authority.host();
        [&shared.public_host, "localhost"].iter().any(|ours| host.eq_ignore_ascii_case(ours))
            || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
    };
    if !authority.and_then(|authority| authority.parse().ok()).is_some_and(is_ours) {
        return Err(Rejected::new(
            StatusCode::FORBIDDEN,
            format!("The Host is not this server's, which is {public_url}."),
        ));
    }
    match single(&request.headers, &header::ORIGIN)? {
        Some(origin) if shared.endpoints.allowed_origins.iter().any(|allowed| allowed == origin) => Ok(()),
        Some(origin) if origin != public_url && origin.split_once("://").map(|(_, rest)| rest) != authority => {
            Err(Rejected::new(StatusCode::FORBIDDEN, "Pages of this origin are not in PLURE_ALLOWED_ORIGINS."))
        }
        _ => Ok(()),
    }
}

pub async fn body(shared: &Shared, resource: Resource, request: &Parts, body: Body) -> Result<(Bytes, Room), Rejected> {
    let sender = async {
        let caller = Box::pin(caller(shared, resource, request)).await.ok()?.caller;
        let tenant = caller.tenant().map_or(TenantId::PLATFORM, |tenant| tenant.id);
        Some(Sender { tenant, person: Some(caller.person().id) })
    };
    let (bytes, mut room) = plure_bodies::receive(body, SIZE_LIMIT, sender).await?;
    let shape: Shape = serde_json::from_slice(&bytes).map_err(|error| Rejected {
        status: StatusCode::BAD_REQUEST,
        error: ErrorData::parse_error(format!("The body is not JSON: {error}."), None).into(),
        challenge: None,
    })?;
    room.add_values(shape.values())?;
    shape.check().map_err(|why| Rejected::new(StatusCode::BAD_REQUEST, why.to_string()))?;
    Ok((bytes, room))
}
