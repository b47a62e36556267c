//! Definitions as machines send and read them. The comments on fields are their descriptions in the JSON schemas.

use std::collections::BTreeSet;

use plure_domain::{
    Keyed, Message, Problems, RoleId,
    agent::{self, Color, Definition, Icon, skills_field},
    area::{Area, AreaKind, Endpoint},
    layer::{self, SkillLayers},
    msg,
    policy::Policy,
    skill::{self, SkillDefinition},
    tools::SEND_EMAIL,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::sight::Sight;
use crate::{Error, OneOf, Result};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    Inherit,
    Only,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Layer {
    pub mode: Mode,
    #[serde(default)]
    pub items: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, ToSchema)]
#[serde(untagged, expecting = r#"expected {"mode": "inherit"}, {"mode": "only", "items": […]} or a list of text"#)]
pub enum LayerOrList {
    /// An empty list means inherit.
    List(Vec<String>),
    Layer(Layer),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, ToSchema)]
#[serde(untagged, deny_unknown_fields)]
#[serde(expecting = r#"expected a layer under each of "bc", "crm" or "mcp", or a list of text"#)]
pub enum Skills {
    /// An endpoint with no item in the list inherits.
    List(Vec<String>),
    /// An endpoint that is left out stays as it is.
    ByEndpoint { bc: Option<LayerOrList>, crm: Option<LayerOrList>, mcp: Option<LayerOrList> },
}

/// What is left out stays as it is. In a new agent, layers inherit and texts are empty.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AgentFields {
    /// Unique in the tenant. Clients select the agent by it.
    #[schemars(length(max = agent::NAME_LIMIT))]
    pub name: Option<String>,
    /// What the agent is for. People and models choose between agents by this.
    #[schemars(length(max = agent::DESCRIPTION_LIMIT))]
    pub description: Option<String>,
    /// Context, tone and procedure. They give no access, and sub-agents do not inherit them.
    #[schemars(length(max = agent::INSTRUCTIONS_LIMIT))]
    pub instructions: Option<String>,
    /// The name of the agent whose sub-agent this is, or "none" for a root agent.
    pub parent: Option<String>,
    /// Ids of roles from the catalog. Replaces the whole layer.
    pub roles: Option<LayerOrList>,
    /// Section keys and ids of skills from the catalog, by endpoint.
    pub skills: Option<Skills>,
    /// Names of tools from the catalog. Replaces the whole layer.
    pub tools: Option<LayerOrList>,
    /// Whether the agent may use plure_send_email, which is never inherited.
    pub send_email: Option<bool>,
    #[schemars(length(max = agent::DISPLAY_NAME_LIMIT))]
    pub display_name: Option<String>,
    #[schemars(length(max = agent::CATEGORY_LIMIT))]
    pub category: Option<String>,
    pub icon: Option<OneOf<Icon>>,
    pub color: Option<OneOf<Color>>,
    /// Requests that clients offer the user as starters, one line each.
    #[schemars(length(max = agent::QUICK_PROMPTS_LIMIT))]
    pub quick_prompts: Option<Vec<String>>,
}

/// What is left out stays as it is.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SkillFields {
    /// Lower-case words joined by hyphens, such as month-end-close. An existing skill's name proposes a change to it.
    #[schemars(length(max = skill::NAME_LIMIT))]
    pub name: String,
    /// What it covers and when to read it. A new skill needs one.
    #[schemars(length(max = skill::DESCRIPTION_LIMIT))]
    pub description: Option<String>,
    /// The whole guidance, in Markdown, without front matter. A new skill needs one.
    pub body: Option<String>,
    /// Where a new skill is offered; this connection's endpoint if left out. It cannot change later.
    pub endpoint: Option<OneOf<Endpoint>>,
}

fn set<T>(field: &mut T, sent: Option<T>) {
    if let Some(value) = sent {
        *field = value;
    }
}

impl SkillFields {
    pub(super) fn apply(self, skill: &mut SkillDefinition) {
        set(&mut skill.description, self.description);
        set(&mut skill.body, self.body);
        set(&mut skill.endpoint, self.endpoint.map(|endpoint| endpoint.0));
    }
}

impl AgentFields {
    /// Every field of `definition`, in the form in which it can be sent back.
    pub(super) fn of(policy: &Policy, definition: &Definition) -> Self {
        let (Definition { name, description, instructions, display_name, category, quick_prompts, .. }, limits) =
            (definition.clone(), &definition.limits);
        let [bc, crm, mcp] = [&limits.skills.bc, &limits.skills.crm, &limits.skills.mcp].map(LayerOrList::of);
        let parent =
            definition.parent.and_then(|id| policy.agent(id)).map_or(agent::RESERVED_NAME, |parent| parent.name());
        Self {
            name: Some(name),
            description: Some(description),
            instructions: Some(instructions),
            parent: Some(parent.to_owned()),
            roles: LayerOrList::of(&limits.roles),
            skills: Some(Skills::ByEndpoint { bc, crm, mcp }),
            tools: LayerOrList::of(&limits.tools),
            send_email: Some(limits.send_email),
            display_name: Some(display_name),
            category: Some(category),
            icon: Some(OneOf(definition.icon)),
            color: Some(OneOf(definition.color)),
            quick_prompts: Some(quick_prompts),
        }
    }

    /// Refuses what names nothing. Whether the result fits is for the checks on every draft to say.
    pub(crate) fn apply(self, sight: &Sight, definition: &mut Definition) -> Result<()> {
        set(&mut definition.name, self.name);
        set(&mut definition.description, self.description);
        set(&mut definition.instructions, self.instructions);
        set(&mut definition.display_name, self.display_name);
        set(&mut definition.category, self.category);
        set(&mut definition.icon, self.icon.map(|icon| icon.0));
        set(&mut definition.color, self.color.map(|color| color.0));
        set(&mut definition.quick_prompts, self.quick_prompts);
        set(&mut definition.limits.send_email, self.send_email);
        set(&mut definition.parent, self.parent.map(|name| sight.parent(&name)).transpose()?);
        let limits = &mut definition.limits;
        if let Some(roles) = self.roles {
            limits.roles = roles.read("roles", |item| role(sight.policy, item))?;
        }
        if let Some(tools) = self.tools {
            limits.tools = tools.read("tools", |name| tool(sight.policy, name))?;
        }
        self.skills.map_or(Ok(()), |skills| skills.apply(sight, &mut limits.skills))
    }
}

impl Layer {
    pub(crate) fn of<T: Ord + ToString>(layer: &layer::Layer<T>) -> Self {
        let mode = if layer.listed().is_some() { Mode::Only } else { Mode::Inherit };
        Self { mode, items: layer.items().map(T::to_string).collect() }
    }
}

impl LayerOrList {
    fn of<T: Ord + ToString>(layer: &layer::Layer<T>) -> Option<Self> {
        Some(Self::Layer(Layer::of(layer)))
    }

    pub(crate) fn only(items: Vec<String>) -> Self {
        Self::Layer(Layer { mode: Mode::Only, items })
    }

    /// `None` for Inherit.
    pub(crate) fn listed(&self) -> Result<Option<&[String]>, Message> {
        match self {
            Self::List(items) | Self::Layer(Layer { mode: Mode::Inherit, items }) if items.is_empty() => Ok(None),
            Self::List(items) | Self::Layer(Layer { mode: Mode::Only, items }) => Ok(Some(items)),
            Self::Layer(_) => Err(msg!("Mode “inherit” takes no items. To keep just these, use mode “only”.")),
        }
    }

    fn read<T: Ord>(self, field: &str, item: impl Fn(&str) -> Result<T, Message>) -> Result<layer::Layer<T>> {
        let listed = self.listed().map_err(|message| Error::invalid(field, message))?;
        listed.map_or(Ok(layer::Layer::Inherit), |items| read_all(field, items, item).map(layer::Layer::Only))
    }
}

fn read_all<T: Ord>(field: &str, items: &[String], item: impl Fn(&str) -> Result<T, Message>) -> Result<BTreeSet<T>> {
    let distinct: BTreeSet<_> = items.iter().collect();
    let read = distinct.into_iter().map(|text| item(text).map_err(|message| Problems::of(field, message).into()));
    read.collect()
}

impl Skills {
    fn apply(self, sight: &Sight, layers: &mut SkillLayers) -> Result<()> {
        let sent = match self {
            Self::ByEndpoint { bc, crm, mcp } => [bc, crm, mcp],
            Self::List(items) => {
                let found = read_all("skills", &items, |item| skill_item(sight, item))?;
                [Endpoint::Bc, Endpoint::Crm, Endpoint::Mcp].map(|endpoint| {
                    let own = found.iter().filter(|(on, _)| *on == endpoint).map(|(_, item)| item.clone());
                    Some(LayerOrList::List(own.collect()))
                })
            }
        };
        let layers = [&mut layers.bc, &mut layers.crm, &mut layers.mcp];
        for ((&endpoint, layer), sent) in Endpoint::ALL.iter().zip(layers).zip(sent) {
            let own = |text: &str| match skill_item(sight, text)? {
                (on, item) if on == endpoint => Ok(item),
                (on, _) => Err(msg!("“{name}” belongs under “{endpoint}”.", name = text, endpoint = on.key())),
            };
            set(layer, sent.map(|sent| sent.read(&skills_field(endpoint), own)).transpose()?);
        }
        Ok(())
    }
}

fn role(policy: &Policy, item: &str) -> Result<RoleId, Message> {
    let role = item.parse().ok().and_then(|id| policy.role(id)).or_else(|| policy.role_named(item));
    role.map(|role| role.id).ok_or_else(|| msg!("There is no role “{name}”.", name = item))
}

fn skill_item(sight: &Sight, item: &str) -> Result<(Endpoint, String), Message> {
    if Area::find(item).is_some_and(|area| area.kind == AreaKind::Section) {
        return Ok((Endpoint::Bc, item.to_owned()));
    }
    let skill = sight.skill(item).ok_or_else(|| msg!("There is no section or skill “{name}”.", name = item))?;
    Ok((skill.endpoint, skill.id.to_string()))
}

fn tool(policy: &Policy, name: &str) -> Result<String, Message> {
    match name {
        SEND_EMAIL => Err(msg!("{name} is not listed among the tools. Set “send_email” instead.", name = name)),
        _ if policy.catalog.find_tool(name).is_none() => Err(msg!("There is no tool “{name}”.", name = name)),
        _ => Ok(name.to_owned()),
    }
}
