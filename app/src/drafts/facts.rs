//! A definition as labelled facts, with names in place of ids, ready to be compared.

use plure_domain::{
    RoleId,
    agent::Definition,
    area::Endpoint,
    draft::Content,
    fit::skill_label,
    layer::{Audience, Layer, Limits},
    policy::Policy,
    skill::SkillDefinition,
};

use crate::prelude::*;

#[derive(PartialEq)]
pub struct Fact {
    /// The field's name in `draft::merge`. Several facts may share one.
    pub field: &'static str,
    pub label: String,
    pub value: Value,
}

#[derive(PartialEq)]
pub enum Value {
    Text(String),
    /// Each with what identifies it, since two may read alike, and its name.
    Items(Vec<(String, String)>),
}

impl Value {
    pub fn one(name: String) -> Self {
        Self::Items(vec![(name.clone(), name)])
    }

    fn of_layer<T: Ord + ToString>(layer: &Layer<T>, name: impl Fn(&T) -> Option<String>) -> Self {
        match layer.listed() {
            None => Self::one(t!("Inherit")),
            Some(items) => Self::of_items(items, name),
        }
    }

    pub fn of_items<'a, T: ToString + 'a>(
        items: impl IntoIterator<Item = &'a T>,
        name: impl Fn(&T) -> Option<String>,
    ) -> Self {
        let named = |item: &T| (item.to_string(), name(item).unwrap_or_else(|| t!("No longer exists")));
        let mut items: Vec<_> = items.into_iter().map(named).collect();
        items.sort_by(|a, b| a.1.cmp(&b.1));
        if items.is_empty() { Self::one(t!("Nothing")) } else { Self::Items(items) }
    }

    pub fn texts(&self) -> Vec<&str> {
        match self {
            Self::Text(text) => vec![text],
            Self::Items(items) => items.iter().map(|(_, name)| name.as_str()).collect(),
        }
    }
}

fn fact(field: &'static str, label: String, value: Value) -> Fact {
    Fact { field, label, value }
}

fn text(field: &'static str, label: String, text: &str) -> Fact {
    fact(field, label, Value::Text(text.to_owned()))
}

/// The same facts in the same order for any two contents of one kind.
pub fn of(policy: &Policy, content: &Content) -> Vec<Fact> {
    match content {
        Content::Agent(agent) => of_agent(policy, agent),
        Content::Skill(skill) => of_skill(skill),
        Content::Import(_) => Vec::new(),
    }
}

fn of_skill(skill: &SkillDefinition) -> Vec<Fact> {
    let extra = skill.extra.iter().map(|(key, value)| match value.as_str() {
        Some(text) => format!("{key}: {text}"),
        None => format!("{key}: {value}"),
    });
    vec![
        text("name", t!("Name"), &skill.name),
        text("description", t!("Description"), &skill.description),
        fact("endpoint", t!("Endpoint"), Value::one(say(&skill.endpoint.label()))),
        text("body", t!("Guidance"), &skill.body),
        text("extra", t!("Other front matter"), &extra.collect::<Vec<_>>().join("\n")),
    ]
}

fn of_agent(policy: &Policy, agent: &Definition) -> Vec<Fact> {
    let parent = match &agent.parent {
        None => Value::one(t!("None (a root agent)")),
        Some(id) => Value::of_items([id], |id| Some(policy.agent(*id)?.name().to_owned())),
    };
    let kept = agent.kept.iter().map(|kept| format!("{}: {}", kept.from, limits_in_words(policy, &kept.limits)));
    let knowledge = agent.knowledge.iter().map(|entry| (entry.id.to_string(), entry.title.clone()));
    let general = [
        text("name", t!("Name"), &agent.name),
        text("description", t!("Description"), &agent.description),
        text("instructions", t!("Instructions"), &agent.instructions),
        fact("parent", t!("Parent agent"), parent),
    ];
    let rest = [
        text("kept", t!("Limits kept from former ancestors"), &kept.collect::<Vec<_>>().join("\n")),
        fact("knowledge", t!("Knowledge"), Value::Items(knowledge.collect())),
        text("quick_prompts", t!("Quick prompts"), &agent.quick_prompts.join("\n")),
        fact("model", t!("Model"), Value::one(crate::runs::model_name(&policy.runner, agent.model))),
        text("temperature", t!("Temperature"), &agent.temperature.map(|value| value.to_string()).unwrap_or_default()),
        text("display_name", t!("Display name"), &agent.display_name),
        text("category", t!("Category"), &agent.category),
        fact("icon", t!("Icon"), Value::one(say(&agent.icon.label()))),
        fact("color", t!("Colour"), Value::one(say(&agent.color.label()))),
    ];
    general.into_iter().chain(of_limits(policy, &agent.limits)).chain(rest).collect()
}

fn of_limits(policy: &Policy, limits: &Limits) -> Vec<Fact> {
    let role = |id: &RoleId| Some(policy.role(*id)?.name().to_owned());
    let skills = Endpoint::ALL.iter().map(|&endpoint| {
        let name = |item: &String| Some(say(&skill_label(policy, endpoint, item)?));
        let label = t!("Skills: {endpoint}", endpoint = endpoint.label());
        fact("skills", label, Value::of_layer(limits.skills.on(endpoint), name))
    });
    let audience = match &limits.audience {
        Audience::Everyone => Value::one(t!("Everyone")),
        Audience::Roles(roles) => Value::of_items(roles, role),
        Audience::People(people) => Value::of_items(people, |id| Some(policy.people.get(*id)?.name.clone())),
    };
    let rest = [
        fact("tools", t!("Tools"), Value::of_layer(&limits.tools, |name| Some(name.clone()))),
        fact("send_email", t!("Send email"), Value::one(if limits.send_email { t!("Yes") } else { t!("No") })),
        fact("audience", t!("Audience"), audience),
    ];
    [fact("roles", t!("Roles"), Value::of_layer(&limits.roles, role))].into_iter().chain(skills).chain(rest).collect()
}

/// Only what narrows, on one line.
pub fn limits_in_words(policy: &Policy, limits: &Limits) -> String {
    let pairs = of_limits(policy, limits).into_iter().zip(of_limits(policy, &Limits::default()));
    let narrowing = pairs.filter(|(own, default)| own != default);
    narrowing.map(|(own, _)| format!("{} ({})", own.label, own.value.texts().join(", "))).collect::<Vec<_>>().join("; ")
}
