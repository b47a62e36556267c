//! Links to the pages of another MCP server.

use plure_domain::ConnectionId;

use super::Paths;

impl Paths {
    pub fn server_tools(&self, id: ConnectionId) -> String {
        format!("{}/tools", self.connection(id))
    }

    /// An offered name needs no escaping.
    pub fn server_tool(&self, id: ConnectionId, name: &str) -> String {
        format!("{}/{name}", self.server_tools(id))
    }

    pub fn quarantine(&self, id: ConnectionId) -> String {
        format!("{}/quarantine", self.connection(id))
    }

    pub fn server_sign_in(&self, id: ConnectionId) -> String {
        format!("{}/sign-in", self.connection(id))
    }
}
