//! The row of a tool call or of a resource that was read: its agent, its arguments and its answer.

use plure_domain::{
    AgentId, UserId,
    area::Endpoint,
    audit::{Action, Outcome},
    grant::Resource,
    tools::{Tool, ToolGroup},
};
use plure_service::audit::Row;
use serde_json::Value;

use super::{
    Links,
    detail::{headed, one_side, text_of},
    fields::{Field, plain},
};
use crate::prelude::*;

/// A value within its size limit may still have thousands of parts.
const FIELDS_SHOWN: usize = 200;

pub struct Call<'a> {
    row: &'a Row,
    links: &'a Links,
    details: Value,
}

impl<'a> Call<'a> {
    pub fn of(row: &'a Row, links: &'a Links) -> Option<Self> {
        matches!(row.action, Some(Action::ToolCalled | Action::ResourceRead | Action::WriteSending)).then(|| Self {
            row,
            links,
            details: row.details(),
        })
    }

    pub fn agent_name(&self) -> Option<&str> {
        self.details["agent"].as_str()
    }

    pub fn reason(&self) -> Option<&str> {
        self.details["reason"].as_str()
    }

    fn present_agent(&self) -> Option<AgentId> {
        Some(self.links.policy.as_ref()?.agent(self.row.agent?)?.id)
    }

    pub fn facts(&self) -> Vec<(String, Html)> {
        let agent = match (self.agent_name(), self.present_agent()) {
            (Some(name), Some(id)) => link(name, here().agent(id)),
            (Some(name), None) => name.html(),
            (None, _) => t!("No agent").html(),
        };
        // A system agent without an overlay has no version of the tenant's.
        let version = self.details["version"].as_i64().map(|number| match number {
            0 => t!("None published by this tenant"),
            _ => number.to_string(),
        });
        let endpoint = self.details["endpoint"].as_str().and_then(Resource::from_key);
        let duration = self.details["duration_ms"].as_f64().map(|millis| match millis {
            ..1.0 => t!("Under 1 ms"),
            _ => format!("{millis:.0} ms"),
        });
        let facts = [
            (t!("Agent"), Some(agent)),
            (t!("Version"), version.map(Markup::html)),
            (t!("Endpoint"), endpoint.map(|endpoint| say(&endpoint.label()).html())),
            (t!("Duration"), duration.map(Markup::html)),
            (t!("Sample data"), self.details["sample"].as_bool().map(|_| t!("Yes").html())),
        ];
        facts.into_iter().filter_map(|(label, value)| Some((label, value?))).collect()
    }

    /// For a refusal: the explainer at this person, agent and tool, if all three are still there.
    pub fn explainer(&self) -> Option<String> {
        let policy = self.links.policy.as_ref().filter(|_| self.row.outcome == Some(Outcome::Refused))?;
        let person: UserId = policy.people.get(self.row.actor?)?.id;
        let endpoint = Endpoint::from_key(self.details["endpoint"].as_str()?)?;
        let tool = policy.catalog.find_tool(&self.row.object_name).filter(|tool| tool.is_on(endpoint));
        let is_known = tool.is_some() || self.row.action == Some(Action::ResourceRead);
        let path = (is_known && self.present_agent() == self.row.agent)
            .then(|| here().explain(Some(person), self.row.agent, Some(endpoint)))?;
        let unlocked = if self.details["pin"].is_null() { "&pinned=no" } else { "" };
        // Other servers' tools may fill many pages.
        let row = |Tool { name, group, .. }: &Tool| match group {
            ToolGroup::Servers => format!("&tool={name}#{name}"),
            _ => format!("#{name}"),
        };
        Some(format!("{path}{unlocked}{}", tool.map(row).unwrap_or_default()))
    }

    pub fn body(&self) -> Html {
        let reason = self.reason().map(|reason| {
            let tone = if self.row.outcome == Some(Outcome::Refused) { Tone::Warning } else { Tone::Danger };
            let explainer = self.explainer().map(|path| {
                let note = t!("It shows access as it is now, which may have changed since.");
                html! { <p>{link(t!("Explain this access"), path)}" "<small>{note}</small></p> }
            });
            let said = html! { <p lang="en">{text_of(reason)}</p> };
            banner(tone, html! { <p><strong>{t!("The client was told:")}</strong></p>{said}{explainer} })
        });
        html! {
            {reason}
            {section(t!("Arguments"), &self.details["arguments"])}
            {section(t!("Result"), &self.details["result"])}
        }
    }
}

fn section(title: String, value: &Value) -> Option<Html> {
    let cut = &value["truncated"];
    if let (Some(start), Some(length), Some(digest)) =
        (cut["start"].as_str(), cut["length"].as_u64(), cut["sha256"].as_str())
        && value.as_object().is_some_and(|fields| fields.len() == 1)
    {
        let note = t!("Only the start of its {length} bytes was kept. The SHA-256 of the whole:", length = length);
        let body = html! {
            <p class="quote">{text_of(start)}</p>
            <p class="hint">{note}" "<code class="break-all">{digest}</code></p>
        };
        return Some(headed(title, body));
    }
    let mut fields = Vec::new();
    flatten(String::new(), value, &mut fields);
    let more = (fields.len() > FIELDS_SHOWN).then(|| {
        html! { <p class="hint">{t!("The first {count} fields. An export has them all.", count = FIELDS_SHOWN)}</p> }
    });
    let body = match &fields[..] {
        [Field { label, text }] if label.is_empty() && text.is_empty() => return None,
        [Field { label, text }] if label.is_empty() => html! { <p class="quote">{text_of(text)}</p> },
        _ => html! { {one_side(title.clone(), fields.iter().take(FIELDS_SHOWN))}{more} },
    };
    Some(headed(title, body))
}

/// One field for each plain value or list of them, named by the way to it.
fn flatten(label: String, value: &Value, fields: &mut Vec<Field>) {
    let below = |name: &str| if label.is_empty() { name.to_owned() } else { format!("{label} › {name}") };
    match value {
        Value::Object(all) if !all.is_empty() => {
            all.iter().for_each(|(name, value)| flatten(below(name), value, fields))
        }
        Value::Array(all) if all.iter().any(|item| item.is_object() || item.is_array()) => {
            all.iter().zip(1..).for_each(|(item, number)| flatten(below(&number.to_string()), item, fields));
        }
        _ => fields.push(Field { label, text: plain(value) }),
    }
}
