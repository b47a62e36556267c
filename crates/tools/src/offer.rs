//! What a caller is offered: tools, resources, prompts and instructions. A courtesy: each call is decided afresh.

use std::sync::Arc;

use plure_domain::text::slug;
use plure_service::calls::Caller;
use serde_json::{Map, Value, json};

use crate::{Resource, Tool, Toolbox};

impl Tool {
    /// By which a write names its tenant. Another server's tool may have a `tenant` of its own.
    pub(crate) fn tenant_argument(&self) -> &'static str {
        if self.relayed.is_some() { "plure_tenant" } else { "tenant" }
    }
}

pub struct Offered {
    pub tool: Arc<Tool>,
    pub input_schema: Arc<Map<String, Value>>,
}

#[derive(PartialEq)]
pub struct QuickPrompt {
    pub name: String,
    pub text: String,
}

impl Toolbox {
    pub fn tool(&self, caller: &Caller, name: &str) -> Option<Arc<Tool>> {
        let built_in = self.tools.iter().find(|tool| tool.name == name).cloned();
        built_in.or_else(|| self.servers.tool(caller, name)).filter(|_| caller.endpoint_has(name))
    }

    pub fn tools(&self, caller: &Caller) -> Vec<Offered> {
        self.tools_among(caller, caller.offers())
    }

    /// The most that anyone is offered through the caller's agent.
    pub fn tools_of_agent(&self, caller: &Caller) -> Vec<Offered> {
        self.tools_among(caller, caller.agent_offers())
    }

    fn tools_among(&self, caller: &Caller, allows: impl Fn(&str) -> bool) -> Vec<Offered> {
        let all = self.tools.iter().cloned().chain(self.servers.tools(caller));
        let offered = all.filter(|tool| allows(&tool.name) && tool.withheld_from(caller).is_none());
        offered.map(|tool| Offered { input_schema: input_schema(&tool, caller), tool }).collect()
    }

    pub fn resources(&self, caller: &Caller) -> Vec<&Resource> {
        let allows = caller.offers();
        self.resources.iter().filter(|resource| allows(resource.tool)).collect()
    }

    /// The server's own, then the active agent's.
    pub fn instructions(&self, caller: &Caller) -> String {
        let mut advice: Vec<_> = self.tools(caller).into_iter().filter_map(|offered| offered.tool.advice).collect();
        // A family of tools shares one paragraph.
        advice.dedup();
        advice.into_iter().map(str::to_owned).chain([crate::agents::briefing(caller)]).collect::<Vec<_>>().join("\n\n")
    }
}

fn input_schema(tool: &Tool, caller: &Caller) -> Arc<Map<String, Value>> {
    let mut schema = tool.input_schema.clone();
    if tool.effect.is_write() && caller.tenants().len() > 1 {
        let (schema, mut slugs) = (Arc::make_mut(&mut schema), Vec::from_iter(caller.tenants().map(|each| &each.slug)));
        slugs.sort();
        let description = "The tenant that this write is meant for. It must be the active one.";
        schema.entry("properties").or_insert(json!({}))[tool.tenant_argument()] =
            json!({"type": "string", "enum": slugs, "description": description});
        if let Value::Array(required) = schema.entry("required").or_insert(json!([])) {
            required.push(tool.tenant_argument().into());
        }
    }
    schema
}

/// The active agent's, each named by its first words.
pub fn quick_prompts(caller: &Caller) -> Vec<QuickPrompt> {
    const WORDS_IN_NAME: usize = 6;
    let mut prompts = Vec::<QuickPrompt>::new();
    for text in caller.usable_agent().into_iter().flat_map(|agent| agent.quick_prompts()) {
        let mut name = slug(text).split('-').take(WORDS_IN_NAME).collect::<Vec<_>>().join("-");
        if name.is_empty() || prompts.iter().any(|earlier| earlier.name == name) {
            name = format!("{name}_{}", prompts.len() + 1);
        }
        prompts.push(QuickPrompt { name, text: text.clone() });
    }
    prompts
}
