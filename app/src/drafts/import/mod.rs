//! The plan of an import, on its review page: each definition that it creates or changes.

pub mod missing;

use plure_domain::{
    area::Level,
    draft::Content,
    import::{Change, ChangeSet},
    message::some_names,
    policy::Policy,
    role::RoleDefinition,
};
use plure_service::{Paged, Paging, drafts::Review};

use super::{
    changes,
    facts::{Fact, Value},
    revealed,
};
use crate::{knowledge, prelude::*};

const PARTS_PER_PAGE: usize = 25;
/// With more than these, each starts closed.
const OPEN_UP_TO: usize = 3;

struct Part<'a> {
    file: &'a str,
    /// Of what it replaces.
    version: Option<i32>,
    body: Body<'a>,
}

enum Body<'a> {
    Role(Option<&'a RoleDefinition>, &'a RoleDefinition),
    Versioned(Option<Box<Content>>, Box<Content>, knowledge::Changes),
}

/// One page of a change set.
pub struct Parts<'a> {
    set: &'a ChangeSet,
    page: Paged<Part<'a>>,
}

impl<'a> Parts<'a> {
    pub async fn load(cx: &OpContext, visit: &Visit, review: &'a Review) -> Result<Option<Self>> {
        let Some(set) = review.content.import() else { return Ok(None) };
        let positions = Paging { size: PARTS_PER_PAGE, ..visit.paging() }.of(0..set.len());
        let mut parts = Vec::new();
        for &position in &positions.items {
            let (in_skills, in_agents) =
                (position.checked_sub(set.roles.len()), position.checked_sub(set.roles.len() + set.skills.len()));
            let (file, base, before, after) = match (in_skills, in_agents) {
                (_, Some(at)) => versioned(&set.agents[at], Content::from),
                (Some(at), None) => versioned(&set.skills[at], Content::Skill),
                (None, None) => {
                    let Change { file, before, after, .. } = &set.roles[position];
                    parts.push(Part { file, version: None, body: Body::Role(before.as_ref(), after) });
                    continue;
                }
            };
            let knowledge = knowledge::Changes::load(cx, before.as_ref(), &after).await?;
            parts.push(Part {
                file,
                version: base.filter(|base| *base > 0),
                body: Body::Versioned(before.map(Box::new), after.into(), knowledge),
            });
        }
        Ok(Some(Self { set, page: positions.holding(parts) }))
    }

    pub fn card(&self, policy: &Policy) -> Html {
        let set = self.set;
        let ignored = (!set.ignored.is_empty()).then(|| {
            let files = some_names(set.ignored.iter().map(String::as_str));
            banner(Tone::Neutral, t!("These files are no definitions, and are ignored: {files}", files = files))
        });
        let body = html! {
            {ignored}
            <div class="import-parts" id="parts">{each(self.page.items.iter().map(|part| part.render(policy, set.len() <= OPEN_UP_TO)))}</div>
            {pager(&self.page)}
        };
        card(t!("What changes"), body)
    }
}

fn versioned<Id, D: Clone>(
    change: &Change<Id, D>,
    content: fn(D) -> Content,
) -> (&str, Option<i32>, Option<Content>, Content) {
    (&change.file, change.base, change.before.clone().map(content), content(change.after.clone()))
}

/// What it does, in numbers.
pub fn counts(set: &ChangeSet) -> Html {
    let parts = [
        (set.agents.len(), plural!(set.agents.len(), "{count} agent", "{count} agents")),
        (set.skills.len(), plural!(set.skills.len(), "{count} skill", "{count} skills")),
        (set.roles.len(), plural!(set.roles.len(), "{count} role", "{count} roles")),
    ];
    let parts: Vec<_> = parts.iter().filter(|(count, _)| *count > 0).map(|(_, text)| say(text)).collect();
    if parts.is_empty() { t!("Nothing") } else { parts.join(" · ") }.html()
}

impl Part<'_> {
    fn render(&self, policy: &Policy, is_open: bool) -> Html {
        let (sign, kind, name, is_new, body) = match &self.body {
            Body::Role(before, after) => {
                (lu::LuShield, t!("Role"), after.name.as_str(), before.is_none(), role(policy, *before, after))
            }
            Body::Versioned(before, after, knowledge) => {
                let sign = if after.agent().is_some() { lu::LuBot } else { lu::LuBookOpen };
                let body = html! { {changes::between(policy, before.as_deref(), after)}{knowledge.card()} };
                (sign, say(&after.kind().label()), after.name(), before.is_none(), body)
            }
        };
        let fate = match (is_new, self.version) {
            (true, _) => badge(Tone::Success, t!("New definition")),
            (false, Some(version)) => badge(Tone::Info, t!("Change to version {version}", version = version)),
            (false, None) => badge(Tone::Info, t!("Changed definition")),
        };
        html! {
            <details open=is_open>
                <summary>
                    {icon(sign)}<span class="sr-only">{kind}</span><span class="name">{revealed(name)}</span>{fate}
                    <small class="mono">{self.file}</small>
                </summary>
                <div class="stack">{body}</div>
            </details>
        }
    }
}

fn role(policy: &Policy, before: Option<&RoleDefinition>, after: &RoleDefinition) -> Html {
    let facts = |role: &RoleDefinition| {
        let given = policy.catalog.role_areas(role.endpoint).filter(|area| role.level(area) != Level::None);
        let level =
            |area: &plure_domain::area::Area| format!("{} ({})", say(&area.label()), say(&role.level(area).label()));
        let requires = match role.requires.listed() {
            None => Value::one(t!("None")),
            Some(ids) => Value::of_items(ids, |id| Some(policy.agent(*id)?.name().to_owned())),
        };
        let fact = |label, value| Fact { field: "", label, value };
        [
            fact(t!("Name"), Value::Text(role.name.clone())),
            fact(t!("Description"), Value::Text(role.description.clone())),
            fact(t!("Endpoint"), Value::one(say(&role.endpoint.label()))),
            fact(t!("Areas"), Value::Items(given.map(level).map(|text| (text.clone(), text)).collect())),
            fact(t!("Required agents"), requires),
        ]
    };
    let (was, is) = (facts(before.unwrap_or(after)), facts(after));
    let shown =
        was.iter().zip(&is).filter(|(was, is)| if before.is_some() { was != is } else { is.value.texts() != [""] });
    changes::list(shown.map(|(was, is)| (is, changes::difference(&was.value, &is.value))))
}
