//! A grant: one person's authorization of one AI client, for one endpoint.

use serde::{Deserialize, Serialize};

use crate::{AgentId, Keyed, TenantId, agent::Agent, area::Endpoint, keyed, msg, people::Person, policy::Policy};

pub const NAME_LIMIT: usize = 100;
/// How long a personal token may last.
pub const TOKEN_DAYS: std::ops::RangeInclusive<i64> = 1..=365;

keyed! {
    /// Where a grant's tokens work: a tenant's endpoint, or staff's.
    pub enum Resource {
        Bc = "bc" => Endpoint::Bc.label(),
        Crm = "crm" => Endpoint::Crm.label(),
        Mcp = "mcp" => Endpoint::Mcp.label(),
        Super = "super" => msg!("Platform"),
    }
}

impl Resource {
    /// `None` for `/super`.
    pub fn endpoint(self) -> Option<Endpoint> {
        Endpoint::from_key(self.key())
    }

    pub fn path(self) -> String {
        format!("/{}", self.key())
    }
}

impl From<Endpoint> for Resource {
    fn from(endpoint: Endpoint) -> Self {
        match endpoint {
            Endpoint::Bc => Self::Bc,
            Endpoint::Crm => Self::Crm,
            Endpoint::Mcp => Self::Mcp,
        }
    }
}

keyed! {
    /// How a client became known.
    pub enum Registration {
        Dynamic = "dynamic" => msg!("Registered itself"),
        Document = "document" => msg!("Described at its own address"),
        Manual = "manual" => msg!("Registered by an administrator"),
    }
}

/// What a client has selected, in place of the choice at consent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Selection {
    pub tenant: TenantId,
    pub agent: Option<AgentId>,
}

impl Policy {
    /// Whether it is available, and `person` is in the audience of its whole chain.
    pub fn is_usable_by(&self, id: AgentId, person: &Person) -> bool {
        let admits = |agent: &Agent| agent.limits().all(|(_, own)| own.audience.includes(person.id, &person.roles));
        self.unavailable(id).is_none() && self.chain(Some(id)).is_some_and(|chain| chain.into_iter().all(admits))
    }
}
