//! The management API's reads, as tools. They answer exactly what its routes do.

use plure_domain::AgentId;
use plure_service::{
    api::{
        Failure,
        agents::{Query, Reader},
    },
    calls::CallContext,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Effect, NoArguments, Refusal, Tool, Toolbox};

const LIST: &str = "ai_agents_list";
const GET: &str = "ai_agents_get";
const SYSTEM: &str = "ai_system_agents_list";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Which {
    /// An `id` from `ai_agents_list`.
    #[schemars(with = "String")]
    agent_id: AgentId,
}

pub fn register(toolbox: &mut Toolbox) {
    let description = "Lists the tenant's published AI agents in alphabetical order, each with its whole definition, \
        a page at a time. Drafts and system agents are left out; customisations of system agents are included. To \
        choose an agent to work as, call `plure_list_agents` instead.";
    let list = |call: CallContext, query: Query| async move {
        Reader::of_call(&call, LIST).await?.list(query).await.map_err(refusal)
    };
    toolbox.add(Tool::new(LIST, "List agent definitions", Effect::Reads, description, list));

    let description = "Reads one published AI agent by its id, with its instructions, layers and knowledge entries.";
    let get = |call: CallContext, Which { agent_id }| async move {
        let found = Reader::of_call(&call, GET).await?.get(agent_id).await;
        found.map_err(|failure| refusal(failure).then("Take an id from `ai_agents_list`."))
    };
    toolbox.add(Tool::new(GET, "Read an agent by id", Effect::Reads, description, get));

    let description = "Lists the system agents that Plur-e manages, and whether this tenant has customised each.";
    let system = |call: CallContext, _: NoArguments| async move {
        Ok(Reader::of_call(&call, SYSTEM).await?.system_agents().await?)
    };
    toolbox.add(Tool::new(SYSTEM, "List system agents", Effect::Reads, description, system));
}

fn refusal(failure: Failure) -> Refusal {
    match failure {
        Failure::Coded(_, message) => Refusal::new(message),
        Failure::Other(error) => error.into(),
    }
}
