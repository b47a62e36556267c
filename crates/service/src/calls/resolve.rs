//! From a request's token to its caller, in one indexed query.

use std::sync::Arc;

use plure_domain::{
    AgentId, GrantId, TenantId, UserId,
    grant::{Resource, Selection},
    text::name_key,
};

use super::{Caller, sessions};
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
    pub token: secrecy::SecretString,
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
    pub service: Service,
    pub id: GrantId,
    pub user: UserId,
    pub user_name: String,
    pub client: String,
    pub resource: Resource,
    pub tenant: TenantId,
    pub agent: Option<AgentId>,
    pinned: bool,
    pub platform_revision: i64,
    pub memberships: Vec<Membership>,
    /// The digest of its id.
    pub session: Option<String>,
    pub header: AgentHeader,
}

impl Grant {
    pub fn pin(&self) -> Option<AgentId> {
        self.agent.filter(|_| self.pinned)
    }

    pub fn membership(&self, tenant: TenantId) -> Option<&Membership> {
        self.memberships.iter().find(|membership| membership.tenant.id == tenant)
    }
}

/// One row for each tenant that was consented to.
const QUERY: &str = "SELECT g.id AS grant_id, g.user_id, g.client_name, g.tenant_id, g.agent_id, g.pinned, \
        g.selection, g.last_used_at, u.name AS user_name, u.is_staff, p.revision AS platform_revision, \
        s.selection AS session_selection, s.expires_at AS session_expires_at, m.standing, \
        t.id, t.slug, t.name AS tenant_name, t.is_sample, t.suspension, t.two_person, t.revision, t.memory_revision \
    FROM access_tokens a JOIN grants g ON g.id = a.grant_id JOIN users u ON u.id = g.user_id CROSS JOIN platform p \
    LEFT JOIN mcp_sessions s ON s.id_hash = $1 AND s.grant_id = g.id \
    LEFT JOIN grant_tenants c ON c.grant_id = g.id \
    LEFT JOIN memberships m ON m.tenant_id = c.tenant_id AND m.user_id = g.user_id AND m.active \
    LEFT JOIN tenants t ON t.id = m.tenant_id \
    WHERE a.hash = $2 AND a.expires_at > $3 AND g.resource = $4 AND g.revoked_at IS NULL";

pub async fn resolve(service: &Service, presented: &Presented) -> Result<Result<Caller, Rejection>> {
    let (db, now, resource) = (&service.db.reader, service.now(), presented.resource);
    let session = presented.session.as_deref().map(digest);
    let token = digest(secrecy::ExposeSecret::expose_secret(&presented.token));
    let values = [session.clone().into(), token.into(), now.into(), Key(resource).into()];
    let rows = db.query_all_raw(sql(db, QUERY, values)).await?;
    let Some(row) = rows.first() else { return Ok(Err(Rejection::Token)) };
    if resource == Resource::Super && !row.try_get_by::<bool, _>("is_staff")? {
        return Ok(Err(Rejection::Token));
    }

    let selection: Option<Json<Selection>> = match &session {
        None => row.try_get_by("selection")?,
        Some(session) => {
            let expires_at: Option<Millis> = row.try_get_by("session_expires_at")?;
            let Some(expires_at) = expires_at.filter(|at| *at > now) else { return Ok(Err(Rejection::Session)) };
            noting(sessions::keep_alive(service, session, expires_at).await);
            row.try_get_by("session_selection")?
        }
    };
    let grant = Grant {
        service: service.clone(),
        id: row.try_get_by("grant_id")?,
        user: row.try_get_by("user_id")?,
        user_name: row.try_get_by("user_name")?,
        client: row.try_get_by("client_name")?,
        resource,
        tenant: row.try_get_by("tenant_id")?,
        agent: row.try_get_by("agent_id")?,
        pinned: row.try_get_by("pinned")?,
        platform_revision: row.try_get_by("platform_revision")?,
        memberships: Membership::of_rows(&rows)?,
        session,
        header: presented.header.clone(),
    };
    if row.try_get_by::<Option<Millis>, _>("last_used_at")?.is_none_or(|at| now - at >= LAST_USE_PRECISION) {
        noting(note_use(service, grant.id, now).await);
    }
    Ok(Caller::settle(Arc::new(grant), selection.map(|json| json.0)).await?.ok_or(Rejection::Token))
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
