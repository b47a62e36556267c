//! Changing the active agent or tenant. Each operation returns the caller as they will be.
//!
//! The selection is stored together with the call's record, so a call that fails changes nothing.

use plure_domain::{
    AgentId,
    access::Access,
    agent::Agent,
    grant::{Resource, Selection},
    text::name_key,
};

use super::{AgentHeader, Caller, refusal};
use crate::{Error, Result};

const LIST_THEM: &str = "Call `plure_list_agents` for the names that can be used.";

impl Caller {
    fn may_use(&self, agent: AgentId) -> bool {
        let policy = &self.0.policy;
        let within = |pin| policy.chain(Some(agent)).unwrap_or_default().iter().any(|level| level.id == pin);
        policy.is_usable_by(agent, self.person()) && self.pin().is_none_or(within)
    }

    /// In alphabetical order.
    pub fn selectable(&self) -> impl Iterator<Item = &Agent> {
        self.0.policy.agents().filter(|agent| self.may_use(agent.id))
    }

    /// Those of [`Self::selectable`] that have the words.
    pub fn selectable_matching<'a>(&'a self, search: &plure_domain::text::Search) -> impl Iterator<Item = &'a Agent> {
        self.0.policy.agents_matching(search).filter(|agent| self.may_use(agent.id))
    }

    /// The active agent's children that the caller may use.
    pub fn sub_agents(&self) -> impl Iterator<Item = &Agent> {
        let children = self.agent().into_iter().flat_map(|agent| self.0.policy.children(Some(agent.id)));
        children.filter(|child| self.may_use(child.id))
    }

    /// `name` may be `none`, which returns to the pin or to no agent.
    pub async fn select_agent(&self, name: &str) -> Result<Self> {
        if let AgentHeader::Named(fixed) = &self.0.grant.header {
            return Err(refusal(format!(
                "The agent is fixed: this client's X-Plure-Agent header names “{fixed}”. Only the user can change that."
            )));
        }
        let agent = match AgentHeader::of(name) {
            AgentHeader::None => self.pin(),
            _ => Some(self.named(name)?),
        };
        self.switch_to(Selection::of(self.chain(), agent)).await
    }

    fn named(&self, name: &str) -> Result<AgentId> {
        let unknown = || refusal(format!("There is no AI agent with that name. {LIST_THEM}"));
        let (policy, person) = (&self.0.policy, self.person());
        let id = policy.agent_known_to(person, name).ok_or_else(unknown)?.id;
        match Access::obstacle(policy, person, Some(id), self.pin()) {
            Some(denial) => Err(refusal(format!("{} {LIST_THEM}", self.unavailability(Some(id), denial)))),
            None => Ok(id),
        }
    }

    /// By its short name or its name.
    pub async fn select_tenant(&self, name: &str) -> Result<Self> {
        if self.resource() == Resource::Super {
            return Err(refusal("This endpoint works on no one tenant. Its tools take the tenant as an argument."));
        } else if self.pin().is_some() {
            return Err(refusal(
                "This client is locked to an agent, so it stays in that agent's tenant. \
                To work in another, ask the user to connect it again.",
            ));
        }
        let key = name_key(name);
        let mut namesakes = self.tenants().filter(|tenant| name_key(&tenant.name) == key);
        let by_name = namesakes.next().filter(|_| namesakes.next().is_none());
        let Some(tenant) = self.tenants().find(|tenant| tenant.slug == key).or(by_name) else {
            return Err(refusal("This client may work only in the tenants that `plure_current_agent` lists."));
        };
        self.switch_to(Selection::of(tenant.id, None)).await
    }

    /// Why hand-off is not for this caller, whatever the agent allows.
    pub fn why_no_hand_off(&self) -> Option<&'static str> {
        if self.is_fixed() {
            Some("The agent is fixed by this client's X-Plure-Agent header, so it cannot hand off.")
        } else if !self.has_session() {
            Some("Hand-off needs an MCP session, and this client has none. Call `select_agent` instead.")
        } else if self.sub_agents().next().is_none() {
            Some(
                "Hand-off needs an active agent with an enabled sub-agent. Call `plure_list_agents` to see what there is.",
            )
        } else {
            None
        }
    }

    pub fn why_no_return(&self) -> Option<&'static str> {
        (!self.is_in_hand_off()).then_some("No hand-off is under way. To change the agent, call `select_agent`.")
    }

    pub async fn hand_off(&self, name: &str) -> Result<Self> {
        self.why_no_hand_off().map_or(Ok(()), |reason| Err(refusal(reason)))?;
        let child = self.named(name)?;
        if self.sub_agents().all(|agent| agent.id != child) {
            let text = "That agent is not a direct sub-agent of the active one. \
                `plure_list_agents` gives those under `sub_agents`.";
            return Err(refusal(text));
        }
        let mut selection = self.0.selection.clone();
        selection.handed_off_by.extend(selection.agent.replace(child));
        self.switch_to(selection).await
    }

    /// One step back along the way that was taken, even if the tree has been rearranged since.
    pub async fn return_to_parent(&self) -> Result<Self> {
        self.why_no_return().map_or(Ok(()), |reason| Err(refusal(reason)))?;
        let mut selection = self.0.selection.clone();
        selection.agent = selection.handed_off_by.pop();
        self.switch_to(selection).await
    }

    async fn switch_to(&self, selection: Selection) -> Result<Self> {
        if self.grant().is_none() {
            return Err(refusal("The agent and the tenant of a run are fixed."));
        }
        let selection = Selection { after_none: self.0.grant.header == AgentHeader::None, ..selection };
        let next = Self::settle(self.0.grant.clone(), Some(selection.clone())).await?.ok_or(Error::NotFound)?;
        next.check_tenant()?;
        self.0.effects.lock().selection = Some(selection);
        Ok(next)
    }
}
