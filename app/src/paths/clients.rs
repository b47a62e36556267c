//! Links to the pages about AI clients.

use plure_domain::AgentId;

use super::Paths;

pub const STAFF_CLIENTS: &str = "/platform/clients";
pub const NEW_STAFF_TOKEN: &str = "/platform/clients/token";

impl Paths {
    pub fn connect(&self) -> String {
        self.under("connect")
    }

    pub fn clients(&self) -> String {
        self.under("clients")
    }

    pub fn copilot(&self, agent: AgentId) -> String {
        format!("{}/copilot", self.agent(agent))
    }

    pub fn new_token(&self) -> String {
        self.under("clients/token")
    }

    pub fn registered_clients(&self) -> String {
        self.under("clients/registered")
    }
}
