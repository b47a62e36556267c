//! The recovery tools, by which a client finds and selects agents and tenants, and the active agent's resource.

use plure_domain::{agent::Agent, tools::SELECT_TENANT};
use plure_service::calls::Caller;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Effect, NoArguments, Reply, Resource, Tool, Toolbox,
    shortlist::{Find, shortlist},
};

const CURRENT_AGENT: &str = "plure_current_agent";

pub fn register(toolbox: &mut Toolbox) {
    let description = "Makes an AI agent the active one, and returns its instructions: follow them from then on. \
        The agent decides which tools work, so list the tools again afterwards. \
        `plure_list_agents` gives the names. Ends any hand-off.";
    let advice = "This server works through AI agents: each is a set of instructions and limits that administrators \
        publish. `plure_list_agents` names them, and `select_agent` changes the active one when the user asks for it. \
        A refusal says why and what to do next; do not try to get round one.";
    toolbox.add(Tool::new("select_agent", "Select an agent", Effect::Selects, description, select).advising(advice));

    let description = "Lists the AI agents that `select_agent` accepts, with what each is for, \
        and the active agent's sub-agents.";
    toolbox.add(Tool::new("plure_list_agents", "List agents", Effect::Reads, description, list));

    let description = "Names the active AI agent and tenant. Call it when a tool is refused or missing.";
    toolbox.add(Tool::new(CURRENT_AGENT, "Current agent", Effect::Reads, description, current));

    let description = "Switches to another of the tenants (companies) that the user authorized this client for, \
        with no agent selected. `plure_current_agent` lists them.";
    toolbox.add(Tool::new(SELECT_TENANT, "Select a tenant", Effect::Selects, description, select_tenant));

    let description = "The active AI agent and its instructions.";
    let read = |caller: Caller| async move { Ok(briefing(&caller)) };
    toolbox.add_resource(Resource::new("agent", CURRENT_AGENT, description, read));
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SelectAgent {
    /// The agent's exact name. `none` returns to the agent that this client is locked to, or to no agent.
    #[serde(alias = "agent")]
    name: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SelectTenant {
    /// The tenant's short name.
    #[serde(alias = "name")]
    tenant: String,
}

#[derive(Serialize, JsonSchema)]
struct Summary {
    name: String,
    description: String,
}

impl Summary {
    fn of(agent: &Agent) -> Self {
        Self { name: agent.name().to_owned(), description: agent.appearance().description.clone() }
    }
}

#[derive(Serialize, JsonSchema)]
struct Current {
    /// Null when no agent is active, or when `unavailable` says that it is gone.
    agent: Option<Summary>,
    /// Why the active agent cannot be used, and what to do about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    unavailable: Option<String>,
    /// Only this agent and those below it can be selected.
    #[serde(skip_serializing_if = "Option::is_none")]
    locked_to: Option<String>,
    /// Whether the client's X-Plure-Agent header names the agent, so that no call can change it.
    fixed: bool,
    /// During a hand-off, the agent that `plure_return_to_parent_agent` leads to.
    #[serde(skip_serializing_if = "Option::is_none")]
    handed_off_by: Option<String>,
    /// The active tenant's short name.
    #[serde(skip_serializing_if = "Option::is_none")]
    tenant: Option<String>,
    /// The short names that `select_tenant` accepts.
    tenants: Vec<String>,
}

impl Current {
    fn of(caller: &Caller) -> Self {
        let name = |agent: &Agent| agent.name().to_owned();
        Self {
            agent: caller.known_agent().map(Summary::of),
            unavailable: caller.obstacle(),
            locked_to: caller.pinned_agent().map(name),
            fixed: caller.is_fixed(),
            handed_off_by: caller.handed_off_by().map(name),
            tenant: caller.tenant().map(|tenant| tenant.slug.clone()),
            tenants: caller.tenants().map(|tenant| tenant.slug.clone()).collect(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Selected {
    #[serde(flatten)]
    current: Current,
    /// Follow these from now on, in place of any earlier agent's. They may be blank.
    instructions: String,
}

impl Selected {
    pub fn of(caller: &Caller) -> Self {
        let instructions = caller.usable_agent().map(Agent::instructions).unwrap_or_default();
        Self { current: Current::of(caller), instructions }
    }
}

#[derive(Serialize, JsonSchema)]
struct Agents {
    /// The active agent's name.
    active: Option<String>,
    agents: Vec<Summary>,
    /// The active agent's enabled, direct sub-agents.
    sub_agents: Vec<Summary>,
    /// Whether either list was cut short. Use `query` to find the others.
    more: bool,
}

async fn select(caller: Caller, SelectAgent { name }: SelectAgent) -> Reply<Selected> {
    Ok(Selected::of(&caller.select_agent(&name).await?))
}

async fn select_tenant(caller: Caller, SelectTenant { tenant }: SelectTenant) -> Reply<Selected> {
    Ok(Selected::of(&caller.select_tenant(&tenant).await?))
}

async fn current(caller: Caller, _: NoArguments) -> Reply<Current> {
    Ok(Current::of(&caller))
}

async fn list(caller: Caller, find: Find) -> Reply<Agents> {
    let search = find.search();
    let (agents, more_agents) = shortlist(caller.selectable_matching(&search).map(Summary::of));
    let is_found = |agent: &Summary| search.matches(&[&agent.name, &agent.description]);
    let (sub_agents, more_below) = shortlist(caller.sub_agents().map(Summary::of).filter(is_found));
    Ok(Agents {
        active: caller.known_agent().map(|agent| agent.name().to_owned()),
        agents,
        sub_agents,
        more: more_agents || more_below,
    })
}

/// The active agent and its instructions, in Markdown.
pub fn briefing(caller: &Caller) -> String {
    match (caller.obstacle(), caller.agent()) {
        (Some(obstacle), _) => obstacle,
        (None, None) => "No AI agent is active.".to_owned(),
        (None, Some(agent)) => {
            let heading = format!("# Active AI agent: {}", agent.name());
            let mut parts = vec![heading, agent.appearance().description.clone(), agent.instructions()];
            parts.retain(|part| !part.is_empty());
            parts.join("\n\n")
        }
    }
}
