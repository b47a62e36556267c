//! What an agent's pages share: the head that names it, and one row of tabs.

use plure_domain::{AgentId, agent::Agent, draft::Subject, policy::Policy};

use super::look;
use crate::prelude::*;

/// The tabs that are panels of the editor's form, each with its id.
pub static PANELS: [(&str, Message); 6] = [
    ("general", msg!("General")),
    ("roles", msg!("Roles")),
    ("skills", msg!("Skills")),
    ("tools", msg!("Tools")),
    ("sub-agents", msg!("Sub-agents")),
    ("audience", msg!("Audience")),
];

pub fn page(policy: &Policy, agent: &Agent, body: Html) -> Page {
    let version = (agent.version > 0).then(|| badge(Tone::Neutral, t!("Version {version}", version = agent.version)));
    let page = (Page::new(agent.name(), body).mark(look::avatar(agent.appearance())))
        .status(html! { {look::status(policy, agent)}{look::origin(agent)}{version} })
        .under(t!("AI agents"), here().agents());
    let ancestors = policy.chain(agent.parent()).unwrap_or_default();
    ancestors.into_iter().fold(page, |page, ancestor| page.under(ancestor.name(), here().agent(ancestor.id)))
}

/// The links to the panels, then the tabs that are pages of their own, which a new agent lacks.
pub fn tabs(cx: &OpContext, id: Option<AgentId>, panels: Html) -> Html {
    let (at, visit) = (here(), visit());
    let pages = id.into_iter().flat_map(|id| {
        let activity = cx.is(Standing::Administrator).then(|| (t!("Activity"), at.activity(id)));
        [(t!("Knowledge"), at.knowledge(id)), (t!("Versions"), at.versions(Subject::Agent(id)))]
            .into_iter()
            .chain(activity)
    });
    let tab = |(label, path): (String, String)| {
        let current = (path == visit.path).then_some("page");
        html! { <a href=path aria-current=current>{label}</a> }
    };
    html! { <nav class="tabs" aria-label=t!("Parts of the agent")>{panels}{each(pages.map(tab))}</nav> }
}

/// A tab that is a page of its own.
pub fn tab_page(cx: &OpContext, policy: &Policy, agent: &Agent, body: Html) -> Page {
    let panels = each(PANELS.iter().map(|(id, label)| link(say(label), here().agent_tab(agent.id, id))));
    page(policy, agent, html! { {tabs(cx, Some(agent.id), panels)}{body} })
}
