//! A call in a tenant, as the operations behind tools see it.

use std::ops::Deref;

use plure_domain::{AgentId, MemoryId, access::Access, area::Endpoint, policy::Policy};

use super::Caller;
use crate::{Error, OpContext, Result, StaffContext, audit::Actor};

/// A [`Caller`] on `/bc`, `/crm` or `/mcp`. Cheap to clone.
#[derive(Clone)]
pub struct CallContext {
    caller: Caller,
    endpoint: Endpoint,
    op: OpContext,
}

/// The client and agent through which a person acts. The audit rows of their changes name both.
#[derive(Clone)]
pub(crate) struct Via {
    pub client: String,
    pub agent: Option<AgentId>,
}

impl Caller {
    pub fn in_tenant(&self) -> Result<CallContext> {
        let (endpoint, membership) = self.resource().endpoint().zip(self.membership()).ok_or(Error::NotFound)?;
        let via = Via { client: self.client().to_owned(), agent: self.agent().map(|agent| agent.id) };
        let op = OpContext::through(via, self.service(), self.person(), membership.clone())?;
        Ok(CallContext { caller: self.clone(), endpoint, op })
    }

    pub fn as_staff(&self) -> Result<StaffContext> {
        let staff = || StaffContext { service: self.service().clone(), actor: self.actor() };
        self.resource().endpoint().is_none().then(staff).ok_or(Error::NotFound)
    }

    pub(super) fn actor(&self) -> Actor {
        let (person, is_staff) = (self.person(), self.resource().endpoint().is_none());
        Actor { id: Some(person.id), name: person.name.clone(), is_staff }
    }
}

impl CallContext {
    pub fn endpoint(&self) -> Endpoint {
        self.endpoint
    }

    /// The person with their standing, which knows nothing of the agent's limits: see [`Self::access`].
    pub fn op(&self) -> &OpContext {
        &self.op
    }

    /// The whole tenant's, so show only the part that the person may see.
    pub fn policy(&self) -> &Policy {
        &self.caller.0.policy
    }

    pub fn access(&self) -> Access<'_> {
        self.caller.access()
    }

    /// Raises these entries' use counts, in the transaction that records the call.
    pub(crate) fn count_uses(&self, entries: impl IntoIterator<Item = MemoryId>) {
        self.caller.0.effects.lock().recalled.extend(entries);
    }
}

impl Deref for CallContext {
    type Target = Caller;

    fn deref(&self) -> &Caller {
        &self.caller
    }
}
