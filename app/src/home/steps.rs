//! What a new tenant's administrator has still to do.

use plure_service::home::Step;

use super::section;
use crate::prelude::*;

pub fn checklist(steps: &[(Step, bool)]) -> Option<Html> {
    let next = steps.iter().find(|(_, is_done)| !is_done)?.0;
    let line = |&(step, is_done): &(Step, bool)| {
        let (title, why, way) = describe(step);
        if is_done {
            return html! {
                <li class="done">{icon(lu::LuCircleCheck)}<div>{title}</div>{badge(Tone::Success, t!("Done"))}</li>
            };
        }
        let way = if step == next { way.primary() } else { way };
        html! { <li>{icon(lu::LuCircleDashed)}<div><h3>{title}</h3><p class="hint">{why}</p></div>{way}</li> }
    };
    let done = steps.iter().filter(|(_, is_done)| *is_done).count();
    let progress = t!("{done} of {total} done", done = done, total = steps.len());
    let list = html! { <ol class="feed steps-to-do">{each(steps.iter().map(line))}</ol> };
    Some(section(t!("Get started"), Some(html! { <span class="text-muted">{progress}</span> }), list))
}

fn describe(step: Step) -> (String, String, Button) {
    let at = here();
    match step {
        Step::ConnectSystem => (
            t!("Connect a system"),
            t!("Business Central, Dynamics 365 or another MCP server. Its writes wait for your approval."),
            link_button(t!("Go to connections"), at.connections()),
        ),
        Step::CreateRole => (
            t!("Create a role"),
            t!("A role says which areas someone's AI clients may read or write."),
            link_button(t!("Go to roles"), at.roles()),
        ),
        Step::InvitePeople => (
            t!("Invite your colleagues"),
            t!("One at a time, or from a spreadsheet. Appoint a reviewer if changes should get a second look."),
            link_button(t!("Invite someone"), at.invite()),
        ),
        Step::AssignRoles => (
            t!("Give people their roles"),
            t!("Someone with no role can reach nothing."),
            link_button(t!("Go to people"), at.people()),
        ),
        Step::PublishAgent => (
            t!("Publish an agent"),
            t!("An agent gives instructions for one job, and narrows access to what that job needs."),
            link_button(t!("New AI agent"), at.new_agent(None)),
        ),
    }
}
