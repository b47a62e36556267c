//! Signing in to another MCP server. rmcp does the discovery, registration, PKCE and issuer checks; every request of
//! its goes through our client, and what it must remember is handed back to be stored encrypted.

use std::sync::Arc;

use openidconnect::{HttpResponse, OAuth2TokenResponse};
use plure_domain::connection::is_protected;
use rmcp::transport::auth::{
    AuthError, AuthorizationManager, CredentialStore, InMemoryCredentialStore, InMemoryStateStore, OAuthClientConfig,
    OAuthHttpClient, OAuthHttpClientFuture, OAuthHttpRequest, StateStore, StoredAuthorizationState, StoredCredentials,
};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use url::Url;

use super::Credential;
use crate::http;

const ANSWER_LIMIT: usize = 1024 * 1024;
/// A token this close to its end is renewed first, so that it does not run out on the way.
const MARGIN_SECONDS: u64 = 30;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the sign-in has expired or was revoked")]
    Ended,
    #[error("{0:.400}")]
    Failed(String),
}

impl From<AuthError> for Error {
    fn from(error: AuthError) -> Self {
        match error {
            AuthError::AuthorizationRequired | AuthError::TokenRefreshRejected(_) => Self::Ended,
            AuthError::DiscoveryRequestFailed { url, source } => Self::Failed(format!("{url}: {source}")),
            other => Self::Failed(other.to_string()),
        }
    }
}

/// Who we are to the authorization server.
#[derive(Clone, Serialize, Deserialize)]
pub struct Registration {
    /// Empty to register anew.
    pub client_id: String,
    pub client_secret: Option<String>,
    pub redirect_uri: String,
    /// See [`Server::origin`]. Neither the secret nor a token is sent to another.
    pub origin: String,
}

/// A sign-in that has been begun.
pub struct Attempt {
    /// Where the person signs in.
    pub url: Url,
    pub state: String,
    /// What [`Server::finish`] needs.
    pub kept: SecretString,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Tokens {
    registration: Registration,
    credentials: StoredCredentials,
}

fn to_secret(value: &impl Serialize) -> Result<SecretString, Error> {
    serde_json::to_string(value).map(SecretString::from).map_err(|error| Error::Failed(error.to_string()))
}

impl Tokens {
    /// For a client that an administrator registered, whose secret may have been replaced since the sign-in.
    pub fn use_client_secret(&mut self, secret: Option<&SecretString>) {
        self.registration.client_secret = secret.map(|secret| secret.expose_secret().to_owned());
    }

    pub fn from_secret(secret: &SecretString) -> Option<Self> {
        serde_json::from_str(secret.expose_secret()).ok()
    }

    pub fn to_secret(&self) -> Result<SecretString, Error> {
        to_secret(self)
    }

    /// `None` once they must be renewed.
    pub fn credential(&self) -> Option<Credential> {
        let response = self.credentials.token_response.as_ref()?;
        let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let age = now.saturating_sub(self.credentials.token_received_at.unwrap_or(now));
        let life = response.expires_in().map_or(u64::MAX, |life| life.as_secs());
        Credential::bearer(response.access_token().secret()).filter(|_| age < life - MARGIN_SECONDS.min(life / 2))
    }
}

struct Checked(http::Client);

impl OAuthHttpClient for Checked {
    fn execute(&self, request: OAuthHttpRequest) -> OAuthHttpClientFuture<'_> {
        Box::pin(async move {
            let (parts, body) = request.request.into_parts();
            let url = Some(parts.uri.to_string().parse()?).filter(is_protected).ok_or("the address is not https")?;
            let request = self.0.request(parts.method, &url)?;
            let response = request.headers(parts.headers).body(body).send().await.map_err(http::Error::from)?;
            let mut answer = HttpResponse::default();
            (*answer.status_mut(), *answer.headers_mut()) = (response.status(), response.headers().clone());
            *answer.body_mut() = http::read(response, ANSWER_LIMIT).await?;
            Ok(answer)
        })
    }
}

/// The authorization server of one MCP server.
pub struct Server {
    /// Of its token endpoint, which is who receives the client's secret.
    pub origin: String,
    manager: AuthorizationManager,
    states: InMemoryStateStore,
    credentials: InMemoryCredentialStore,
}

impl Server {
    pub async fn discover(http: &http::Client, mcp_server: &Url) -> Result<Self, Error> {
        let client = Arc::new(Checked(http.clone()));
        let mut manager = AuthorizationManager::new_with_oauth_http_client(mcp_server.clone(), client).await?;
        let found = manager.resolve_metadata().await?;
        if !found.source.is_discovered() {
            return Err(Error::Failed("the server publishes no OAuth metadata".into()));
        }
        let origin =
            Url::parse(&found.metadata.token_endpoint).map_err(AuthError::from)?.origin().ascii_serialization();
        manager.set_metadata(found.metadata);
        let (states, credentials) = (InMemoryStateStore::new(), InMemoryCredentialStore::new());
        manager.set_state_store(states.clone());
        manager.set_credential_store(credentials.clone());
        Ok(Self { origin, manager, states, credentials })
    }

    fn present_as(&mut self, registration: &Registration) -> Result<(), Error> {
        if registration.origin != self.origin {
            return Err(Error::Ended);
        }
        let mut config = OAuthClientConfig::new(&registration.client_id, &registration.redirect_uri);
        config.client_secret.clone_from(&registration.client_secret);
        Ok(self.manager.configure_client(config.with_application_type("web"))?)
    }

    /// With no `scopes`, it asks for those that the server names.
    pub async fn begin(mut self, mut registration: Registration, scopes: &str) -> Result<Attempt, Error> {
        let named = self.manager.select_scopes(None, &[]);
        let scopes: Vec<_> = match scopes.is_empty() {
            true => named.iter().map(String::as_str).collect(),
            false => scopes.split_whitespace().collect(),
        };
        self.present_as(&registration)?;
        if registration.client_id.is_empty() {
            let given = self.manager.register_client("Plur-e", &registration.redirect_uri, &scopes).await?;
            (registration.client_id, registration.client_secret) = (given.client_id, given.client_secret);
        }
        let url = self.manager.get_authorization_url(&scopes).await?.parse::<Url>().ok();
        let url = url.filter(is_protected);
        let url = url.ok_or_else(|| Error::Failed("its sign-in page is not an https address".into()))?;
        let state = url.query_pairs().filter(|(name, _)| name == "state").last().unwrap_or_default().1.into_owned();
        let kept = to_secret(&(registration, self.states.load(&state).await?))?;
        Ok(Attempt { url, state, kept })
    }

    pub async fn finish(mut self, kept: &SecretString, code: &str, issuer: Option<&str>) -> Result<Tokens, Error> {
        let (registration, state): (Registration, StoredAuthorizationState) =
            serde_json::from_str(kept.expose_secret()).map_err(|_| Error::Ended)?;
        self.present_as(&registration)?;
        self.states.save(&state.csrf_token, state.clone()).await?;
        self.manager.exchange_code_for_token_with_issuer(code, &state.csrf_token, issuer).await?;
        self.tokens(registration).await
    }

    pub async fn renew(mut self, tokens: Tokens) -> Result<Tokens, Error> {
        self.present_as(&tokens.registration)?;
        self.credentials.save(tokens.credentials).await?;
        self.manager.refresh_token().await?;
        self.tokens(tokens.registration).await
    }

    async fn tokens(self, registration: Registration) -> Result<Tokens, Error> {
        Ok(Tokens { registration, credentials: self.credentials.load().await?.ok_or(Error::Ended)? })
    }
}
