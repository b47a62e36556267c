//! The OAuth 2.1 authorization server: its clients, consent, and the tokens that stand for a grant.
//!
//! What it tells a client is plain English, in OAuth's own form. What it tells a person is a [`plure_domain::Message`].

pub mod clients;
pub mod consent;
pub mod documents;
pub mod registered;
pub mod tokens;

mod redirect;
mod throttle;

use plure_domain::{Keyed, grant::Resource};
pub use redirect::Redirect;
pub use throttle::Throttle;
use url::Url;

use crate::Error;

pub const AUTHORIZE_PATH: &str = "/oauth/authorize";
pub const TOKEN_PATH: &str = "/oauth/token";
/// The page to which [`AUTHORIZE_PATH`] leads.
pub const CONSENT_PATH: &str = "/consent";

/// An `error` of RFC 6749, 7591 or 8707, with its `error_description`.
#[derive(Clone, Debug, PartialEq)]
pub struct Refusal {
    pub code: &'static str,
    pub description: String,
}

impl Refusal {
    pub fn new(code: &'static str, description: impl Into<String>) -> Self {
        Self { code, description: description.into() }
    }
}

#[derive(Debug)]
pub enum Failure {
    Refused(Refusal),
    Service(Error),
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Service(error.into())
    }
}

/// A request's query or form. An empty value is as good as none, and none may come twice (RFC 6749, 3.1).
#[derive(Clone, Default)]
pub struct Parameters(Vec<(String, String)>);

impl Parameters {
    pub fn decode(encoded: &[u8]) -> Self {
        Self(url::form_urlencoded::parse(encoded).into_owned().filter(|(_, value)| !value.is_empty()).collect())
    }

    pub fn optional(&self, name: &str) -> Result<Option<&str>, Refusal> {
        let mut values = self.0.iter().filter(|(key, _)| key == name).map(|(_, value)| value.as_str());
        match (values.next(), values.next()) {
            (value, None) => Ok(value),
            _ => Err(Refusal::new("invalid_request", format!("{name} was sent more than once."))),
        }
    }

    fn required(&self, name: &str) -> Result<&str, Refusal> {
        self.optional(name)?.ok_or_else(|| Refusal::new("invalid_request", format!("{name} is missing.")))
    }

    /// The endpoint that `resource` names (RFC 8707). The server's own address names none in particular.
    fn resource(&self, issuer: &str) -> Result<Option<Resource>, Refusal> {
        let Some(typed) = self.optional("resource")? else { return Ok(None) };
        let url = Url::parse(typed).map(String::from).unwrap_or_default();
        let path = url.strip_prefix(issuer).map(|path| path.strip_suffix('/').unwrap_or(path));
        match (path, path.and_then(|path| Resource::from_key(path.strip_prefix('/')?))) {
            (Some(""), resource) | (_, resource @ Some(_)) => Ok(resource),
            _ => Err(Refusal::new("invalid_target", format!("resource must be an endpoint such as {issuer}/bc."))),
        }
    }
}
