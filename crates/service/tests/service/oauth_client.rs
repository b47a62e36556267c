//! An OAuth client, as the service sees one.

use std::collections::HashMap;

use plure_domain::grant::Resource;
use plure_service::{
    Result, Service,
    calls::{self, AgentHeader, Presented},
    grants::Choices,
    oauth::{
        Failure, Parameters, Throttle,
        clients::{self, Credentials},
        consent::{self, Request},
        tokens::{self, Issued},
    },
};
use serde_json::{Value, json};

use crate::support::Caller;

pub const ISSUER: &str = "https://admin.example";
pub const REDIRECT: &str = "http://localhost:4000/callback";
/// RFC 7636's example.
const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";

/// Parameters in place of the usual ones. An empty value leaves one out.
pub type Changes<'a> = &'a [(&'a str, &'a str)];

pub struct Client {
    pub service: Service,
    pub credentials: Credentials,
}

fn parameters(usual: Changes<'_>, changes: Changes<'_>) -> Parameters {
    let kept = usual.iter().filter(|(name, _)| changes.iter().all(|(changed, _)| changed != name));
    let mut encoded = url::form_urlencoded::Serializer::new(String::new());
    Parameters::decode(encoded.extend_pairs(kept.chain(changes)).finish().as_bytes())
}

pub fn query_of(url: &str) -> HashMap<String, String> {
    url::Url::parse(url).unwrap().query_pairs().into_owned().collect()
}

/// OAuth's code for the refusal.
#[track_caller]
pub fn error<T>(result: Result<T, Failure>) -> &'static str {
    match result {
        Err(Failure::Refused(refusal)) => refusal.code,
        Err(other) => panic!("expected a refusal, got {other:?}"),
        Ok(_) => panic!("expected a refusal"),
    }
}

/// Who an endpoint takes the token's bearer for.
pub async fn bearer(service: &Service, token: &str, resource: Resource) -> Option<calls::Caller> {
    let presented = Presented { token: token.into(), resource, session: None, header: AgentHeader::Absent };
    calls::resolve(service, &presented).await.unwrap().ok()
}

impl Client {
    pub async fn public(service: &Service) -> Self {
        let metadata =
            json!({"client_name": "Editor", "redirect_uris": [REDIRECT], "token_endpoint_auth_method": "none"});
        Self::register(service, &metadata).await.unwrap()
    }

    pub async fn register(service: &Service, metadata: &Value) -> Result<Self, Failure> {
        let (throttle, body) = (Throttle::per_hour(0), metadata.to_string());
        let (credentials, _) = clients::register(service, &throttle, [127, 0, 0, 1].into(), body.as_bytes()).await?;
        Ok(Self { service: service.clone(), credentials })
    }

    pub async fn ask(&self, changes: Changes<'_>) -> Result<Request> {
        let usual = [
            ("response_type", "code"),
            ("client_id", &self.credentials.id),
            ("redirect_uri", REDIRECT),
            ("code_challenge", CHALLENGE),
            ("code_challenge_method", "S256"),
            ("resource", "https://admin.example/bc"),
            ("state", "a b&c"),
        ];
        consent::read(&self.service, ISSUER, &parameters(&usual, changes)).await
    }

    /// Where `person` is sent after agreeing, in their own tenant.
    pub async fn approved_by(&self, person: &Caller, changes: Changes<'_>, choices: Choices) -> Result<String> {
        let tenant = person.cx().await.tenant().id;
        self.ask(changes).await?.approve(person.account(), None, Some(tenant), choices).await
    }

    pub async fn code(&self, person: &Caller) -> String {
        query_of(&self.approved_by(person, &[], Choices::default()).await.unwrap())["code"].clone()
    }

    pub async fn redeem(&self, code: &str, changes: Changes<'_>) -> Result<Issued, Failure> {
        let usual = [
            ("grant_type", "authorization_code"),
            ("code", code),
            ("code_verifier", VERIFIER),
            ("redirect_uri", REDIRECT),
        ];
        tokens::exchange(&self.service, ISSUER, &self.credentials, &parameters(&usual, changes)).await
    }

    pub async fn connect(&self, person: &Caller) -> Issued {
        self.redeem(&self.code(person).await, &[]).await.unwrap()
    }

    pub async fn refresh(&self, issued: &Issued) -> Result<Issued, Failure> {
        let usual = [("grant_type", "refresh_token"), ("refresh_token", &issued.refresh_token)];
        tokens::exchange(&self.service, ISSUER, &self.credentials, &parameters(&usual, &[])).await
    }

    pub async fn revoke(&self, token: &str) {
        tokens::revoke(&self.service, &self.credentials, &parameters(&[("token", token)], &[])).await.unwrap();
    }

    pub async fn can_call(&self, issued: &Issued) -> bool {
        bearer(&self.service, &issued.access_token, Resource::Bc).await.is_some()
    }
}
