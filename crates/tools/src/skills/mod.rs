//! Listing and reading the skills that the user and the agent allow, and the built-in guide to proposing.

use plure_domain::{
    skill::AUTHORING_GUIDE,
    text::name_key,
    tools::{TOOLS, ToolGroup},
};
use plure_service::{Error, calls::CallContext, skills};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Effect, NoArguments, Refusal, Reply, Tool, Toolbox};

const GUIDE: &str = include_str!("agent-authoring.md");
const GUIDE_DESCRIPTION: &str = "How to propose an agent or a skill: how layers and versions work, how to write the \
    text, and what to do about each refusal. Read it before the first proposal.";

pub fn register(toolbox: &mut Toolbox) {
    let description = "Lists the skills that this user and the active agent may use. A skill is this tenant's written \
        guidance for one kind of task; read the one that fits with `plure_read_skill` before starting.";
    let advice = "Before a task of several steps, call `plure_list_skills`, and read any skill that fits it.";
    toolbox.add(Tool::new("plure_list_skills", "List skills", Effect::Reads, description, list).advising(advice));

    let description = "Returns a skill's guidance, in Markdown. It gives no access: a tool that it mentions may still \
        be refused. `plure_list_skills` gives the names.";
    toolbox.add(Tool::new("plure_read_skill", "Read a skill", Effect::Reads, description, read));
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ReadSkill {
    /// As `plure_list_skills` gives it.
    name: String,
}

#[derive(Serialize, JsonSchema)]
struct Summary {
    name: String,
    /// What it covers, and when to read it.
    description: String,
    /// Null for a built-in skill.
    version: Option<i32>,
}

#[derive(Serialize, JsonSchema)]
struct Skills {
    skills: Vec<Summary>,
}

#[derive(Serialize, JsonSchema)]
struct Guidance {
    #[serde(flatten)]
    summary: Summary,
    body: String,
}

/// For those who may use the tools that it describes.
fn guide(call: &CallContext) -> Option<Summary> {
    let offers = call.offers();
    TOOLS.iter().find(|tool| tool.group == ToolGroup::Authoring && offers(&tool.name))?;
    Some(Summary { name: AUTHORING_GUIDE.to_owned(), description: GUIDE_DESCRIPTION.to_owned(), version: None })
}

async fn list(call: CallContext, _: NoArguments) -> Reply<Skills> {
    let custom = skills::allowed(&call)?.into_iter().map(|skill| Summary {
        name: skill.name.clone(),
        description: skill.description.clone(),
        version: Some(skill.version),
    });
    Ok(Skills { skills: custom.chain(guide(&call)).collect() })
}

async fn read(call: CallContext, ReadSkill { name }: ReadSkill) -> Reply<Guidance> {
    if let Some(summary) = guide(&call).filter(|guide| guide.name == name_key(&name)) {
        return Ok(Guidance { summary, body: GUIDE.to_owned() });
    }
    let (skill, version) = skills::read(&call, &name).await.map_err(|error| match error {
        Error::NotFound => Refusal::argument("name", "no such skill is allowed here. Call `plure_list_skills`."),
        other => other.into(),
    })?;
    let summary = Summary { name: skill.name, description: skill.description, version: Some(version) };
    Ok(Guidance { summary, body: skill.body })
}
