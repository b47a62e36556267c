//! Tokens by the client credentials grant (RFC 6749 section 4.4), kept until shortly before they expire.

use std::time::{Duration, Instant};

use plure_domain::connection::erp::EntraApp;
use secrecy::{ExposeSecret, SecretString};
use tokio::{sync::Mutex, time::timeout};
use url::Url;

use super::{Error, Result, cause, excerpt, parse_json, remote::LONGEST_QUEUE};
use crate::http::{self, Method, header::HeaderValue};

const ANSWER_LIMIT: usize = 64 * 1024;
/// A token must outlast the call that takes it.
const MARGIN: Duration = Duration::from_secs(120);
const LONGEST_LIFE: u64 = 24 * 3600;

pub struct Entra {
    app: EntraApp,
    secret: SecretString,
    scope: String,
    /// Held while a token is fetched, so that simultaneous calls share one sign-in.
    token: Mutex<Option<(HeaderValue, Instant)>>,
}

impl Entra {
    /// `resource` is the service that the tokens are for.
    pub fn new(app: &EntraApp, secret: SecretString, resource: &str) -> Self {
        Self { app: app.clone(), secret, scope: format!("{resource}/.default"), token: Mutex::default() }
    }

    /// An `Authorization` header. `refused` is one that the service has just turned down.
    pub(super) async fn header(&self, http: &http::Client, refused: Option<&HeaderValue>) -> Result<HeaderValue> {
        let mut token = timeout(LONGEST_QUEUE, self.token.lock()).await.map_err(|_| Error::Busy)?;
        match &*token {
            Some((header, until)) if Instant::now() < *until && Some(header) != refused => Ok(header.clone()),
            _ => Ok(token.insert(self.sign_in(http).await?).0.clone()),
        }
    }

    async fn sign_in(&self, http: &http::Client) -> Result<(HeaderValue, Instant)> {
        let unreachable = Error::SignInUnreachable;
        let url = Url::parse(&self.app.token_url()).map_err(|error| unreachable(error.to_string()))?;
        let form = [
            ("grant_type", "client_credentials"),
            ("client_id", &self.app.client_id),
            ("client_secret", self.secret.expose_secret()),
            ("scope", &self.scope),
        ];
        let request = http.request(Method::POST, &url).map_err(|error| unreachable(cause(error)))?;
        let (asked_at, response) = (Instant::now(), request.form(&form).send().await);
        let response = response.map_err(|error| unreachable(cause(error)))?;
        let status = response.status();
        let body = http::read(response, ANSWER_LIMIT).await.map_err(|error| unreachable(cause(error)))?;
        let answer = parse_json(&body).unwrap_or_default();

        if let Some(message) = answer["error_description"].as_str().filter(|_| status.is_client_error()) {
            let message = excerpt(&message.replace(self.secret.expose_secret(), "…"));
            return Err(Error::SignInRefused { code: answer["error_codes"][0].as_u64(), message });
        }
        let header = answer["access_token"].as_str().and_then(|token| format!("Bearer {token}").parse().ok());
        let mut header: HeaderValue =
            header.ok_or_else(|| unreachable(format!("the answer has status {}, and no token", status.as_u16())))?;
        header.set_sensitive(true);
        let life = Duration::from_secs(answer["expires_in"].as_u64().unwrap_or(0).min(LONGEST_LIFE));
        Ok((header, asked_at + life.saturating_sub(MARGIN)))
    }
}
