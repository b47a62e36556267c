//! Whether a caller may use a tool, and the reason if not. The rule is `plure_domain::access`; here it gets its words.

use plure_domain::{
    AgentId, Keyed,
    access::{Access, Catalog, Cause, Denial, Source},
    agent::Agent,
    area::Level,
    connection::Connection,
    tools::{Listing, SELECT_TENANT, STAFF_TOOLS, Tool},
};

use super::{AgentHeader, Caller, caller::UNKNOWN_AGENT, refusal};
use crate::{Error, Result, context::check_not_suspended};

const ASK_OR_SELECT: &str = "Ask a tenant administrator to change that, or select another agent.";

impl Caller {
    pub(super) fn access(&self) -> Access<'_> {
        Access::effective(&self.0.policy, self.person(), self.0.selection.agent, self.pin())
    }

    /// The tool's place in the catalog.
    fn position(&self, tool: &str) -> Option<usize> {
        self.0.policy.catalog.tool_on(self.resource().endpoint()?, tool)
    }

    /// Whether this endpoint has such a tool for anyone.
    pub fn endpoint_has(&self, tool: &str) -> bool {
        match self.resource().endpoint() {
            Some(_) => self.position(tool).is_some(),
            None => STAFF_TOOLS.contains(&tool) || is_recovery(tool),
        }
    }

    /// Whether the caller may call `tool` now. A refusal says why, and what to do next.
    pub fn decide(&self, tool: &str) -> Result<()> {
        if !self.endpoint_has(tool) {
            return Err(Error::NotFound);
        } else if is_recovery(tool) {
            // `select_tenant` is the way out of a suspended tenant.
            return if tool == SELECT_TENANT { Ok(()) } else { self.check_tenant() };
        }
        self.check_tenant()?;
        let reason = match self.position(tool) {
            Some(index) => self.access().denial(index).map(|denial| self.reason(denial, tool)),
            None => self.obstacle(),
        };
        reason.map_or(Ok(()), |reason| Err(refusal(reason)))
    }

    /// Whether a tool that is allowed may use `level` on the area with this key. A refusal goes on from what
    /// reached the area: "… needs Read on Leads, which the user does not have."
    pub fn decide_area(&self, key: &str, level: Level) -> Result<(), String> {
        let (catalog, endpoint) = (&self.0.policy.catalog, self.resource().endpoint());
        let found = catalog.find_area(key).and_then(|area| Some((area, catalog.area(endpoint?, area, level)?)));
        let (area, index) = found.ok_or("is in no area of this endpoint.")?;
        let Some(Denial { source, .. }) = self.access().denial(index) else { return Ok(()) };
        let who = self.level(self.0.selection.agent, source);
        let advice = if source == Source::Person { "Ask a tenant administrator for it." } else { ASK_OR_SELECT };
        Err(format!("needs {} on {}, which {who} does not have. {advice}", level.label(), area.label()))
    }

    /// The tenant's connection for this endpoint; on `/mcp`, the first of them.
    pub fn connection(&self) -> Option<&Connection> {
        self.0.policy.connections.iter().find(|connection| Some(connection.endpoint()) == self.resource().endpoint())
    }

    /// For lists: works out the caller's access once, for any number of tools.
    pub fn offers(&self) -> impl Fn(&str) -> bool {
        let (access, is_open) = (self.access(), self.obstacle().is_none());
        move |tool| match self.position(tool) {
            _ if !is_open => is_recovery(tool),
            Some(index) => access.allowed().contains(index),
            None => self.endpoint_has(tool),
        }
    }

    /// Like [`Self::offers`], but the most that the active agent allows anyone. It is for describing that agent.
    pub fn agent_offers(&self) -> impl Fn(&str) -> bool {
        let chain = self.0.policy.chain(self.0.selection.agent);
        let ceiling = chain.map(|chain| Access::ceiling(&self.0.policy, &chain));
        move |tool| {
            ceiling.as_ref().zip(self.position(tool)).is_some_and(|(most, index)| most.allowed().contains(index))
        }
    }

    pub(super) fn check_tenant(&self) -> Result<()> {
        self.tenant().map_or(Ok(()), |tenant| check_not_suspended(&tenant.name, tenant.suspension.as_deref()))
    }

    /// Why only the recovery tools are left, and what to do about it.
    pub fn obstacle(&self) -> Option<String> {
        let of_agent = || Access::obstacle(&self.0.policy, self.person(), self.0.selection.agent, self.pin());
        let of_tenant = self.check_tenant().err().map(|suspended| suspended.to_string());
        of_tenant.or_else(|| of_agent().map(|denial| self.reason(denial, "")))
    }

    /// The active agent, unless it is unavailable.
    pub fn usable_agent(&self) -> Option<&Agent> {
        self.agent().filter(|_| self.obstacle().is_none())
    }

    fn reason(&self, denial: Denial, tool: &str) -> String {
        let active = self.0.selection.agent;
        let who = self.level(active, denial.source);
        let by_person = denial.source == Source::Person;
        match denial.cause {
            Cause::NoRoleForEndpoint if by_person => format!(
                "The user has no role for {}. Ask a tenant administrator to give them one.",
                self.resource().label()
            ),
            Cause::NoRoleForEndpoint => "The AI agent's roles do not cover this connection. Ask a tenant \
                administrator to add a role for it to the agent, or select another agent."
                .to_owned(),
            Cause::Roles if by_person => format!(
                "The user's roles do not give {}, which `{tool}` needs. Ask a tenant administrator for a role that does.",
                needs(&self.0.policy.catalog, tool)
            ),
            Cause::Roles => {
                format!(
                    "The roles of {who} do not give {}, which `{tool}` needs. {ASK_OR_SELECT}",
                    needs(&self.0.policy.catalog, tool)
                )
            }
            Cause::RoleRequiresAgent => format!(
                "The role that would allow `{tool}` works only for a client that is locked to one of the agents that it \
                requires. Ask the user to connect this client again, with `Lock to this agent`."
            ),
            Cause::Skills => format!("The skills of {who} leave out what `{tool}` works on. {ASK_OR_SELECT}"),
            Cause::Tools => format!("The tools of {who} leave out `{tool}`. {ASK_OR_SELECT}"),
            Cause::EmailTick => format!("Sending email is not ticked in the tools of {who}. {ASK_OR_SELECT}"),
            Cause::NoAgent => "Only an AI agent can send email, and none is active. Call `plure_list_agents`, then \
                `select_agent` with one that may."
                .to_owned(),
            Cause::BrokenChain
            | Cause::OutsidePin
            | Cause::Blocked
            | Cause::Disabled
            | Cause::Unpublished
            | Cause::Audience => format!("{} {}", self.unavailability(active, denial), self.way_out()),
        }
    }

    /// Why `agent` is unavailable.
    pub(super) fn unavailability(&self, agent: Option<AgentId>, Denial { source, cause }: Denial) -> String {
        if let (AgentHeader::Named(name), Some(UNKNOWN_AGENT)) = (&self.0.grant.header, agent) {
            return format!("The X-Plure-Agent header names “{name}”, and there is no such AI agent.");
        }
        let (who, at_fault) = (self.level(agent, source), source.agent().and_then(|id| self.0.policy.agent(id)));
        match (cause, at_fault) {
            (_, None) => "The AI agent has been deleted.".to_owned(),
            (Cause::OutsidePin, Some(pin)) => {
                format!("This client is locked to “{}”: only that agent and its sub-agents can be used.", pin.name())
            }
            (Cause::Blocked, Some(Agent { staff_block: Some(reason), .. })) => {
                format!("Plur-e has disabled {who} (“{reason}”).")
            }
            (Cause::Disabled, _) => format!("An administrator has disabled {who}."),
            (Cause::Unpublished, _) => format!("Nobody has published {who} yet."),
            // Without a name: to someone outside its audience, the level at fault does not exist.
            _ => "The user cannot use this AI agent.".to_owned(),
        }
    }

    fn way_out(&self) -> &'static str {
        if self.is_fixed() {
            "Ask the user to change the X-Plure-Agent header; `plure_list_agents` gives the names that it may have."
        } else if self.selectable().next().is_none() && self.pin().is_some() {
            "Ask a tenant administrator, or ask the user to connect this client again with another agent."
        } else {
            "Call `plure_list_agents`, then `select_agent` with one of those names or `none`."
        }
    }

    fn level(&self, last: Option<AgentId>, source: Source) -> String {
        match source.agent().and_then(|id| self.0.policy.agent(id)) {
            Some(agent) if Some(agent.id) == last => format!("the AI agent “{}”", agent.name()),
            Some(ancestor) => format!("the parent agent “{}”", ancestor.name()),
            None => "the user".to_owned(),
        }
    }
}

fn is_recovery(tool: &str) -> bool {
    Tool::find(tool).is_some_and(|tool| tool.listing == Listing::Recovery)
}

/// Such as "Write on Memory".
fn needs(catalog: &Catalog, tool: &str) -> String {
    let Some(tool) = catalog.find_tool(tool) else { return "the access".to_owned() };
    let areas: Vec<_> = tool.areas.iter().map(|area| area.label().to_string()).collect();
    format!("{} on {}", tool.level.label(), areas.join(" or "))
}
