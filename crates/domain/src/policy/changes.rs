//! The policy that a change would lead to. It shares the rest with the one before.

use std::{collections::HashSet, sync::OnceLock};

use super::{Node, Policy, Roles};
use crate::{AgentId, agent::Agent, role::Role, skill::Skill};

impl Policy {
    /// The nodes, less what was worked out for them under this policy.
    fn fresh_nodes(&self) -> impl Iterator<Item = Node> {
        let fresh = |node: &Node| Node {
            agent: node.agent.clone(),
            folded_text: node.folded_text.clone(),
            reach: OnceLock::new(),
            is_usable: OnceLock::new(),
        };
        self.nodes.iter().map(fresh)
    }

    /// With `agent` added, or in place of the one with its id.
    pub fn with_agent(&self, agent: Agent) -> Self {
        self.with_agents(vec![agent])
    }

    pub fn with_agents(&self, changed: Vec<Agent>) -> Self {
        let ids: HashSet<_> = changed.iter().map(|agent| agent.id).collect();
        let others = self.fresh_nodes().filter(|node| !ids.contains(&node.agent.id));
        self.with_nodes(others.chain(changed.into_iter().map(Node::new)).collect())
    }

    /// With the agents of `earlier` as well, less those in `except`.
    pub fn with_agents_of(&self, earlier: &Self, except: &HashSet<AgentId>) -> Self {
        let kept = earlier.fresh_nodes().filter(|node| !except.contains(&node.agent.id));
        self.with_nodes(kept.chain(self.fresh_nodes()).collect())
    }

    /// With each of `changed` added, or in place of the one with its id. Unlike the others, it makes a new catalog.
    pub fn with_skills(&self, changed: Vec<Skill>) -> Self {
        let ids: HashSet<_> = changed.iter().map(|skill| skill.id).collect();
        let others = self.skills.iter().filter(|skill| !ids.contains(&skill.id)).cloned();
        let bare = Self::new(
            Vec::new(),
            self.roles().to_vec(),
            others.chain(changed).collect(),
            self.connections.clone(),
            self.people.clone(),
        );
        Self { runner: self.runner.clone(), ..bare.with_nodes(self.fresh_nodes().collect()) }
    }

    /// With each of `changed` added, or in place of the one with its id.
    pub fn with_roles(&self, changed: Vec<Role>) -> Self {
        let others = self.roles().iter().filter(|role| changed.iter().all(|new| new.id != role.id));
        let roles = Roles::new(&self.catalog, others.chain(&changed).cloned().collect());
        Self { roles, ..self.with_nodes(self.fresh_nodes().collect()) }
    }

    /// This policy as it would be with every tool in quarantine accepted.
    pub(crate) fn accepting_all(&self) -> &Self {
        if self.connections.servers().all(|server| server.tools.waiting().next().is_none()) {
            return self;
        }
        self.accepting_all.get_or_init(|| {
            let (roles, skills) = (self.roles().to_vec(), self.skills().to_vec());
            let bare = Self::new(Vec::new(), roles, skills, self.connections.accepting_all(), self.people.clone());
            bare.with_nodes(self.fresh_nodes().collect()).into()
        })
    }
}
