//! The built-in tools and what gates each, as one table.

use std::sync::LazyLock;

use crate::{
    Keyed, Message,
    area::{self, Area, AreaKind, Endpoint, Level},
    keyed, msg,
};

pub const SEND_EMAIL: &str = "plure_send_email";
pub const HAND_OFF: &str = "plure_handoff_to_agent";
pub const DELEGATE: &str = "plure_delegate";
pub const WRITE_RESULT: &str = "plure_write_result";
pub const SELECT_TENANT: &str = "select_tenant";

/// What `/super` has beside the recovery tools. No role or layer bears on them: they are for staff.
pub const STAFF_TOOLS: [&str; 4] =
    ["plure_list_tenants", "plure_list_tenant_agents", "plure_disable_tenant_agent", "plure_enable_tenant_agent"];

keyed! {
    pub enum ToolGroup {
        BusinessCentral = "bc" => msg!("Business Central"),
        Crm = "crm" => msg!("Dynamics 365 CRM"),
        Servers = "mcp" => msg!("Other MCP servers"),
        Memory = "memory" => msg!("Memory"),
        Email = "email" => msg!("Email"),
        SubAgents = "sub_agents" => msg!("Hand-off and delegation"),
        Authoring = "authoring" => msg!("Definitions and proposals"),
        Basics = "basics" => msg!("Always on"),
    }
}

/// What the `Tools` tab has to say about a tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listing {
    /// Passed on by Inherit, and kept by `Only` when listed.
    Listed,
    /// Needs its own tick, and is never inherited.
    OwnTick,
    /// The tab cannot drop it.
    AlwaysOn,
    /// Nothing can drop it, so that a client can always find its way out.
    Recovery,
}

#[derive(Clone, Debug)]
pub struct Tool {
    pub name: String,
    pub summary: Message,
    pub group: ToolGroup,
    pub listing: Listing,
    /// The tool needs `level` on at least one of these. Empty if roles give it no level.
    pub areas: Vec<Area>,
    pub level: Level,
}

impl Tool {
    /// Among the built-in ones. A tenant's catalog has those of its servers as well.
    pub fn find(name: &str) -> Option<&'static Tool> {
        TOOLS.iter().find(|tool| tool.name == name)
    }

    /// A run's agent and tenant are fixed, and it has no part in writing definitions.
    pub fn is_only_for_clients(&self) -> bool {
        let selects = [HAND_OFF, "plure_return_to_parent_agent", "select_agent", SELECT_TENANT];
        self.group == ToolGroup::Authoring || selects.contains(&self.name.as_str())
    }

    pub fn is_on(&self, endpoint: Endpoint) -> bool {
        self.areas.iter().all(|area| area.decided_by(endpoint).is_some())
    }
}

impl PartialEq for Tool {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

pub static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(table);

#[rustfmt::skip]
fn table() -> Vec<Tool> {
    use {Level::{Read, Write}, Listing::*, ToolGroup::*};
    const FREE: Level = Level::None;

    let mut tools = Vec::new();
    let mut add = |name: &str, group, listing, level, areas: &[&str], summary| {
        let areas = areas.iter().filter_map(|key| Area::find(key)).cloned().collect();
        tools.push(Tool { name: name.to_owned(), summary, group, listing, areas, level });
    };

    for section in Area::of_kind(AreaKind::Section) {
        for (level, summary) in [
            (Read, msg!("{section}: find and read", section = section.label())),
            (Write, msg!("{section}: create, change and delete", section = section.label())),
        ] {
            add(&format!("{}_{}", section.key, level.key()), BusinessCentral, Listed, level, &[&section.key], summary);
        }
    }

    let tables: &[_] = &Area::of_kind(AreaKind::Tables).map(|area| &*area.key).collect::<Vec<_>>();
    add("crm_describe", Crm, Listed, Read, tables, msg!("Describe a table and its columns"));
    add("crm_query", Crm, Listed, Read, tables, msg!("Find records"));
    add("crm_get", Crm, Listed, Read, tables, msg!("Read one record"));
    add("crm_create", Crm, Listed, Write, tables, msg!("Create a record"));
    add("crm_update", Crm, Listed, Write, tables, msg!("Change a record"));
    add("crm_delete", Crm, Listed, Write, tables, msg!("Delete a record"));

    add("plure_recall", Memory, Listed, Read, &[area::MEMORY], msg!("Recall from memory"));
    add("plure_remember", Memory, Listed, Write, &[area::MEMORY], msg!("Add to memory"));
    add("plure_forget", Memory, Listed, Write, &[area::MEMORY], msg!("Delete from memory"));

    add(SEND_EMAIL, Email, OwnTick, Write, &[area::EMAIL], msg!("Send email"));

    add(HAND_OFF, SubAgents, Listed, FREE, &[], msg!("Hand the conversation to a sub-agent"));
    add(DELEGATE, SubAgents, Listed, FREE, &[], msg!("Have a sub-agent do a task on the server"));
    add("plure_delegation_result", SubAgents, Listed, FREE, &[], msg!("Fetch a delegated task's report"));

    let (agents, skills, either) = (&[area::AI_AGENTS], &[area::SKILLS], &[area::AI_AGENTS, area::SKILLS]);
    add("plure_get_authoring_catalog", Authoring, Listed, Read, either, msg!("See what a proposal may contain"));
    add("plure_get_agent_definition", Authoring, Listed, Read, agents, msg!("Read an agent's definition"));
    add("plure_get_skill_definition", Authoring, Listed, Read, skills, msg!("Read a skill's definition"));
    add("plure_propose_agent", Authoring, Listed, Write, agents, msg!("Propose a new agent"));
    add("plure_propose_agent_change", Authoring, Listed, Write, agents, msg!("Propose a change to an agent"));
    add("plure_propose_skill", Authoring, Listed, Write, skills, msg!("Propose a new or changed skill"));
    add("plure_list_proposals", Authoring, Listed, Write, either, msg!("List one's own proposals"));
    add("plure_submit_proposal", Authoring, Listed, Write, either, msg!("Submit a proposal for review"));
    add("plure_discard_proposal", Authoring, Listed, Write, either, msg!("Discard a proposal"));
    add("ai_agents_list", Authoring, Listed, Read, agents, msg!("List agents, as the management API does"));
    add("ai_agents_get", Authoring, Listed, Read, agents, msg!("Read an agent, as the management API does"));
    add("ai_system_agents_list", Authoring, Listed, Read, agents, msg!("List the system agents"));

    add("plure_list_skills", Basics, AlwaysOn, FREE, &[], msg!("List the allowed skills"));
    add("plure_read_skill", Basics, AlwaysOn, FREE, &[], msg!("Read an allowed skill"));
    add("plure_search_knowledge", Basics, AlwaysOn, FREE, &[], msg!("Search the agent's knowledge"));
    add(WRITE_RESULT, Basics, AlwaysOn, FREE, &[], msg!("Fetch the outcome of a write that waits"));
    add("plure_return_to_parent_agent", Basics, AlwaysOn, FREE, &[], msg!("Return from a hand-off"));
    add("select_agent", Basics, Recovery, FREE, &[], msg!("Select an agent"));
    add("plure_list_agents", Basics, Recovery, FREE, &[], msg!("List the agents that can be selected"));
    add("plure_current_agent", Basics, Recovery, FREE, &[], msg!("Name the active agent"));
    add(SELECT_TENANT, Basics, Recovery, FREE, &[], msg!("Switch tenant"));
    tools
}
