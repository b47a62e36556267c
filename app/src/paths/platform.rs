//! Links into the staff's area.

use plure_domain::AgentId;

pub const PLATFORM: &str = "/platform";
pub const SYSTEM_AGENTS: &str = "/platform/system-agents";
pub const PLATFORM_AGENTS: &str = "/platform/agents";
pub const NEW_PLATFORM_AGENT: &str = "/platform/agents/new";
pub const SWITCHES: &str = "/platform/switches";

/// A tenant as staff see it.
pub fn tenant(slug: &str) -> String {
    format!("{PLATFORM}/tenants/{slug}")
}

pub fn tenants_agent(slug: &str, id: AgentId) -> String {
    format!("{}/agents/{id}", tenant(slug))
}

pub fn clone_of(slug: &str, id: AgentId) -> String {
    format!("{}/clone", tenants_agent(slug, id))
}

pub fn system_agent(key: &str) -> String {
    format!("{SYSTEM_AGENTS}/{key}")
}

pub fn platform_agent(id: AgentId) -> String {
    format!("{PLATFORM_AGENTS}/{id}")
}
