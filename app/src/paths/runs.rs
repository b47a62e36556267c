//! Links to runs, triggers, the training chat and models.

use plure_domain::{AgentId, DraftId, ModelId, RunId, TriggerId};

use super::{Paths, with_query};

pub const MODELS: &str = "/platform/models";
pub const NEW_MODEL: &str = "/platform/models/new";

pub fn model(id: ModelId) -> String {
    format!("{MODELS}/{id}")
}

pub fn webhook(id: TriggerId) -> String {
    format!("/hooks/{id}")
}

impl Paths {
    pub fn runs(&self) -> String {
        self.under("studio/runs")
    }

    pub fn runs_of(&self, agent: AgentId) -> String {
        with_query(&self.runs(), [("agent", agent.to_string())])
    }

    pub fn run(&self, id: RunId) -> String {
        self.under(format_args!("studio/runs/{id}"))
    }

    pub fn usage(&self) -> String {
        self.under("studio/usage")
    }

    pub fn triggers(&self) -> String {
        self.under("studio/triggers")
    }

    pub fn new_trigger(&self) -> String {
        self.under("studio/triggers/new")
    }

    pub fn trigger(&self, id: TriggerId) -> String {
        self.under(format_args!("studio/triggers/{id}"))
    }

    pub fn new_chat(&self) -> String {
        self.under("studio/chat")
    }

    pub fn try_agent(&self, id: AgentId) -> String {
        with_query(&self.new_chat(), [("agent", id.to_string())])
    }

    pub fn try_draft(&self, id: DraftId) -> String {
        with_query(&self.new_chat(), [("draft", id.to_string())])
    }

    pub fn chat(&self, id: RunId) -> String {
        self.under(format_args!("studio/chat/{id}"))
    }
}
