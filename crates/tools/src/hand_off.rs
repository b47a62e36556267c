//! Passing the conversation down to a sub-agent, and back.

use plure_domain::tools::HAND_OFF;
use plure_service::calls::Caller;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Effect, Reply, Tool, Toolbox, agents::Selected};

pub fn register(toolbox: &mut Toolbox) {
    let description = "Makes a sub-agent of the active agent the active one, in this same conversation, and returns \
        its instructions. Use it when a task fits a sub-agent better; `plure_list_agents` gives them under \
        `sub_agents`. Do the task with the sub-agent's tools, then call `plure_return_to_parent_agent`.";
    let tool = Tool::new(HAND_OFF, "Hand off to a sub-agent", Effect::Selects, description, hand_off);
    toolbox.add(tool.withheld_when(Caller::why_no_hand_off));

    let description = "Goes one step back from a hand-off, to the agent that made it, and returns that agent's \
        instructions. Call it when the task is done or cannot be done.";
    let name = "plure_return_to_parent_agent";
    let tool = Tool::new(name, "Return to the parent agent", Effect::Selects, description, return_to_parent);
    toolbox.add(tool.withheld_when(Caller::why_no_return));
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct HandOff {
    /// The sub-agent's exact name.
    agent: String,
    /// What it is to do.
    task: String,
}

#[derive(Serialize, JsonSchema)]
struct HandedOff {
    #[serde(flatten)]
    now: Selected,
    task: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Return {
    /// What was done, and what is left.
    summary: String,
}

#[derive(Serialize, JsonSchema)]
struct Returned {
    #[serde(flatten)]
    now: Selected,
    summary: String,
}

async fn hand_off(caller: Caller, HandOff { agent, task }: HandOff) -> Reply<HandedOff> {
    Ok(HandedOff { now: Selected::of(&caller.hand_off(&agent).await?), task })
}

async fn return_to_parent(caller: Caller, Return { summary }: Return) -> Reply<Returned> {
    Ok(Returned { now: Selected::of(&caller.return_to_parent().await?), summary })
}
