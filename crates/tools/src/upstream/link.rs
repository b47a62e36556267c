//! A person's open line to one server: its session, and the credential that goes with each request.
//!
//! Each person has a session of their own even under a shared credential, since a server may keep state in it.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use plure_connectors::mcp::{
    self, Listener, Request, Session,
    oauth::{self, Tokens},
};
use plure_domain::{ConnectionId, UserId, connection::upstream::Auth};
use plure_service::{
    Error,
    connections::Credential,
    upstream::{Keeper, Renewal},
};
use secrecy::ExposeSecret;
use serde_json::Value;
use url::Url;

use super::follow::Notices;
use crate::Outside;

const IDLE_LIMIT: Duration = Duration::from_secs(30 * 60);
const RENEWAL_LIMIT: Duration = Duration::from_secs(35);
const RENEWAL_POLL: Duration = Duration::from_millis(250);

pub enum Fault {
    Server(mcp::Error),
    NotSignedIn,
    /// Nothing was sent, for this reason.
    Credential(String),
    Ours(Error),
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Ours(error)
    }
}

type Owner = (ConnectionId, UserId);

#[derive(Default)]
pub struct Links {
    pub outside: Outside,
    pub notices: Notices,
    /// Each with when it was last used.
    open: Mutex<HashMap<Owner, (Arc<Link>, Instant)>>,
}

pub struct Link {
    http: plure_connectors::http::Client,
    url: Url,
    stored: Arc<Credential>,
    pub session: Session,
    /// With the keeper's stamp when they were loaded. Held while they are renewed, so that calls wait for that.
    tokens: tokio::sync::Mutex<Option<(Option<i64>, Tokens)>>,
}

impl Links {
    pub fn new(outside: &Outside) -> Self {
        Self { outside: outside.clone(), ..Self::default() }
    }

    pub fn of(&self, stored: &Arc<Credential>, person: UserId) -> Result<Arc<Link>, Error> {
        let (mut open, owner) = (self.open.lock(), (stored.connection.id, person));
        let is_current = |link: &Link| link.stored.connection.revision == stored.connection.revision;
        if let Some((link, used)) = open.get_mut(&owner).filter(|(link, _)| is_current(link)) {
            *used = Instant::now();
            return Ok(link.clone());
        }
        let link = Arc::new(self.fresh(stored)?);
        open.insert(owner, (link.clone(), Instant::now()));
        Ok(link)
    }

    pub fn fresh(&self, stored: &Arc<Credential>) -> Result<Link, Error> {
        let (http, url) = (self.outside.http.clone(), address_of(&stored.connection)?);
        let session = Session::new(http.clone(), url.clone());
        Ok(Link { http, url, stored: stored.clone(), session, tokens: Default::default() })
    }

    pub fn drop_idle(&self) {
        self.open.lock().retain(|_, (link, used)| used.elapsed() < IDLE_LIMIT || Arc::strong_count(link) > 1);
    }
}

pub fn address_of(connection: &plure_domain::connection::Connection) -> Result<Url, Error> {
    connection.mcp().and_then(|settings| settings.url.parse().ok()).ok_or(Error::NotFound)
}

impl Link {
    /// `refused` is one that the server has just turned down.
    pub async fn credential(
        &self,
        keeper: &Keeper,
        refused: Option<&mcp::Credential>,
    ) -> Result<mcp::Credential, Fault> {
        let settings = self.stored.connection.mcp().ok_or(Error::NotFound)?;
        let secret = self.stored.secret.as_ref().map_or("", |secret| secret.expose_secret());
        let made = match settings.auth {
            Auth::None => Some(mcp::Credential::default()),
            Auth::Bearer => mcp::Credential::bearer(secret),
            Auth::Header => mcp::Credential::header(&settings.header, secret),
            Auth::SharedOAuth | Auth::PersonalOAuth => return Box::pin(self.signed_in(keeper, refused)).await,
        };
        made.ok_or_else(|| Fault::Credential("the secret has characters that a header cannot carry".into()))
    }

    /// A token that is turned down is renewed once, and the request sent again: the server has not read it.
    pub async fn ask(&self, keeper: &Keeper, request: &Request<'_>, listener: Listener<'_>) -> Result<Value, Fault> {
        let credential = self.credential(keeper, None).await?;
        let is_oauth = self.stored.connection.mcp().is_some_and(|settings| settings.auth.is_oauth());
        match self.session.ask(&credential, request, listener).await {
            Err(mcp::Error::Unauthorized) if is_oauth => {
                let renewed = self.credential(keeper, Some(&credential)).await?;
                match Box::pin(self.session.ask(&renewed, request, listener)).await {
                    Err(mcp::Error::Unauthorized) => Err(Fault::NotSignedIn),
                    other => other.map_err(Fault::Server),
                }
            }
            other => other.map_err(Fault::Server),
        }
    }

    async fn signed_in(&self, keeper: &Keeper, refused: Option<&mcp::Credential>) -> Result<mcp::Credential, Fault> {
        let usable = |tokens: &Tokens| tokens.credential().filter(|credential| Some(credential) != refused);
        let deadline = Instant::now() + RENEWAL_LIMIT;
        let mut cached = self.tokens.lock().await;
        let current = cached.as_ref().filter(|(stamp, _)| stamp.is_some() && *stamp == keeper.stamp);
        if let Some(credential) = current.and_then(|(_, tokens)| usable(tokens)) {
            return Ok(credential);
        }
        *cached = None;
        while Instant::now() < deadline {
            let held = keeper.held().await?.ok_or(Fault::NotSignedIn)?;
            let mut tokens = Tokens::from_secret(&held.tokens).ok_or(Fault::NotSignedIn)?;
            if usable(&tokens).is_none() {
                if !keeper.claim_renewal(&held).await? {
                    tokio::time::sleep(RENEWAL_POLL).await;
                    continue;
                }
                if self.stored.connection.mcp().is_some_and(|settings| !settings.client_id.is_empty()) {
                    tokens.use_client_secret(self.stored.secret.as_ref());
                }
                // On a task of its own: a refresh token that is spent must have its successor stored.
                let renewal = renew(self.http.clone(), self.url.clone(), keeper.clone(), held, tokens);
                tokens = tokio::spawn(renewal).await.map_err(|error| Error::Internal(error.to_string()))??;
            }
            let credential = tokens.credential().ok_or(Fault::NotSignedIn);
            *cached = Some((keeper.stamp, tokens));
            return credential;
        }
        Err(Fault::Credential("renewing the sign-in takes too long".into()))
    }
}

async fn renew(
    http: plure_connectors::http::Client,
    url: Url,
    keeper: Keeper,
    held: plure_service::upstream::Held,
    old: Tokens,
) -> Result<Tokens, Fault> {
    let renewing = async {
        let tokens = oauth::Server::discover(&http, &url).await?.renew(old).await?;
        Ok((tokens.to_secret()?, tokens))
    };
    let too_slow = |_| Err(oauth::Error::Failed("no answer in time".into()));
    let (renewal, outcome) = match tokio::time::timeout(RENEWAL_LIMIT, renewing).await.unwrap_or_else(too_slow) {
        Ok((secret, tokens)) => (Renewal::Done(secret), Ok(tokens)),
        Err(oauth::Error::Ended) => (Renewal::Ended, Err(Fault::NotSignedIn)),
        Err(error) => (Renewal::Failed, Err(Fault::Credential(format!("the sign-in could not be renewed: {error}")))),
    };
    keeper.conclude(&held, renewal).await?;
    outcome
}
