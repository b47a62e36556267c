//! Which agents a server's tools reach.

use crate::{
    agent::Agent,
    area::{Endpoint, Level},
    connection::{Server, upstream::Mode},
    policy::Policy,
};

impl Policy {
    /// The published agents through which this tool can be called, or could be once it is accepted as a read.
    pub fn agents_affected_by(&self, tool: &str) -> Vec<&Agent> {
        let policy = self.accepting_all();
        let Some(index) = policy.catalog.tool_on(Endpoint::Mcp, tool) else { return Vec::new() };
        let reaching = policy.agents_with_reach().filter(|(_, reach)| reach.ceiling.contains(index));
        reaching.map(|(agent, _)| agent).filter(|agent| agent.is_published()).collect()
    }

    /// The dynamic servers of which this agent has a tool: what it can do may change without a new version.
    pub fn dynamic_servers_of(&self, agent: &Agent) -> Vec<Server<'_>> {
        let Some(reach) = self.reach(agent.id) else { return Vec::new() };
        let is_reached =
            |server: &Server| self.catalog.level(&reach.ceiling, Endpoint::Mcp, &server.area()) > Level::None;
        self.connections.servers().filter(|server| server.settings.mode == Mode::Dynamic).filter(is_reached).collect()
    }
}
