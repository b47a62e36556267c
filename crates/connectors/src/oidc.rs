//! The client's side of OpenID Connect: the authorization code flow with PKCE, over our own HTTP client.

use std::collections::BTreeMap;

use futures_util::future::BoxFuture;
use openidconnect::{
    AdditionalClaims, AsyncHttpClient, AuthType, AuthorizationCode, ClientId, ClientSecret, CsrfToken,
    EndpointMaybeSet, EndpointNotSet, EndpointSet, HttpRequest, HttpResponse, IdToken, IssuerUrl, Nonce,
    OAuth2TokenResponse, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, Scope, UserInfoClaims,
    core::{
        CoreAuthPrompt, CoreAuthenticationFlow, CoreClient, CoreClientAuthMethod, CoreGenderClaim,
        CoreJweContentEncryptionAlgorithm, CoreJwsSigningAlgorithm, CoreProviderMetadata,
    },
};
use plure_domain::{
    connection::is_protected,
    json::Shape,
    sign_on::{Challenge, Claims, Provider},
};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::http;

const ANSWER_LIMIT: usize = 1 << 20;
const CAUSE_LIMIT: usize = 400;

/// What went wrong, with its causes, for the administrator who must mend it.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

fn failed(error: impl std::error::Error) -> Error {
    let causes = std::iter::successors(error.source(), |&cause| cause.source());
    let text = causes.fold(error.to_string(), |text, cause| format!("{text}: {cause}"));
    Error(text.chars().take(CAUSE_LIMIT).collect())
}

/// The claims that the standard does not name, such as groups.
#[derive(Debug, Deserialize, Serialize)]
struct Others(BTreeMap<String, Claim>);

impl AdditionalClaims for Others {}

/// Not a `serde_json::Value`, since a token's payload cannot be shown to [`Shape`] first.
#[derive(Debug, Deserialize, Serialize)]
#[serde(untagged)]
enum Claim {
    One(String),
    Many(Vec<String>),
    Flag(bool),
    Names(BTreeMap<String, String>),
    #[serde(skip_serializing)]
    Other(serde::de::IgnoredAny),
}

impl Others {
    fn texts(&self, name: &str) -> Option<&[String]> {
        match self.0.get(name)? {
            Claim::One(text) => Some(std::slice::from_ref(text)),
            Claim::Many(texts) => Some(texts),
            _ => None,
        }
    }
}

struct Transport(http::Client);

impl<'c> AsyncHttpClient<'c> for Transport {
    type Error = http::Error;
    type Future = BoxFuture<'c, Result<HttpResponse, http::Error>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        Box::pin(async move {
            let (parts, body) = request.into_parts();
            let url = Url::parse(&parts.uri.to_string()).ok().filter(is_protected);
            let url = url.ok_or_else(|| http::Error::Failed(format!("{} is not an https address", parts.uri)))?;
            let answer = self.0.request(parts.method, &url)?.headers(parts.headers).body(body).send().await?;
            let mut response = HttpResponse::default();
            (*response.status_mut(), *response.headers_mut()) = (answer.status(), answer.headers().clone());
            *response.body_mut() = http::read(answer, ANSWER_LIMIT).await?;
            if let Ok(shape) = serde_json::from_slice::<Shape>(response.body()) {
                shape.check().map_err(|fault| http::Error::Failed(fault.to_string()))?;
            } else if response.status().is_success() {
                return Err(http::Error::Failed(format!("{url} does not answer with JSON")));
            }
            Ok(response)
        })
    }
}

/// A provider as it describes itself just now, with its current keys.
pub struct Client {
    inner: CoreClient<EndpointSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointMaybeSet, EndpointMaybeSet>,
    transport: Transport,
    has_groups_scope: bool,
    groups_claim: String,
}

impl Client {
    pub async fn discover(
        http: &http::Client,
        provider: &Provider,
        secret: &SecretString,
        redirect: String,
    ) -> Result<Self, Error> {
        let (issuer, transport) = (IssuerUrl::new(provider.issuer.clone()).map_err(failed)?, Transport(http.clone()));
        let metadata = CoreProviderMetadata::discover_async(issuer, &transport).await.map_err(failed)?;
        if !is_protected(metadata.authorization_endpoint().url()) {
            return Err(Error("its authorization endpoint is not an https address".to_owned()));
        }
        let has_groups_scope = metadata.scopes_supported().into_iter().flatten().any(|scope| **scope == "groups");
        let methods = metadata.token_endpoint_auth_methods_supported();
        let takes_basic = methods.is_none_or(|methods| methods.contains(&CoreClientAuthMethod::ClientSecretBasic));
        let (id, secret) =
            (ClientId::new(provider.client_id.clone()), ClientSecret::new(secret.expose_secret().into()));
        let inner = CoreClient::from_provider_metadata(metadata, id, Some(secret))
            .set_redirect_uri(RedirectUrl::new(redirect).map_err(failed)?)
            .set_auth_type(if takes_basic { AuthType::BasicAuth } else { AuthType::RequestBody });
        Ok(Self { inner, transport, has_groups_scope, groups_claim: provider.groups_claim.clone() })
    }

    /// With `afresh` the provider asks who is there, whatever session it has.
    pub fn authorization_url(&self, challenge: &Challenge, afresh: bool) -> Url {
        let Challenge { state, nonce, verifier } = challenge.clone();
        let scopes = ["email", "profile"].into_iter().chain(self.has_groups_scope.then_some("groups"));
        let flow = CoreAuthenticationFlow::AuthorizationCode;
        let request = (self.inner.authorize_url(flow, || CsrfToken::new(state), || Nonce::new(nonce)))
            .add_scopes(scopes.map(|scope| Scope::new(scope.to_owned())))
            .set_pkce_challenge(PkceCodeChallenge::from_code_verifier_sha256(&PkceCodeVerifier::new(verifier)));
        if afresh { request.add_prompt(CoreAuthPrompt::Login) } else { request }.url().0
    }

    /// Trades the code for an ID token, and checks its signature, issuer, audience, expiry and nonce.
    pub async fn redeem(&self, code: &str, challenge: &Challenge) -> Result<Claims, Error> {
        let request = self.inner.exchange_code(AuthorizationCode::new(code.to_owned())).map_err(failed)?;
        let request = request.set_pkce_verifier(PkceCodeVerifier::new(challenge.verifier.clone()));
        let answer = request.request_async(&self.transport).await.map_err(failed)?;
        let token = answer.extra_fields().id_token().ok_or_else(|| Error("it sent no ID token".to_owned()))?;
        let token: IdToken<Others, CoreGenderClaim, CoreJweContentEncryptionAlgorithm, CoreJwsSigningAlgorithm> =
            token.to_string().parse().map_err(failed)?;
        let nonce = Nonce::new(challenge.nonce.clone());
        let said = token.into_claims(&self.inner.id_token_verifier(), &nonce).map_err(failed)?;

        // Many providers keep the token small, and say the rest here.
        let mut more: Option<Result<UserInfoClaims<Others, CoreGenderClaim>, Error>> = None;
        if (said.email().is_none() || said.additional_claims().texts(&self.groups_claim).is_none())
            && let Ok(request) = self.inner.user_info(answer.access_token().clone(), Some(said.subject().clone()))
        {
            more = Some(request.request_async(&self.transport).await.map_err(failed));
        }
        let (more, others) = (more.transpose(), said.additional_claims());
        let (more, failure) = (more.as_ref().ok().and_then(Option::as_ref), more.as_ref().err().map(Error::to_string));
        // For someone in very many groups, Entra says only where a list could be had.
        let is_cut =
            matches!(others.0.get("_claim_names"), Some(Claim::Names(all)) if all.contains_key(&self.groups_claim));
        let unread = is_cut.then(|| "there are too many for the token".to_owned()).or(failure);
        // Entra says that it has verified an address by a claim of its own.
        let is_domain_verified = matches!(others.0.get("xms_edov"), Some(Claim::Flag(true)));
        let (email, is_email_verified) = (said.email().map(|email| (&**email, said.email_verified())))
            .or_else(|| Some((&**more?.email()?, more?.email_verified())))
            .map(|(email, is_verified)| (email.clone(), is_verified.unwrap_or(is_domain_verified)))
            .or_else(|| Some((said.preferred_username()?.to_string(), false)))
            .unwrap_or_default();
        let name = said.name().or_else(|| more?.name()).and_then(|name| name.get(None));
        let groups = others.texts(&self.groups_claim).or_else(|| more?.additional_claims().texts(&self.groups_claim));
        Ok(Claims {
            subject: said.subject().to_string(),
            object_id: others.texts("oid").and_then(|ids| ids.first().cloned()),
            name: name.map(|name| name.to_string()).unwrap_or_default(),
            groups_unread: unread.filter(|_| groups.is_none()),
            groups: groups.into_iter().flatten().cloned().collect(),
            email,
            is_email_verified,
        })
    }
}
