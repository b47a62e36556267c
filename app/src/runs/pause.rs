//! Pausing an agent's runs, and resuming them.

use plure_domain::{agent::Agent, policy::Policy};
use plure_service::runs;

use crate::prelude::*;

/// A button, and the form that it works. Its screen needs the action `pause`.
pub fn control(policy: &Policy, agent: &Agent) -> (Button, Html) {
    let form = Form::new("pause").about(agent.id);
    if policy.runner.paused.contains(&agent.id) {
        let resume = button(t!("Resume runs")).icon(lu::LuPlay).intent("resume").submitting(&form);
        return (resume, form.bare());
    }
    let text = t!("Its runs and those of its sub-agents are cancelled at once, and none starts until you resume. \
        AI clients and the training chat can still use it.");
    let confirm = button(t!("Pause its runs")).primary().danger().intent("pause");
    let dialog = form.dialog(t!("Pause {name}?", name = agent.name()), html! { <p>{text}</p> }, confirm);
    (button(t!("Pause runs")).icon(lu::LuPause).opening(&form), dialog)
}

/// For a page about `agent`.
pub fn notice(policy: &Policy, agent: &Agent) -> Option<Html> {
    let paused = policy.paused_by(agent.id)?;
    let open = (paused.id != agent.id).then(|| link(t!("Open {name}", name = paused.name()), here().agent(paused.id)));
    Some(banner(Tone::Warning, html! { {is_paused(paused)}" "{open} }))
}

fn is_paused(agent: &Agent) -> String {
    t!("{name} is paused: neither it nor its sub-agents run on their own.", name = agent.name())
}

/// Each paused agent, with its way back.
pub fn all(policy: &Policy) -> Html {
    let line = |agent| {
        let (resume, form) = control(policy, agent);
        banner(
            Tone::Warning,
            html! { <div class="actions justify-between"><span>{is_paused(agent)}</span>{resume.small()}</div>{form} },
        )
    };
    each(policy.agents().filter(|agent| policy.runner.paused.contains(&agent.id)).map(line))
}

pub async fn switch(cx: OpContext, visit: Visit) -> Result<Done> {
    let paused = visit.form().intent() != "resume";
    runs::set_paused(&cx, visit.form().about()?, paused).await?;
    Ok(Done::here(&visit, if paused { msg!("Runs paused.") } else { msg!("Runs resumed.") }))
}
