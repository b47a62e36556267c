//! What is done to an agent from the head of its page: disabling, duplicating and deleting.

use plure_domain::{
    agent::{Agent, NAME_LIMIT, TRASH_DAYS},
    policy::{Policy, Unavailable},
};
use plure_service::{
    agents,
    drafts::{self, Start},
    trash,
};

use crate::prelude::*;

pub fn why_unavailable(policy: &Policy, agent: &Agent) -> Option<Html> {
    let cause =
        |at: &Agent| (at.id != agent.id).then(|| link(t!("Open {name}", name = at.name()), here().agent(at.id)));
    match policy.unavailable(agent.id)? {
        Unavailable::Blocked(at) => {
            let reason = at.staff_block.as_deref().unwrap_or_default();
            let text = t!(
                "Plur-e has disabled {name}, and only Plur-e can enable it: {reason}",
                name = at.name(),
                reason = reason
            );
            Some(banner(Tone::Danger, html! { {text}" "{cause(at)} }))
        }
        Unavailable::Disabled(at) if at.id == agent.id => {
            Some(banner(Tone::Neutral, t!("This agent is disabled. No AI client can use it or its sub-agents.")))
        }
        Unavailable::Disabled(at) => {
            let text = t!("This agent is off because its ancestor {name} is disabled.", name = at.name());
            Some(banner(Tone::Neutral, html! { {text}" "{cause(at)} }))
        }
        Unavailable::Unpublished(_) | Unavailable::Broken => None,
    }
}

/// The buttons for the page's head, and the forms that they work.
pub fn actions(cx: &OpContext, policy: &Policy, agent: &Agent) -> (Html, Html) {
    if !cx.is(Standing::Administrator) {
        return (nothing(), nothing());
    }
    let (switch, switch_form) = if agent.disabled { enabling() } else { disabling(policy, agent) };
    let last = match agent.system {
        None => Some(deleting(policy, agent)),
        Some(_) => agent.is_customised().then(|| removing_overlay(agent)),
    };
    let (items, forms): (Vec<_>, Vec<_>) =
        [crate::runs::pause::control(policy, agent), duplicating(agent)].into_iter().chain(last).unzip();
    let package = agent.is_published().then(|| link_button(t!("Copilot package"), here().copilot(agent.id)));
    let export = link_button(t!("Export with its sub-agents"), here().definitions_file(Some(agent.id)));
    let export = agent.is_published().then(|| export.icon(lu::LuDownload));
    let items = package.map(|link| link.icon(lu::LuPackage)).into_iter().chain(export).chain(items);
    (html! { {switch}{menu("agent", t!("More actions"), items)} }, html! { {switch_form}{each(forms)} })
}

fn enabling() -> (Button, Html) {
    let form = Form::new("enable");
    (button(t!("Enable")).icon(lu::LuPower).submitting(&form), form.bare())
}

fn disabling(policy: &Policy, agent: &Agent) -> (Button, Html) {
    let title = match policy.descendants(agent.id).len() {
        0 => msg!("Disable {name}?"),
        count => plural!(count, "Disable {name} and its sub-agent?", "Disable {name} and its {count} sub-agents?"),
    };
    let form = Form::new("disable");
    let text = html! { <p>{t!("It takes effect on the very next call, without review. You can enable it again at any time.")}</p> };
    let dialog =
        form.dialog(say(&title.with("name", agent.name())), text, button(t!("Disable the agent")).primary().danger());
    (button(t!("Disable")).icon(lu::LuPower).opening(&form), dialog)
}

fn duplicating(agent: &Agent) -> (Button, Html) {
    let form = Form::new("duplicate");
    let body = html! {
        <p>{t!("The copy is an ordinary agent with the same parent and limits, and no sub-agents. It starts as your draft.")}</p>
        {form.text("name", t!("Name of the copy"), &t!("{name} (copy)", name = agent.name())).limit(NAME_LIMIT)}
    };
    let dialog =
        form.dialog(t!("Duplicate {name}", name = agent.name()), body, button(t!("Create the copy")).primary());
    (button(t!("Duplicate")).icon(lu::LuCopy).opening(&form), dialog)
}

fn removing_overlay(agent: &Agent) -> (Button, Html) {
    let form = Form::new("remove_overlay");
    let text = t!(
        "This starts a draft without your additions and limits. You will see who is affected before it is published."
    );
    let title = t!("Take {name} back to Plur-e's original?", name = agent.name());
    let dialog = form.dialog(title, html! { <p>{text}</p> }, button(t!("Start the draft")).primary());
    (button(t!("Back to the original")).icon(lu::LuUndo2).opening(&form), dialog)
}

fn deleting(policy: &Policy, agent: &Agent) -> (Button, Html) {
    let (form, obstacle) = (Form::new("delete"), trash::obstacle(policy, agent).map(|obstacle| say(&obstacle)));
    let text = match &obstacle {
        Some(_) if form.typed().is_some() => nothing(),
        Some(obstacle) => banner(Tone::Warning, obstacle.as_str()),
        None => {
            let text = t!(
                "It stops working at once, and its open drafts are withdrawn. It stays in the trash for {days} days.",
                days = TRASH_DAYS
            );
            html! { <p>{text}</p> }
        }
    };
    let submit = button(t!("Move to the trash")).primary().danger().unless(obstacle);
    let dialog = form.dialog(t!("Delete {name}?", name = agent.name()), text, submit);
    (button(t!("Delete")).icon(lu::LuTrash2).danger().opening(&form), dialog)
}

pub async fn disable(cx: OpContext, visit: Visit) -> Result<Done> {
    agents::set_disabled(&cx, visit.param("agent")?, true).await?;
    Ok(Done::here(&visit, msg!("Agent disabled.")))
}

pub async fn enable(cx: OpContext, visit: Visit) -> Result<Done> {
    agents::set_disabled(&cx, visit.param("agent")?, false).await?;
    Ok(Done::here(&visit, msg!("Agent enabled.")))
}

pub async fn duplicate(cx: OpContext, visit: Visit) -> Result<Done> {
    let saved = drafts::start(&cx, Start::Duplicate(visit.param("agent")?, visit.form().text("name"))).await?;
    Ok(Done::to(visit.paths().subject(saved.subject), msg!("Here is the copy, as your draft.")))
}

pub async fn remove_overlay(cx: OpContext, visit: Visit) -> Result<Done> {
    let saved = drafts::start(&cx, Start::RemoveOverlay(visit.param("agent")?)).await?;
    Ok(Done::to(visit.paths().draft(saved.draft), msg!("Saved. See who is affected, then publish.")))
}

pub async fn delete(cx: OpContext, visit: Visit) -> Result<Done> {
    trash::delete(&cx, visit.param("agent")?).await?;
    Ok(Done::to(visit.paths().agents(), msg!("Agent moved to the trash.")))
}
