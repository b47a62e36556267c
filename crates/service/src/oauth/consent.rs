//! An authorization request, and a person's answer to it.
//!
//! Nothing is stored until they agree: the request travels in the page's address, and is checked again each time.

use plure_domain::{
    AgentId, Keyed, TenantId,
    grant::{Registration, Resource},
    msg,
    sign_on::Gate,
};

use super::{Parameters, Redirect, Refusal, clients, documents};
use crate::{
    Account, MINUTE, Tenant, copilot,
    grants::{self, Choices, Wanted},
    secrets::{digest, random_token},
    store::{authorization_code, client, prelude::*},
};

const CODE_LIFETIME: Millis = 5 * MINUTE;
/// SHA-256 in unpadded base64.
const CHALLENGE_LENGTH: usize = 43;

/// From a known client, with a redirect of its own: so it can be answered, if only with an error.
pub struct Request {
    client: client::Model,
    pub redirect: Redirect,
    state: Option<String>,
    issuer: String,
    terms: Result<Terms, Refusal>,
    pin: Option<AgentId>,
}

struct Terms {
    challenge: String,
    resource: Option<Resource>,
}

/// A refusal here is for the person's eyes only: there is nowhere safe to send it (RFC 6749, 4.1.2.1).
pub async fn read(service: &Service, issuer: &str, parameters: &Parameters) -> Result<Request> {
    let id = parameters.required("client_id").unwrap_or_default();
    let is_current = |client: &client::Model| {
        client.fresh_until.is_none_or(|until| until + documents::TIME_TO_CONSENT > service.now())
    };
    let Some(client) = clients::find(&service.db.reader, id).await?.filter(is_current) else {
        return Err(Error::refused(match documents::address(id) {
            Some(url) => msg!(
                "There is no valid, current description of this client from {host}. Start again from the client.",
                host = url.authority()
            ),
            None => msg!("This server does not know the client. Remove the server from the client, and add it again."),
        }));
    };
    let asked = parameters.optional("redirect_uri").ok();
    let redirect = asked.and_then(|asked| Redirect::among(&client.redirect_uris.0, asked)).ok_or_else(|| {
        Error::refused(msg!("This link leads to an address that {client} has not registered.", client = &client.name))
    })?;
    let state = parameters.optional("state").ok().flatten().map(str::to_owned);
    let (mut terms, mut pin) = (terms(issuer, parameters), None);
    if client.registration.0 == Registration::Copilot {
        let gone = || Error::refused(msg!("The agent of {client} has been deleted.", client = &client.name));
        let of = copilot::pin_of(&service.db.reader, id).await?.ok_or_else(gone)?;
        (terms, pin) = (terms.and_then(|terms| terms.only_for(of.endpoint.into())), Some(of.agent));
    }
    Ok(Request { client, redirect, state, issuer: issuer.to_owned(), terms, pin })
}

impl Terms {
    fn only_for(self, only: Resource) -> Result<Self, Refusal> {
        if self.resource.is_some_and(|asked| asked != only) {
            return Err(Refusal::new("invalid_target", format!("This client works on {} only.", only.path())));
        }
        Ok(Self { resource: Some(only), ..self })
    }
}

fn terms(issuer: &str, parameters: &Parameters) -> Result<Terms, Refusal> {
    parameters.optional("state")?;
    if parameters.required("response_type")? != "code" {
        return Err(Refusal::new("unsupported_response_type", "response_type must be code."));
    }
    let challenge = parameters.required("code_challenge")?;
    let is_base64 = challenge.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    if parameters.required("code_challenge_method")? != "S256" || challenge.len() != CHALLENGE_LENGTH || !is_base64 {
        return Err(Refusal::new("invalid_request", "code_challenge must be made by S256."));
    }
    // Each endpoint's key is also a scope, for clients that cannot send a resource. Other scopes mean nothing.
    let scopes = parameters.optional("scope")?.unwrap_or_default().split(' ');
    let by_scope = <[_; 1]>::try_from(scopes.filter_map(Resource::from_key).collect::<Vec<_>>()).ok();
    let resource = parameters.resource(issuer)?.or(by_scope.map(|[only]| only));
    Ok(Terms { challenge: challenge.to_owned(), resource })
}

impl Request {
    pub fn client_name(&self) -> &str {
        &self.client.name
    }

    pub fn registration(&self) -> Registration {
        self.client.registration.0
    }

    /// The host that serves the client's metadata document.
    pub fn publisher(&self) -> Option<String> {
        documents::address(&self.client.id).map(|url| url.authority().to_owned())
    }

    /// What is wrong with it, so that it cannot be agreed to.
    pub fn fault(&self) -> Option<&Refusal> {
        self.terms.as_ref().err()
    }

    /// `None` leaves the choice of endpoint to the person.
    pub fn resource(&self) -> Option<Resource> {
        self.terms.as_ref().ok()?.resource
    }

    /// The agent to which every grant to this client is locked, leaving the person no choice.
    pub fn pin(&self) -> Option<AgentId> {
        self.pin
    }

    fn may_enter(&self, tenant: TenantId) -> bool {
        self.client.tenant_id.is_none_or(|only| only == tenant)
    }

    /// Those for which `account` can authorize this client.
    pub fn tenants<'a>(&self, account: &'a Account) -> Vec<&'a Tenant> {
        account.open_tenants().filter(|tenant| self.may_enter(tenant.id)).collect()
    }

    /// Those for which `account` could, once through their gates.
    pub fn gated_tenants<'a>(&self, account: &'a Account) -> Vec<(&'a Tenant, Gate)> {
        account.gated_tenants().filter(|(tenant, _)| self.may_enter(tenant.id)).collect()
    }

    /// Every answer names this server, so that a client of several cannot be confused (RFC 9207).
    fn answer(&self, pairs: &[(&str, &str)]) -> String {
        let state = self.state.as_deref().map(|state| ("state", state));
        self.redirect.with(pairs.iter().copied().chain(state).chain([("iss", self.issuer.as_str())]))
    }

    /// Where to send the browser without a code: with the request's fault, or else with the person's no.
    pub fn decline(&self) -> String {
        let denied = Refusal::new("access_denied", "The person did not authorize this client.");
        let Refusal { code, description } = self.fault().unwrap_or(&denied);
        self.answer(&[("error", code), ("error_description", description)])
    }

    /// Makes the grant. Returns where to send the browser with its code.
    ///
    /// `endpoint` counts only if the client named none, and `tenant` not for `/super`.
    pub async fn approve(
        &self,
        account: &Account,
        endpoint: Option<Resource>,
        tenant: Option<TenantId>,
        choices: Choices,
    ) -> Result<String> {
        let (service, terms) = (&account.service, self.terms.as_ref().map_err(|_| Error::NotFound)?);
        let choices =
            self.pin.map_or(choices, |agent| Choices { agent: Some(agent), lock: true, ..Choices::default() });
        let unchosen = |field| Error::invalid(field, msg!("Choose one of the options."));
        let resource = terms.resource.or(endpoint).ok_or_else(|| unchosen("endpoint"))?;
        let tenant = if resource == Resource::Super { Some(TenantId::PLATFORM) } else { tenant };
        let tenant = tenant.ok_or_else(|| unchosen("tenant"))?;
        if !choices.other_tenants.iter().chain([&tenant]).all(|tenant| self.may_enter(*tenant)) {
            return Err(Error::NotFound);
        }
        account.check_opens(choices.other_tenants.iter().copied().chain([tenant]))?;

        let db = service.db.write().await?;
        if self.client.expires_at.is_some() {
            let kept = client::ActiveModel { expires_at: Set(None), ..self.client.clone().into() };
            kept.update(&db).await?;
        }
        let (client_id, name) = (Some(self.client.id.clone()), self.client.name.clone());
        let wanted = Wanted { user: account.id, client_id, name, resource, tenant, choices, lifetime: CODE_LIFETIME };
        let (grant, code) = (grants::open(service, &db, wanted).await?, random_token());
        let row = authorization_code::Model {
            hash: digest(&code),
            grant_id: grant.id,
            redirect_uri: self.redirect.typed.clone(),
            challenge: terms.challenge.clone(),
            expires_at: grant.expires_at,
            spent: false,
        };
        insert(&db, row).await?;
        db.commit().await?;
        Ok(self.answer(&[("code", &code)]))
    }
}
