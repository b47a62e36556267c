//! A row's details as labelled text: keys become labels, and ids become names.

use std::{collections::HashMap, sync::Arc};

use plure_domain::{
    AgentId, RoleId, SkillId, UserId,
    agent::{Color, Icon},
    area::{AREAS, Area, Endpoint, Level},
    audit::Action,
    draft::SubjectKind,
    memory::{Kind, MemoryArea, Scope, Source},
    policy::Policy,
};
use plure_service::audit::{Cursor, Filter, Log, Row};
use serde_json::Value;
use uuid::Uuid;

use crate::prelude::*;

/// How many later removals are searched for the name of something that is gone.
const REMOVALS_SEARCHED: usize = 500;

/// In the order in which they are shown. Any other key is shown after them, as it is.
#[rustfmt::skip]
const LABELS: &[(&str, Message)] = &[
    ("name", msg!("Name")), ("key", msg!("Key")), ("slug", msg!("Short name")), ("display_name", msg!("Display name")),
    ("description", msg!("Description")), ("instructions", msg!("Instructions")), ("content", msg!("Content")),
    ("body", msg!("Text")), ("parent", msg!("Parent agent")), ("endpoint", msg!("Endpoint")),
    ("agent", msg!("AI agent")), ("locked", msg!("Locked")), ("redirects", msg!("Redirect addresses")),
    ("standing", msg!("Standing")), ("roles", msg!("Roles")), ("skills", msg!("Skills")), ("tools", msg!("Tools")),
    ("send_email", msg!("May send email")), ("audience", msg!("Audience")), ("kept", msg!("Kept limits")),
    ("levels", msg!("Level")), ("requires", msg!("Required agents")), ("kind", msg!("Kind")), ("area", msg!("Area")),
    ("scope", msg!("Scope")), ("owner", msg!("Owner")), ("tags", msg!("Tags")), ("source", msg!("Source")),
    ("category", msg!("Category")), ("icon", msg!("Icon")), ("color", msg!("Colour")),
    ("quick_prompts", msg!("Quick prompts")), ("extra", msg!("Front matter")), ("disabled", msg!("Disabled")),
    ("enabled", msg!("Enabled")), ("active", msg!("Active")),
    ("domains", msg!("Allowed recipient domains (AI agents)")),
    ("issuer", msg!("Issuer")), ("client_id", msg!("Client ID")), ("groups_claim", msg!("Groups claim")),
    ("admits_anyone", msg!("Let anyone whom the provider signs in join as a member")), ("group", msg!("Group")),
    ("requires_sign_on", msg!("Require single sign-on")), ("user_name", msg!("User name")),
    ("requires_second_factor", msg!("Require a second factor")),
    ("two_person", msg!("Two-person rule")), ("retention_days", msg!("Days to keep the audit log")),
    ("version", msg!("Version")), ("reason", msg!("Reason")), ("comment", msg!("Comment")),
    ("email", msg!("Email address")), ("invited_by", msg!("Invited by")), ("administrator", msg!("Administrator")),
    ("file", msg!("File")), ("knowledge", msg!("Knowledge")), ("size", msg!("Bytes")),
    ("invited", msg!("People invited")), ("changed", msg!("People changed")),
    ("people", msg!("People")), ("agents", msg!("Agents")), ("original", msg!("Original")),
    ("live", msg!("Went live")), ("waiting", msg!("Waiting")), ("removed", msg!("Removed")),
    ("accepted", msg!("Accepted")), ("failed_screening", msg!("Failed screening")),
    ("to", msg!("Recipients")), ("cc", msg!("Copy to")), ("bcc", msg!("Blind copy to")),
    ("model", msg!("Model")), ("temperature", msg!("Temperature")), ("task", msg!("Task")), ("run_as", msg!("Run as")),
    ("schedule", msg!("Schedule")), ("budget", msg!("Budget")), ("writes", msg!("Writes")),
    ("emails_at_once", msg!("Send emails without approval")), ("provider", msg!("Provider")), ("effort", msg!("Effort")),
    ("label", msg!("Name")), ("address", msg!("Address")), ("key_replaced", msg!("API key replaced")),
    ("input_price", msg!("A million tokens in (US$)")), ("output_price", msg!("A million tokens out (US$)")),
    ("context", msg!("Context, in tokens")), ("longest_reply", msg!("Longest reply, in tokens")),
    ("for_agents", msg!("Available to AI agents")), ("agents_only", msg!("For agents only")),
    ("default", msg!("The server's default")),
    ("rows", msg!("Rows removed")), ("through", msg!("Last row removed")), ("sample", msg!("Sample data")),
];

pub struct Field {
    pub label: String,
    pub text: String,
}

pub struct Names {
    policy: Option<Arc<Policy>>,
    /// What has been deleted or deactivated since, as the log recorded it.
    gone: HashMap<Uuid, String>,
}

impl Names {
    pub async fn load(log: &Log, row: &Row, policy: Option<Arc<Policy>>, sides: [&Value; 2]) -> Result<Self> {
        let mut names = Self { policy, gone: HashMap::new() };
        if sides.iter().any(|side| names.lacks_any_in(side)) {
            let actions = vec![Action::RoleDeleted, Action::SkillDeleted, Action::AgentDeleted, Action::Deactivated];
            let filter = Filter { actions, ..Filter::default() };
            // A definition can go on naming something that went before it was saved.
            for cursor in [Cursor::Before(row.seq), Cursor::After(row.seq - 1)] {
                let removals = log.page(&filter, cursor, REMOVALS_SEARCHED).await?.rows;
                names.gone.extend(removals.into_iter().filter_map(|row| Some((row.object?, row.object_name))));
            }
        }
        Ok(names)
    }

    fn lacks_any_in(&self, value: &Value) -> bool {
        match value {
            Value::String(text) => text.parse().is_ok_and(|id| self.present(id).is_none()),
            Value::Array(items) => items.iter().any(|item| self.lacks_any_in(item)),
            Value::Object(fields) => fields.values().any(|field| self.lacks_any_in(field)),
            _ => false,
        }
    }

    fn present(&self, id: Uuid) -> Option<&str> {
        let policy = self.policy.as_deref()?;
        (policy.role(RoleId(id)).map(|role| role.name()))
            .or_else(|| policy.agent(AgentId(id)).map(|agent| agent.name()))
            .or_else(|| policy.skill(SkillId(id)).map(|skill| skill.name.as_str()))
            .or_else(|| policy.runner.model(plure_domain::ModelId(id)).map(|model| model.definition.label.as_str()))
            .or_else(|| policy.people.get(UserId(id)).map(|person| person.name.as_str()))
    }

    fn areas(&self) -> Vec<&Area> {
        self.policy.as_deref().map_or_else(|| AREAS.iter().collect(), |policy| policy.catalog.areas().collect())
    }

    /// An id, a section's key or a tool's name, as people know it.
    fn name(&self, item: &str) -> String {
        let Ok(id) = item.parse() else { return Area::find(item).map_or(item.to_owned(), |area| say(&area.label())) };
        match (self.present(id), self.gone.get(&id)) {
            (Some(name), _) => name.to_owned(),
            (None, Some(name)) => t!("{name} (since removed)", name = name),
            (None, None) => t!("Something since removed"),
        }
    }

    pub fn fields(&self, value: &Value) -> Vec<Field> {
        let Value::Object(all) = value else {
            return Vec::from_iter((!value.is_null()).then(|| Field { label: t!("Value"), text: plain(value) }));
        };
        let known = LABELS.iter().filter_map(|(key, label)| Some((*key, say(label), all.get(*key)?)));
        let others = all.iter().filter(|(key, _)| LABELS.iter().all(|(known, _)| known != key));
        let others = others.map(|(key, value)| ("", key.clone(), value));
        let endpoint = value["endpoint"].as_str().and_then(Endpoint::from_key);
        known.chain(others).flat_map(|(key, label, value)| self.parts(key, label, value, endpoint)).collect()
    }

    /// Most values are one field. Those that hold several things give one for each, so that each is compared apart.
    fn parts(&self, key: &str, label: String, value: &Value, endpoint: Option<Endpoint>) -> Vec<Field> {
        let part = |name: &str, text| Field { label: format!("{label} › {name}"), text };
        match (key, value) {
            // The tag of a draft's content, which the sentence has said already.
            ("kind", Value::String(kind)) if SubjectKind::from_key(kind).is_some() => Vec::new(),
            ("skills", Value::Object(_)) => (Endpoint::ALL.iter())
                .map(|endpoint| part(&say(&endpoint.label()), self.text(key, &value[endpoint.key()])))
                .collect(),
            // An area that a role leaves out is at None.
            ("levels", Value::Object(levels)) => (self.areas().into_iter())
                .filter(|area| endpoint.is_some_and(|endpoint| area.decided_by(endpoint) == Some(endpoint)))
                .map(|area| {
                    let level = levels.get(&*area.key).and_then(Value::as_str).and_then(Level::from_key);
                    part(&say(&area.label()), say(&level.unwrap_or_default().label()))
                })
                .collect(),
            ("kept", Value::Array(all)) => (all.iter())
                .flat_map(|kept| {
                    self.fields(&kept["limits"]).into_iter().map(move |field| (plain(&kept["from"]), field))
                })
                .map(|(from, field)| part(&format!("{from} › {}", field.label), field.text))
                .collect(),
            _ => vec![Field { text: self.text(key, value), label }],
        }
    }

    fn text(&self, key: &str, value: &Value) -> String {
        let word = value.as_str().unwrap_or_default();
        let label = match key {
            "roles" | "skills" | "tools" | "audience" | "requires" if value.is_object() => {
                return self.layer(key, value);
            }
            "knowledge" => return items(value).map(|entry| plain(&entry["title"])).collect::<Vec<_>>().join("\n"),
            "quick_prompts" => return items(value).map(plain).collect::<Vec<_>>().join("\n"),
            "parent" | "owner" | "model" if word.parse::<Uuid>().is_ok() => return self.name(word),
            "kind" => Kind::from_key(word).map(Keyed::label),
            "area" => MemoryArea::from_key(word).map(Keyed::label),
            "scope" => Scope::from_key(word).map(Keyed::label),
            "source" => Source::from_key(word).map(Keyed::label),
            "standing" => Standing::from_key(word).map(Keyed::label),
            "endpoint" => Endpoint::from_key(word).map(Keyed::label),
            "icon" => Icon::from_key(word).map(Keyed::label),
            "color" => Color::from_key(word).map(Keyed::label),
            _ => None,
        };
        label.map_or_else(|| plain(value), |label| say(&label))
    }

    fn layer(&self, key: &str, layer: &Value) -> String {
        let mut names: Vec<_> = items(&layer["items"]).map(|item| self.name(&plain(item))).collect();
        names.sort();
        let mode = match layer["mode"].as_str() {
            Some("inherit") if key == "requires" => return t!("None"),
            Some("inherit") => return t!("Inherit"),
            Some("everyone") => return t!("Everyone"),
            _ if names.is_empty() => return t!("Nothing"),
            Some("roles") => t!("Roles"),
            Some("people") => t!("People"),
            _ => t!("Only these"),
        };
        format!("{mode}:\n{}", names.join("\n"))
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

pub fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::Bool(true) => t!("Yes"),
        Value::Bool(false) => t!("No"),
        Value::Number(number) => number.to_string(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(", "),
        Value::Object(fields) => {
            fields.iter().map(|(name, value)| format!("{name}: {}", plain(value))).collect::<Vec<_>>().join("\n")
        }
    }
}
