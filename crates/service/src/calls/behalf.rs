//! A caller with no token: a run, or a write that is being released.

use std::sync::Arc;

use plure_domain::{
    AgentId, GrantId, RunId, TenantId, UserId,
    grant::{Resource, Selection},
    writes::Mandate,
};

use super::{AgentHeader, Caller, lookup::Found, resolve::Grant};
use crate::{Account, Result, Service};

#[derive(Clone, Debug)]
pub struct Behalf {
    pub user: UserId,
    pub tenant: TenantId,
    pub resource: Resource,
    pub agent: Option<AgentId>,
    pub pin: Option<AgentId>,
    /// What the audit log names as the client.
    pub client: String,
    pub mandate: Mandate,
    pub run: Option<RunId>,
}

/// As access stands now, so make one for each step. `None` if the person is no longer active in the tenant.
/// Its agent and its tenant are fixed.
pub async fn on_behalf(service: &Service, behalf: Behalf) -> Result<Option<Caller>> {
    let Behalf { user, tenant, resource, agent, pin, client, mandate, run } = behalf;
    let Some(account) = Account::load(service, user).await?.filter(|_| resource != Resource::Super) else {
        return Ok(None);
    };
    let found = Found {
        token_expires_at: 0,
        id: GrantId(uuid::Uuid::nil()),
        user,
        memberships: account.memberships().iter().filter(|each| each.tenant.id == tenant).cloned().collect(),
        user_name: account.name,
        is_staff: false,
        client,
        resource,
        tenant,
        agent: pin,
        pinned: true,
        last_used_at: None,
        selection: None,
        session_expires_at: None,
        platform_revision: 0,
    };
    let (found, service, header) = (Arc::new(found), service.clone(), AgentHeader::Absent);
    let grant = Grant { found, service, session: None, header, mandate, run };
    Caller::settle(Arc::new(grant), Some(Selection::of(tenant, agent))).await
}

impl Caller {
    pub fn mandate(&self) -> Mandate {
        self.0.grant.mandate
    }

    pub fn run(&self) -> Option<RunId> {
        self.0.grant.run
    }

    pub fn runner_is_on(&self) -> bool {
        self.0.policy.runner.is_on
    }

    /// Tells a call that was refused from one that failed, which a client reads alike.
    pub fn recorded_outcome(&self) -> Option<plure_domain::audit::Outcome> {
        *self.0.outcome.lock()
    }

    /// Like [`Self::obstacle`], without the advice to select another agent.
    pub fn unavailability_for_run(&self) -> Option<String> {
        let agent = self.0.selection.agent;
        let denial = || plure_domain::access::Access::obstacle(&self.0.policy, self.person(), agent, self.pin());
        let suspension = self.check_tenant().err().map(|suspended| suspended.to_string());
        suspension.or_else(|| Some(self.unavailability(agent, denial()?)))
    }

    /// `None` for a caller with no token.
    pub fn grant(&self) -> Option<GrantId> {
        Some(self.0.grant.id).filter(|id| !id.0.is_nil())
    }
}
