//! Clients: how one registers itself (RFC 7591), and how one proves who it is.

use std::net::IpAddr;

use plure_domain::{
    Problems,
    grant::{NAME_LIMIT, Registration},
    text_diff::is_hidden,
};
use serde::{Deserialize, Serialize};

use super::{Failure, Redirect, Refusal, Throttle};
use crate::{
    DAY,
    secrets::{digest, random_token},
    store::{client, prelude::*},
};

pub const AUTH_METHODS: [&str; 3] = ["none", "client_secret_basic", "client_secret_post"];
/// How long a client that nobody has authorized is remembered.
const UNUSED_LIFETIME: Millis = 30 * DAY;

/// What a client says of itself. Whatever else it says is ignored.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Metadata {
    pub client_name: Option<String>,
    #[serde(default)]
    pub redirect_uris: Vec<String>,
    pub token_endpoint_auth_method: Option<String>,
}

/// The secret cannot be read again.
#[derive(Clone, Default)]
pub struct Credentials {
    pub id: String,
    pub secret: Option<String>,
}

impl Credentials {
    pub(crate) fn generate(with_secret: bool) -> Self {
        Self { id: uuid::Uuid::now_v7().to_string(), secret: with_secret.then(random_token) }
    }
}

impl Metadata {
    /// A row for a client whose problems, if it has any, are named by the fields of `self`.
    pub(crate) fn to_row(
        &self,
        registration: Registration,
        credentials: &Credentials,
        now: Millis,
    ) -> Result<client::Model, Problems> {
        // A person decides by this name, so it must be what it looks like.
        let mut name = self.client_name.as_deref().unwrap_or("Unnamed client").replace(is_hidden, "");
        let mut problems = Problems::default();
        problems.check_name("client_name", &mut name, NAME_LIMIT);
        if let Err(message) = Redirect::check_all(&self.redirect_uris) {
            problems.add("redirect_uris", message);
        }
        problems.or_ok()?;
        Ok(client::Model {
            id: credentials.id.clone(),
            registration: Key(registration),
            name,
            redirect_uris: Json(self.redirect_uris.clone()),
            secret_hash: credentials.secret.as_deref().map(digest),
            tenant_id: None,
            created_at: now,
            fresh_until: None,
            expires_at: Some(now + UNUSED_LIFETIME),
        })
    }
}

pub(super) fn bad_metadata(description: impl ToString) -> Refusal {
    Refusal::new("invalid_client_metadata", description.to_string())
}

/// `body` is the request's JSON. Returns what was registered. No log has a row for it: it gives no access yet.
pub async fn register(
    service: &Service,
    throttle: &Throttle,
    from: IpAddr,
    body: &[u8],
) -> Result<(Credentials, Metadata), Failure> {
    throttle.count(from)?;
    let mut metadata: Metadata = serde_json::from_slice(body).map_err(bad_metadata)?;
    let method = metadata.token_endpoint_auth_method.get_or_insert_with(|| "client_secret_basic".to_owned());
    if !AUTH_METHODS.contains(&method.as_str()) {
        return Err(bad_metadata(format!("token_endpoint_auth_method must be {}.", AUTH_METHODS.join(" or "))).into());
    }
    let credentials = Credentials::generate(method != "none");
    let row = metadata.to_row(Registration::Dynamic, &credentials, service.now()).map_err(|problems| {
        let is_about_redirects = problems.on("redirect_uris").next().is_some();
        if is_about_redirects {
            Refusal::new("invalid_redirect_uri", problems.to_string())
        } else {
            bad_metadata(problems)
        }
    })?;
    metadata.client_name = Some(row.name.clone());
    insert(&service.db.writer, row).await?;
    Ok((credentials, metadata))
}

pub(super) async fn find(db: &impl ConnectionTrait, id: &str) -> Result<Option<client::Model>> {
    // PostgreSQL fails on a NUL even in a comparison.
    if id.contains('\0') {
        return Ok(None);
    }
    Ok(client::Entity::find_by_id(id).one(db).await?)
}

pub(super) async fn authenticate(service: &Service, credentials: &Credentials) -> Result<client::Model, Failure> {
    let secret_hash = credentials.secret.as_deref().map(digest);
    let client = find(&service.db.reader, &credentials.id).await?.filter(|client| client.secret_hash == secret_hash);
    Ok(client.ok_or_else(|| Refusal::new("invalid_client", "The client is unknown, or its secret is wrong."))?)
}
