//! The agents as a tree: children, descendants, chains, and what an ancestor takes out of use.

use super::Policy;
use crate::{
    AgentId,
    agent::{Agent, DEPTH_LIMIT},
};

/// Why an agent cannot be used by anyone just now.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unavailable<'a> {
    /// Staff disabled this agent, which is it or an ancestor.
    Blocked(&'a Agent),
    Disabled(&'a Agent),
    Unpublished(&'a Agent),
    /// It is unknown, or its ancestors do not lead to a root.
    Broken,
}

impl Policy {
    /// The direct children of `parent`, or the roots.
    pub fn children(&self, parent: Option<AgentId>) -> impl ExactSizeIterator<Item = &Agent> {
        let indexes = self.children.get(&parent).map_or(&[][..], Vec::as_slice);
        indexes.iter().map(|&index| &*self.nodes[index].agent)
    }

    /// Everything below `id`, each with how many levels below it is, in the order of the tree.
    pub fn descendants(&self, id: AgentId) -> Vec<(usize, &Agent)> {
        fn visit<'a>(policy: &'a Policy, id: AgentId, depth: usize, found: &mut Vec<(usize, &'a Agent)>) {
            for child in policy.children(Some(id)).take_while(|_| depth <= DEPTH_LIMIT) {
                found.push((depth, child));
                visit(policy, child.id, depth + 1, found);
            }
        }
        let mut found = Vec::new();
        visit(self, id, 1, &mut found);
        found
    }

    /// The root first and `last` last; empty for no agent. `None` if the chain is broken.
    pub fn chain(&self, last: Option<AgentId>) -> Option<Vec<&Agent>> {
        let mut chain = Vec::with_capacity(DEPTH_LIMIT + 2);
        let mut next = last;
        while let Some(id) = next {
            let agent = self.agent(id).filter(|_| chain.len() <= DEPTH_LIMIT)?;
            chain.insert(0, agent);
            next = agent.parent();
        }
        Some(chain)
    }

    /// Disabling is computed down the chain, never written to descendants. Staff's word outranks the tenant's.
    pub fn unavailable(&self, id: AgentId) -> Option<Unavailable<'_>> {
        let Some(chain) = self.chain(Some(id)) else { return Some(Unavailable::Broken) };
        let nearest = |test: fn(&Agent) -> bool| chain.iter().copied().rfind(|agent| test(agent));
        (nearest(|agent| agent.staff_block.is_some()).map(Unavailable::Blocked))
            .or_else(|| nearest(|agent| agent.disabled).map(Unavailable::Disabled))
            .or_else(|| nearest(|agent| !agent.is_published()).map(Unavailable::Unpublished))
    }
}
