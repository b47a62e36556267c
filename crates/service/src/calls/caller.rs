//! Who is calling, in which tenant, and with which agent active.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use plure_domain::{
    AgentId, MemoryId, TenantId,
    agent::Agent,
    grant::{Resource, Selection},
    people::{Person, Standing},
    policy::Policy,
};

use super::{AgentHeader, resolve::Grant};
use crate::{Error, Membership, Result, Service, Tenant, policies};

/// Stands for a name in the header that is no agent's. Its chain is broken, so it allows only the recovery tools.
pub(super) const UNKNOWN_AGENT: AgentId = AgentId(uuid::Uuid::nil());

/// One request's caller, on any endpoint. Cheap to clone.
#[derive(Clone)]
pub struct Caller(pub(super) Arc<Settled>);

pub(super) struct Settled {
    pub grant: Arc<Grant>,
    /// With the header applied.
    pub selection: Selection,
    pub policy: Arc<Policy>,
    person: Person,
    pub effects: Mutex<Effects>,
    /// That of the last call that was recorded.
    pub outcome: Mutex<Option<plure_domain::audit::Outcome>>,
    pub progress: OnceLock<tokio::sync::mpsc::Sender<super::Progress>>,
    turn: OnceLock<tokio::sync::SemaphorePermit<'static>>,
}

/// What is written together with the call's record, or not at all.
#[derive(Default)]
pub(super) struct Effects {
    pub selection: Option<Selection>,
    pub recalled: Vec<MemoryId>,
}

impl Caller {
    /// `selected` is what the client has selected since consent. `None` if the person has left its tenant.
    pub(super) async fn settle(grant: Arc<Grant>, selected: Option<Selection>) -> Result<Option<Self>> {
        let mut selection = selected.unwrap_or_else(|| Selection::of(grant.tenant, grant.agent));
        let (policy, person) = if grant.resource == Resource::Super {
            let (id, name, email, roles) = (grant.user, grant.user_name.clone(), String::new(), Default::default());
            let policy = policies::of_platform(&grant.service, grant.platform_revision).await?;
            (policy, Person { id, name, email, standing: Standing::Member, roles })
        } else {
            let Some(membership) = grant.membership(selection.tenant) else { return Ok(None) };
            let policy = policies::at(&grant.service, selection.tenant, membership.revisions).await?;
            let Some(person) = policy.people.get(grant.user).cloned() else { return Ok(None) };
            (policy, person)
        };
        match &grant.header {
            AgentHeader::Absent => {}
            AgentHeader::None if selection.after_none => {}
            AgentHeader::None => selection = Selection::of(selection.tenant, grant.pin()),
            AgentHeader::Named(name) => {
                let named = policy.agent_known_to(&person, name).map_or(UNKNOWN_AGENT, |agent| agent.id);
                selection = Selection::of(selection.tenant, Some(named));
            }
        }
        let (effects, outcome, progress, turn) = Default::default();
        Ok(Some(Self(Arc::new(Settled { grant, selection, policy, person, effects, outcome, progress, turn }))))
    }

    /// This caller as they would be with `definition` published for `agent`.
    pub(crate) fn trying(self, agent: AgentId, definition: &plure_domain::agent::Definition) -> Self {
        let Settled { grant, selection, policy, person, .. } = &*self.0;
        let Some(agent) = policy.agent(agent) else { return self.clone() };
        let policy = Arc::new(policy.with_agent(agent.publishing(definition.clone())));
        let ((effects, outcome, progress, turn), person) = (Default::default(), person.clone());
        let (grant, selection) = (grant.clone(), selection.clone());
        Self(Arc::new(Settled { grant, selection, policy, person, effects, outcome, progress, turn }))
    }

    /// For a turn that must last until the call's answer has been made.
    pub fn keep_to_the_end(&self, turn: tokio::sync::SemaphorePermit<'static>) {
        _ = self.0.turn.set(turn);
    }

    /// This caller by the choice at consent and the header alone, whatever was selected since.
    pub async fn before_selecting(&self) -> Result<Self> {
        Self::settle(self.0.grant.clone(), None).await?.ok_or(Error::NotFound)
    }

    pub(super) fn service(&self) -> &Service {
        &self.0.grant.service
    }

    pub(super) fn membership(&self) -> Option<&Membership> {
        self.0.grant.membership(self.0.selection.tenant)
    }

    /// Whose audit chain records the call.
    pub(super) fn chain(&self) -> TenantId {
        self.0.selection.tenant
    }

    pub fn resource(&self) -> Resource {
        self.0.grant.resource
    }

    /// What the addresses of this endpoint's resources start with.
    pub fn scheme(&self) -> &'static str {
        match self.resource() {
            Resource::Bc => "plure-bc",
            Resource::Crm => "plure-crm",
            Resource::Mcp | Resource::Super => "plure",
        }
    }

    /// The AI client's name, or the name given to a personal token.
    pub fn client(&self) -> &str {
        &self.0.grant.client
    }

    /// The tenant's connections, on the endpoint that has other servers' tools.
    pub fn servers(&self) -> Option<&plure_domain::connection::Connections> {
        (self.resource() == Resource::Mcp).then_some(&self.0.policy.connections)
    }

    pub fn person(&self) -> &Person {
        &self.0.person
    }

    /// `None` on `/super`.
    pub fn tenant(&self) -> Option<&Tenant> {
        self.membership().map(|membership| &membership.tenant)
    }

    /// Those that the person consented to and still belongs to.
    pub fn tenants(&self) -> impl ExactSizeIterator<Item = &Tenant> {
        self.0.grant.memberships.iter().map(|membership| &membership.tenant)
    }

    /// The active agent, if there is one and it still exists. It need not be available.
    pub fn agent(&self) -> Option<&Agent> {
        self.0.policy.agent(self.0.selection.agent?)
    }

    /// The active agent, unless the person has since been taken out of its audience.
    pub fn known_agent(&self) -> Option<&Agent> {
        self.agent().filter(|agent| self.0.policy.is_known_to(agent.id, self.person()))
    }

    pub fn pin(&self) -> Option<AgentId> {
        self.0.grant.pin()
    }

    pub fn pinned_agent(&self) -> Option<&Agent> {
        self.0.policy.agent(self.pin()?)
    }

    /// Whether the header names the agent.
    pub fn is_fixed(&self) -> bool {
        matches!(self.0.grant.header, AgentHeader::Named(_))
    }

    pub fn has_session(&self) -> bool {
        self.0.grant.session.is_some()
    }

    pub fn is_in_hand_off(&self) -> bool {
        !self.0.selection.handed_off_by.is_empty()
    }

    /// The agent that returning from a hand-off leads to.
    pub fn handed_off_by(&self) -> Option<&Agent> {
        self.0.policy.agent(*self.0.selection.handed_off_by.last()?)
    }
}
