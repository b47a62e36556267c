//! A tenant's agent as staff see it, and their power to disable it there.

use plure_domain::{
    agent::Agent,
    policy::{Policy, Unavailable},
};
use plure_service::{
    StaffContext,
    platform::tenants::{self, Details},
};

use super::tenant;
use crate::{
    agents::{avatar, status},
    prelude::*,
};

pub fn find<'a>(policy: &'a Policy, visit: &Visit) -> Result<&'a Agent> {
    policy.agent(visit.param("agent")?).ok_or(Error::NotFound)
}

pub fn kind(agent: &Agent) -> String {
    match &agent.system {
        None => t!("The tenant's own"),
        Some(_) if agent.is_customised() => t!("System, customised"),
        Some(_) => t!("System"),
    }
}

pub async fn show(cx: StaffContext, visit: Visit) -> Result<Reply> {
    let Details { tenant, policy, .. } = tenant::load(&cx, &visit).await?;
    let agent = find(&policy, &visit)?;
    visit.page(|| {
        let link_to = |other: &Agent| link(other.name(), paths::tenants_agent(&tenant.slug, other.id));
        let (disable, below) = (Form::new("disable"), policy.descendants(agent.id).len());
        let own_disable = match &agent.staff_block {
            Some(reason) => {
                let lift = Form::new("lift_disable").wrap_as("actions", button(t!("Lift the disable")).small());
                tenant::in_force(t!("Only staff can enable it again. The tenant is shown this reason:"), reason, lift)
            }
            None => disable_dialog(&disable, &tenant.name, agent, below),
        };
        let inherited = match agent.parent().and_then(|parent| policy.unavailable(parent)) {
            Some(Unavailable::Blocked(ancestor)) => {
                let text = t!("Staff have disabled an agent above it:");
                Some(banner(Tone::Warning, html! { {text}" "{link_to(ancestor)} }))
            }
            _ => None,
        };
        let parent = agent.parent().and_then(|id| policy.agent(id));
        let facts = [
            (t!("Kind"), kind(agent).html()),
            (t!("Parent agent"), parent.map_or_else(|| "–".html(), link_to)),
            (t!("Sub-agents"), below.html()),
        ];
        let body = html! { {own_disable}{inherited}{properties(facts)}{instructions(agent)} };
        let actions = html! {
            {link_button(t!("Clone"), paths::clone_of(&tenant.slug, agent.id)).icon(lu::LuCopyPlus)}
            {each(agent.staff_block.is_none().then(|| button(t!("Disable for the tenant")).danger().opening(&disable)))}
        };
        let page = Page::new(agent.name(), body)
            .mark(avatar(agent.appearance()))
            .lead(agent.appearance().description.as_str());
        tenant::page_under(&tenant, page).status(status(&policy, agent)).actions(actions).narrow()
    })
}

fn disable_dialog(form: &Form, tenant: &str, agent: &Agent, below: usize) -> Html {
    let title = match below {
        0 => msg!("Disable {name}?", name = agent.name()),
        _ => plural!(
            below,
            "Disable {name} and its sub-agent?",
            "Disable {name} and its {count} sub-agents?",
            name = agent.name()
        ),
    };
    let consequence = t!("It stops at once for everyone in {tenant}, and only staff can lift that.", tenant = tenant);
    form.dialog(say(&title), tenant::asking_why(form, consequence), button(t!("Disable")).primary().danger())
}

/// For a system agent, Plur-e's and then the tenant's.
fn instructions(agent: &Agent) -> Option<Html> {
    let text = agent.copy_named(agent.name()).instructions;
    (!text.is_empty()).then(|| card(t!("Instructions"), html! { <p class="quote">{text}</p> }))
}

pub async fn disable(cx: StaffContext, visit: Visit) -> Result<Done> {
    let tenant = tenant::load(&cx, &visit).await?.tenant;
    tenants::disable_agent(&cx, tenant.id, visit.param("agent")?, visit.form().get("reason")).await?;
    Ok(Done::here(&visit, msg!("The agent is disabled for {tenant}.", tenant = tenant.name)))
}

pub async fn lift_disable(cx: StaffContext, visit: Visit) -> Result<Done> {
    let tenant = tenant::load(&cx, &visit).await?.tenant;
    tenants::lift_disable(&cx, tenant.id, visit.param("agent")?).await?;
    Ok(Done::here(&visit, msg!("The disable is lifted.")))
}
