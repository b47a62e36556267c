//! A grant: one person's authorization of one AI client, for one endpoint.

use serde::{Deserialize, Serialize};

use crate::{
    AgentId, Keyed, TenantId,
    agent::Agent,
    area::Endpoint,
    keyed, msg,
    people::{Person, Standing},
    policy::Policy,
};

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
    /// How a client became known. The label says how far its name can be trusted, with `{host}` to be filled in.
    pub enum Registration {
        Dynamic = "dynamic" => msg!("It chose its own name, which nobody has checked."),
        Document = "document" => msg!("Its name comes from {host}."),
        Manual = "manual" => msg!("An administrator registered it."),
        Copilot = "copilot" => msg!("An administrator set it up for one agent."),
    }
}

keyed! {
    /// How a package for Microsoft 365 Copilot learns of its agent's tools.
    pub enum CopilotTools {
        Dynamic = "dynamic" => msg!("Dynamic tools"),
        Pinned = "pinned" => msg!("Pinned tools"),
    }
}

/// What a client has selected, in place of the choice at consent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Selection {
    pub tenant: TenantId,
    pub agent: Option<AgentId>,
    /// The agents that handed off to it, starting with the one where the hand-off began.
    pub handed_off_by: Vec<AgentId>,
    /// Made under `X-Plure-Agent: none`. That header undoes any other selection.
    pub after_none: bool,
}

impl Selection {
    pub fn of(tenant: TenantId, agent: Option<AgentId>) -> Self {
        Self { tenant, agent, handed_off_by: Vec::new(), after_none: false }
    }
}

impl Policy {
    /// Whether it is available, and `person` is in the audience of its whole chain.
    pub fn is_usable_by(&self, id: AgentId, person: &Person) -> bool {
        self.unavailable(id).is_none() && self.admits(id, person)
    }

    /// To anyone outside its audience, administrators and reviewers aside, an agent does not exist.
    pub fn is_known_to(&self, id: AgentId, person: &Person) -> bool {
        person.standing >= Standing::Reviewer || self.admits(id, person)
    }

    /// Until its first publication an agent is somebody's draft, which a member may not read.
    pub fn agent_known_to(&self, person: &Person, name: &str) -> Option<&Agent> {
        let is_readable = |agent: &&Agent| agent.is_published() || person.standing >= Standing::Reviewer;
        self.agent_named(name).filter(is_readable).filter(|agent| self.is_known_to(agent.id, person))
    }

    fn admits(&self, id: AgentId, person: &Person) -> bool {
        let admits = |agent: &Agent| agent.limits().all(|(_, own)| own.audience.includes(person.id, &person.roles));
        self.chain(Some(id)).is_some_and(|chain| chain.into_iter().all(admits))
    }
}
