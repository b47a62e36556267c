//! The tools of `/super`: staff list a tenant's agents, disable one, and lift that again.

use plure_domain::{agent::Agent, policy::Policy, tools::STAFF_TOOLS};
use plure_service::{
    Error, StaffContext,
    platform::tenants::{self, Details},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Effect, Refusal, Reply, Tool, Toolbox,
    shortlist::{Find, shortlist},
};

pub fn register(toolbox: &mut Toolbox) {
    let [list_tenants, list_agents, disable_agent, enable_agent] = STAFF_TOOLS;
    let description = "Lists the tenants, with the short name that the other tools take.";
    toolbox.add(Tool::new(list_tenants, "List tenants", Effect::Reads, description, all_tenants));

    let description = "Lists one tenant's AI agents, with whether each can be used and who disabled it.";
    toolbox.add(Tool::new(list_agents, "List a tenant's agents", Effect::Reads, description, list));

    let description = "Disables an AI agent and its sub-agents for a whole tenant, from the next call on. \
        The tenant sees the reason and cannot lift it; `plure_enable_tenant_agent` does.";
    toolbox.add(Tool::new(disable_agent, "Disable a tenant's agent", Effect::Overwrites, description, disable));

    let description = "Lifts Plur-e's disable of a tenant's AI agent. If the tenant disabled it too, it stays off.";
    toolbox.add(Tool::new(enable_agent, "Re-enable a tenant's agent", Effect::Overwrites, description, enable));
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct OfTenant {
    /// The tenant's short name.
    tenant: String,
    /// Words that each agent must match, when there are too many to list.
    query: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Enable {
    /// The tenant's short name.
    tenant: String,
    /// The agent's exact name.
    agent: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Disable {
    /// The tenant's short name.
    tenant: String,
    /// The agent's exact name.
    agent: String,
    /// Shown to the tenant's people.
    reason: String,
}

#[derive(Serialize, JsonSchema)]
struct Tenants {
    tenants: Vec<Tenant>,
    /// Whether the list was cut short. Use `query` to find the others.
    more: bool,
}

#[derive(Serialize, JsonSchema)]
struct Tenant {
    /// Its short name.
    tenant: String,
    name: String,
}

#[derive(Serialize, JsonSchema)]
struct Agents {
    agents: Vec<State>,
    /// Whether the list was cut short. Use `query` to find the others.
    more: bool,
}

#[derive(Serialize, JsonSchema)]
struct State {
    name: String,
    parent: Option<String>,
    /// False if it, or an agent above it, is disabled or not yet published.
    available: bool,
    disabled_by_tenant: bool,
    /// Staff's reason, if they disabled it.
    disabled_by_staff: Option<String>,
}

impl State {
    fn of(policy: &Policy, agent: &Agent) -> Self {
        Self {
            name: agent.name().to_owned(),
            parent: agent.parent().and_then(|id| policy.agent(id)).map(|parent| parent.name().to_owned()),
            available: policy.unavailable(agent.id).is_none(),
            disabled_by_tenant: agent.disabled,
            disabled_by_staff: agent.staff_block.clone(),
        }
    }
}

async fn find_tenant(cx: &StaffContext, slug: &str) -> Reply<Details> {
    tenants::get(cx, slug).await.map_err(|error| match error {
        Error::NotFound => Refusal::argument("tenant", "no tenant has that short name. Call `plure_list_tenants`."),
        other => other.into(),
    })
}

fn find_agent<'a>(policy: &'a Policy, name: &str) -> Reply<&'a Agent> {
    let problem = "this tenant has no agent of that name. Call `plure_list_tenant_agents`.";
    policy.agent_named(name).ok_or_else(|| Refusal::argument("agent", problem))
}

async fn state(cx: &StaffContext, tenant: &str, agent: &str) -> Reply<State> {
    let policy = find_tenant(cx, tenant).await?.policy;
    Ok(State::of(&policy, find_agent(&policy, agent)?))
}

async fn all_tenants(cx: StaffContext, find: Find) -> Reply<Tenants> {
    let (all, search) = (tenants::names(&cx).await?, find.search());
    let found = all.into_iter().filter(|(tenant, name)| search.matches(&[tenant, name]));
    let (tenants, more) = shortlist(found.map(|(tenant, name)| Tenant { tenant, name }));
    Ok(Tenants { tenants, more })
}

async fn list(cx: StaffContext, OfTenant { tenant, query }: OfTenant) -> Reply<Agents> {
    let policy = find_tenant(&cx, &tenant).await?.policy;
    let search = Find { query }.search();
    let (agents, more) = shortlist(policy.agents_matching(&search).map(|agent| State::of(&policy, agent)));
    Ok(Agents { agents, more })
}

async fn disable(cx: StaffContext, Disable { tenant, agent, reason }: Disable) -> Reply<State> {
    let found = find_tenant(&cx, &tenant).await?;
    tenants::disable_agent(&cx, found.tenant.id, find_agent(&found.policy, &agent)?.id, &reason).await?;
    state(&cx, &tenant, &agent).await
}

async fn enable(cx: StaffContext, Enable { tenant, agent }: Enable) -> Reply<State> {
    let found = find_tenant(&cx, &tenant).await?;
    tenants::lift_disable(&cx, found.tenant.id, find_agent(&found.policy, &agent)?.id).await?;
    state(&cx, &tenant, &agent).await
}
