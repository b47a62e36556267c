//! From a request's token to its caller.

use std::{ops::Deref, sync::Arc};

use plure_domain::{AgentId, GrantId, RunId, TenantId, grant::Resource, text::name_key, writes::Mandate};
use secrecy::{ExposeSecret, SecretString};

use super::{
    Caller,
    lookup::{Found, Wanted},
    sessions,
};
use crate::{
    MINUTE, Membership,
    secrets::digest,
    store::{grant, prelude::*},
};

/// How stale a grant's last use may be. Writing it on every call would cost more than the call.
const LAST_USE_PRECISION: Millis = MINUTE;

/// What `X-Plure-Agent` says.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum AgentHeader {
    #[default]
    Absent,
    None,
    Named(String),
}

impl AgentHeader {
    pub fn of(name: &str) -> Self {
        if name_key(name) == plure_domain::agent::RESERVED_NAME { Self::None } else { Self::Named(name.to_owned()) }
    }
}

/// What a request says of itself.
#[derive(Clone)]
pub struct Presented {
    pub token: SecretString,
    pub resource: Resource,
    pub session: Option<String>,
    pub header: AgentHeader,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rejection {
    /// It is unknown, expired, revoked, or for another endpoint.
    Token,
    /// It is unknown, expired, or another grant's.
    Session,
}

/// A grant as one request found it.
pub(super) struct Grant {
    pub found: Arc<Found>,
    pub service: Service,
    /// The digest of its id.
    pub session: Option<String>,
    pub header: AgentHeader,
    pub mandate: Mandate,
    pub run: Option<RunId>,
}

impl Deref for Grant {
    type Target = Found;

    fn deref(&self) -> &Found {
        &self.found
    }
}

impl Grant {
    pub fn pin(&self) -> Option<AgentId> {
        self.agent.filter(|_| self.pinned)
    }

    pub fn membership(&self, tenant: TenantId) -> Option<&Membership> {
        self.memberships.iter().find(|membership| membership.tenant.id == tenant)
    }
}

pub async fn resolve(service: &Service, presented: &Presented) -> Result<Result<Caller, Rejection>> {
    let (now, resource, session) = (service.now(), presented.resource, presented.session.as_deref().map(digest));
    let wanted =
        Wanted { token: digest(presented.token.expose_secret()), session: session.clone().unwrap_or_default() };
    let is_valid = |found: &Arc<Found>| {
        found.token_expires_at > now && found.resource == resource && (resource != Resource::Super || found.is_staff)
    };
    let Some(found) = service.lookups.find(wanted).await?.filter(is_valid) else { return Ok(Err(Rejection::Token)) };
    if let Some(session) = &session {
        let Some(expires_at) = found.session_expires_at.filter(|at| *at > now) else {
            return Ok(Err(Rejection::Session));
        };
        noting(sessions::keep_alive(service, session, expires_at).await);
    }
    if found.last_used_at.is_none_or(|at| now - at >= LAST_USE_PRECISION) {
        noting(note_use(service, found.id, now).await);
    }
    let selection = found.selection.clone();
    let grant = Grant {
        found,
        service: service.clone(),
        session,
        header: presented.header.clone(),
        mandate: Mandate::Interactive,
        run: None,
    };
    let caller = Caller::settle(Arc::new(grant), selection).await?;
    Ok(caller.inspect(|caller| crate::turns::charge(caller.chain())).ok_or(Rejection::Token))
}

/// Bookkeeping that fails is no reason to turn a request away.
fn noting(result: Result<()>) {
    if let Err(error) = result {
        tracing::warn!(%error, "could not note a client's use");
    }
}

async fn note_use(service: &Service, id: GrantId, now: Millis) -> Result<()> {
    use {grant::Column, sea_orm::sea_query::Func};
    let first = Func::coalesce([Expr::col(Column::FirstUsedAt), Expr::value(now)]);
    let used = grant::Entity::update_many().col_expr(Column::FirstUsedAt, first.into());
    used.col_expr(Column::LastUsedAt, Expr::value(now)).filter(Column::Id.eq(id)).exec(&service.db.writer).await?;
    Ok(())
}
