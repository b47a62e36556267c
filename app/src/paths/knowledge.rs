//! Links to agents' knowledge.

use plure_domain::{AgentId, KnowledgeId};

use super::Paths;

impl Paths {
    pub fn knowledge(&self, agent: AgentId) -> String {
        format!("{}/knowledge", self.agent(agent))
    }

    pub fn knowledge_entry(&self, id: KnowledgeId) -> String {
        self.under(format_args!("knowledge/{id}"))
    }

    pub fn knowledge_file(&self, id: KnowledgeId) -> String {
        format!("{}/file", self.knowledge_entry(id))
    }
}
