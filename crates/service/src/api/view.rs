//! Agents as the API and its MCP tools show them. The comments on fields are their descriptions in the schemas.

use plure_domain::{Keyed, agent, layer::Audience, model::Runner};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::drafts::proposals::Layer;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum AccessMode {
    All,
    Roles,
    Members,
}

impl AccessMode {
    pub(super) fn of(audience: &Audience) -> Self {
        match audience {
            Audience::Everyone => Self::All,
            Audience::Roles(_) => Self::Roles,
            Audience::People(_) => Self::Members,
        }
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema, ToSchema)]
pub struct SkillLayers {
    pub bc: Layer,
    pub crm: Layer,
    pub mcp: Layer,
}

#[derive(Clone, Debug, Serialize, JsonSchema, ToSchema)]
pub struct KnowledgeEntry {
    pub id: Uuid,
    pub title: String,
    /// `typed`, or for an uploaded file `text`, `markdown` or `pdf`.
    pub kind: String,
    /// A typed entry's text, for a caller who may read it.
    pub content: Option<String>,
}

#[derive(Clone, Debug, Serialize, JsonSchema, ToSchema)]
pub struct Agent {
    pub id: Uuid,
    pub name: String,
    pub display_name: String,
    pub description: String,
    /// The instructions, for a caller who may read them. An overlay has only those that it adds.
    pub system_prompt: Option<String>,
    pub category: String,
    pub icon: String,
    pub color: String,
    pub provider: Option<String>,
    /// Its name. One that has been deleted is shown as its id, with no provider.
    pub model: Option<String>,
    pub temperature: Option<f64>,
    pub quick_prompts: Vec<String>,
    pub knowledge_count: usize,
    /// Left out of lists.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub knowledge_entries: Option<Vec<KnowledgeEntry>>,
    pub access_mode: AccessMode,
    pub allowed_roles: Vec<Uuid>,
    pub allowed_member_ids: Vec<Uuid>,
    /// The key of the system agent that it duplicates, or whose overlay it is.
    pub based_on_system_id: Option<String>,
    /// Whether it is that system agent's overlay.
    pub replaces_system_agent: bool,
    pub parent_id: Option<Uuid>,
    pub roles: Layer,
    pub skills: SkillLayers,
    pub tools: Layer,
    pub send_email: bool,
    /// The published version; 0 while its first proposal waits.
    pub version: i32,
    /// False if it, or an ancestor, is disabled.
    pub enabled: bool,
    pub created_by: Option<Uuid>,
    pub created_by_name: Option<String>,
    pub created_at: i64,
    /// When this version was published.
    pub updated_at: i64,
}

/// What an agent's rows know of it, beyond its definition.
#[derive(Clone, Default)]
pub(super) struct History {
    pub based_on: Option<String>,
    pub creator: Option<(Uuid, String)>,
    pub editor: Option<(Uuid, String)>,
    pub created_at: i64,
    pub updated_at: i64,
}

impl Agent {
    /// With no instructions, and no knowledge entries.
    pub(super) fn of(agent: &agent::Agent, enabled: bool, history: History, models: &Runner) -> Self {
        let (own, shown, limits) = (&agent.definition, agent.appearance(), &agent.definition.limits);
        let (model, (created_by, created_by_name)) =
            (own.model.and_then(|id| models.model(id)), history.creator.unzip());
        let (allowed_roles, allowed_member_ids) = match &limits.audience {
            Audience::Everyone => Default::default(),
            Audience::Roles(roles) => (roles.iter().map(|id| id.0).collect(), Vec::new()),
            Audience::People(people) => (Vec::new(), people.iter().map(|id| id.0).collect()),
        };
        let [bc, crm, mcp] = [&limits.skills.bc, &limits.skills.crm, &limits.skills.mcp].map(Layer::of);
        Self {
            id: agent.id.0,
            name: own.name.clone(),
            display_name: shown.display_name.clone(),
            description: shown.description.clone(),
            system_prompt: None,
            category: shown.category.clone(),
            icon: shown.icon.key().to_owned(),
            color: shown.color.key().to_owned(),
            provider: model.map(|model| model.definition.provider.key().to_owned()),
            model: model.map(|model| model.definition.name.clone()).or_else(|| own.model.map(|id| id.to_string())),
            temperature: own.temperature,
            quick_prompts: own.quick_prompts.clone(),
            knowledge_count: own.knowledge.len(),
            knowledge_entries: None,
            access_mode: AccessMode::of(&limits.audience),
            allowed_roles,
            allowed_member_ids,
            based_on_system_id: agent.system.as_ref().map(|system| system.key.clone()).or(history.based_on),
            replaces_system_agent: agent.system.is_some(),
            parent_id: own.parent.map(|id| id.0),
            roles: Layer::of(&limits.roles),
            skills: SkillLayers { bc, crm, mcp },
            tools: Layer::of(&limits.tools),
            send_email: limits.send_email,
            version: agent.version,
            enabled,
            created_by,
            created_by_name,
            created_at: history.created_at,
            updated_at: history.updated_at,
        }
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema, ToSchema)]
pub struct SystemAgent {
    /// What `based_on_system_id` takes.
    pub key: String,
    /// What `parent_id` takes. It is also the id of its overlay.
    pub id: Uuid,
    pub name: String,
    pub description: String,
    pub icon: String,
    pub color: String,
    pub parent_id: Option<Uuid>,
    /// The Business Central sections that Plur-e gives it.
    pub sections: Vec<String>,
    pub enabled: bool,
    /// Whether this tenant has an overlay on it.
    pub personalized: bool,
    /// Who wrote the overlay's latest version.
    pub personalized_by: Option<Uuid>,
    pub personalized_by_name: Option<String>,
}
