//! An agent's fields as a request sends them. The comments on fields are their descriptions in the schema.

use plure_domain::{
    Keyed, ModelId, RoleId, UserId,
    agent::{Color, Definition, Icon, RESERVED_NAME},
    knowledge::Entry,
    layer::Audience,
    model::{Model, Runner},
    text::name_key,
};
use serde::{Deserialize, Deserializer, Serialize};
use utoipa::{
    ToSchema,
    openapi::{Object, ObjectBuilder, Type, schema::SchemaType},
};
use uuid::Uuid;

use super::{Code, Failure, Outcome, view::AccessMode};
use crate::{
    Error, OneOf,
    drafts::proposals::{AgentFields, LayerOrList, Sight, Skills},
    knowledge::NewEntry,
};

/// What is left out stays as it is. So does what is null, except where null is said to clear it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = AgentUpdates)]
pub struct Fields {
    /// Unique in the tenant, whatever the letter case. At most 100 characters.
    pub name: Option<String>,
    /// At most 40 characters.
    pub display_name: Option<String>,
    /// At most 500 characters.
    pub description: Option<String>,
    /// The instructions. At most 4,000 characters.
    pub system_prompt: Option<String>,
    /// At most 40 characters.
    pub category: Option<String>,
    #[schema(schema_with = icons)]
    pub icon: Option<Icon>,
    #[schema(schema_with = colors)]
    pub color: Option<Color>,
    /// Needed only where two providers have a model of the same name.
    pub provider: Option<String>,
    /// The name or label of a model that is available to agents. Null clears it.
    #[serde(default, deserialize_with = "sent", skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    pub model: Option<Option<String>>,
    /// From 0 to 2. Null clears it.
    #[serde(default, deserialize_with = "sent", skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<f64>)]
    pub temperature: Option<Option<f64>>,
    /// Up to 10, of one line each.
    pub quick_prompts: Option<Vec<String>>,
    /// Up to 50. Replaces the whole list, which must keep every uploaded file.
    pub knowledge_entries: Option<Vec<SentEntry>>,
    pub access_mode: Option<AccessMode>,
    /// The audience when `access_mode` is `roles`.
    pub allowed_roles: Option<Vec<Uuid>>,
    /// The audience when `access_mode` is `members`.
    pub allowed_member_ids: Option<Vec<Uuid>>,
    /// The key of a system agent to duplicate. It is set at creation, and never changes.
    pub based_on_system_id: Option<String>,
    /// With `based_on_system_id`, makes that system agent's one overlay instead of a duplicate.
    pub replaces_system_agent: Option<bool>,
    /// Null makes it a root.
    #[serde(default, deserialize_with = "sent", skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Uuid>)]
    pub parent_id: Option<Option<Uuid>>,
    /// Role ids. Replaces the whole layer.
    pub roles: Option<LayerOrList>,
    /// Section keys and skill ids.
    pub skills: Option<Skills>,
    /// Tool names. Replaces the whole layer.
    pub tools: Option<LayerOrList>,
    /// Whether it may use `plure_send_email`, which is never inherited.
    pub send_email: Option<bool>,
}

/// With `content`, a typed entry. Without, the agent's present entry of this `id` or `title`.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SentEntry {
    pub id: Option<Uuid>,
    pub title: Option<String>,
    pub content: Option<String>,
    /// Ignored, so that an entry can be sent back as it was read.
    pub kind: Option<String>,
}

/// Tells null from absent.
pub(super) fn sent<'de, T: Deserialize<'de>, D: Deserializer<'de>>(from: D) -> Result<Option<Option<T>>, D::Error> {
    Option::deserialize(from).map(Some)
}

fn key_or_null<T: Keyed>() -> Object {
    let keys = T::ALL.iter().map(|variant| variant.key().into()).chain([serde_json::Value::Null]);
    ObjectBuilder::new().schema_type(SchemaType::from_iter([Type::String, Type::Null])).enum_values(Some(keys)).build()
}

fn icons() -> Object {
    key_or_null::<Icon>()
}

fn colors() -> Object {
    key_or_null::<Color>()
}

impl Fields {
    /// Returns the typed knowledge entries that `definition` now lists and did not before.
    pub(super) fn apply(self, sight: &Sight, definition: &mut Definition) -> Outcome<Vec<NewEntry>> {
        definition.limits.audience = self.audience(&definition.limits.audience)?;
        definition.model = self.chosen_model(&sight.policy.runner, definition.model)?;
        definition.temperature = self.temperature.unwrap_or(definition.temperature);
        let new = match &self.knowledge_entries {
            Some(sent) => replace_knowledge(&mut definition.knowledge, sent)?,
            None => Vec::new(),
        };
        let parent = self.parent_id.map(|id| id.map_or(RESERVED_NAME.to_owned(), |id| id.to_string()));
        let shared = AgentFields {
            name: self.name,
            description: self.description,
            instructions: self.system_prompt,
            parent,
            roles: self.roles,
            skills: self.skills,
            tools: self.tools,
            send_email: self.send_email,
            display_name: self.display_name,
            category: self.category,
            icon: self.icon.map(OneOf),
            color: self.color.map(OneOf),
            quick_prompts: self.quick_prompts,
        };
        shared.apply(sight, definition)?;
        Ok(new)
    }

    fn audience(&self, current: &Audience) -> Outcome<Audience> {
        let mode = self.access_mode.unwrap_or(AccessMode::of(current));
        let lists = [
            ("allowed_roles", &self.allowed_roles, AccessMode::Roles, "roles"),
            ("allowed_member_ids", &self.allowed_member_ids, AccessMode::Members, "members"),
        ];
        for (field, sent, own_mode, key) in lists {
            // Dropping such a list unread would leave the agent open to more people than its sender meant.
            if mode != own_mode && sent.as_ref().is_some_and(|ids| !ids.is_empty()) {
                return Err(Failure::invalid(field, format!("This counts only when access_mode is “{key}”.")));
            } else if mode == own_mode && sent.as_ref().map_or(mode != AccessMode::of(current), Vec::is_empty) {
                return Err(Failure::invalid(field, format!("List at least one when access_mode is “{key}”.")));
            }
        }
        Ok(match (mode, &self.allowed_roles, &self.allowed_member_ids) {
            (AccessMode::All, ..) => Audience::Everyone,
            (AccessMode::Roles, Some(ids), _) => Audience::Roles(ids.iter().copied().map(RoleId).collect()),
            (AccessMode::Members, _, Some(ids)) => Audience::People(ids.iter().copied().map(UserId).collect()),
            _ => current.clone(),
        })
    }

    fn chosen_model(&self, models: &Runner, current: Option<ModelId>) -> Outcome<Option<ModelId>> {
        let is_providers =
            |model: &Model| self.provider.as_ref().is_none_or(|sent| model.definition.provider.key() == sent);
        let name = match (&self.model, &self.provider) {
            // A deleted model is read as its id.
            (Some(Some(name)), None) if current.is_some_and(|id| name.parse().ok() == Some(id.0)) => {
                return Ok(current);
            }
            (Some(Some(name)), _) => name,
            (None, None) => return Ok(current),
            (Some(None), None) => return Ok(None),
            (None, Some(_)) if current.and_then(|id| models.model(id)).is_some_and(is_providers) => return Ok(current),
            (_, Some(_)) => return Err(Failure::invalid("model", "Send the model together with its provider.")),
        };
        let is_named = |Model { definition, .. }: &Model| {
            definition.name == *name || name_key(&definition.label) == name_key(name)
        };
        let fitting: Vec<_> = models.open_to(current).filter(|model| is_providers(model) && is_named(model)).collect();
        let (problem, offered) = match fitting[..] {
            [one] => return Ok(Some(one.id)),
            [first, ..] if Some(first.id) == current => return Ok(current),
            [] => ("No such model is available to agents.", models.for_agents().collect()),
            _ => ("Several models have this name, so send the label of one.", fitting),
        };
        let described =
            |Model { definition: it, .. }: &Model| format!("{} ({} {})", it.label, it.provider.key(), it.name);
        let offered: Vec<_> = offered.into_iter().map(described).collect();
        Err(Failure::invalid("model", format!("{problem} The choice: [{}].", offered.join(", "))))
    }
}

fn replace_knowledge(entries: &mut Vec<Entry>, sent: &[SentEntry]) -> Outcome<Vec<NewEntry>> {
    let (mut listed, mut new) = (Vec::new(), Vec::new());
    for (index, SentEntry { id, title, content, .. }) in sent.iter().enumerate() {
        let field = format!("knowledge_entries[{index}]");
        let is_meant = |entry: &&Entry| id.map_or(title.as_ref() == Some(&entry.title), |id| id == entry.id.0);
        let present = entries.iter().find(is_meant);
        let Some(content) = content else {
            let kept = present.filter(|entry| title.as_ref().is_none_or(|title| *title == entry.title));
            let unknown = || Failure::invalid(&field, "The agent has no such entry. Send a title and content.");
            listed.push(kept.ok_or_else(unknown)?.clone());
            continue;
        };
        let title = title.as_deref().or(present.map(|entry| entry.title.as_str())).unwrap_or_default();
        let typed = NewEntry::typed(title, content).map_err(|mut error| {
            if let Error::Invalid(problems) = &mut error {
                problems.0.iter_mut().for_each(|problem| problem.field = format!("{field}.{}", problem.field));
            }
            error
        })?;
        listed.push(typed.entry().clone());
        new.extend((!entries.contains(typed.entry())).then_some(typed));
    }
    if let Some(dropped) = entries.iter().find(|entry| entry.kind.is_upload() && !listed.contains(entry)) {
        let message =
            format!("This drops the file “{}”. Keep it in the list, or remove it on the agent's page.", dropped.title);
        return Err(Code::AiAgentKnowledgeRemovalNotAllowed.saying(message));
    }
    // Before any is stored.
    plure_domain::knowledge::check(&listed).or_ok()?;
    *entries = listed;
    Ok(new)
}
