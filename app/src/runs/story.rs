//! One run: what it may do, what it has cost, and its timeline.

use plure_domain::{
    model::{Money, Runner},
    writes::Mandate,
};
use plure_service::runs::{self, Run, Story};

use super::{
    dollars,
    parts::{duration, following, grouped},
    pause, state_badge,
    timeline::timeline,
};
use crate::prelude::*;

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let (story, outline) = (runs::get(&cx, visit.param("run")?).await?, runs::outline(&cx).await?);
    let run = &story.runs[0];
    if run.is_chat() && run.person == cx.user() && !visit.form().has("do") {
        return Ok(Reply::redirect(&visit.paths().chat(run.id)));
    }
    let policy = if cx.is(Standing::Administrator) { Some(cx.policy().await?) } else { None };
    visit.page(|| {
        let agent = policy.as_deref().and_then(|policy| Some((policy, policy.agent(run.agent)?)));
        let (pausing, pause_form) = agent.map(|(policy, agent)| pause::control(policy, agent)).unzip();
        let form = Form::new("cancel");
        let text =
            t!("Its sub-agents stop too, and writes that wait are withdrawn. A call that is under way still finishes.");
        let title = t!("Stop this run of {name}?", name = &run.agent_name);
        let dialog = form.dialog(title, html! { <p>{text}</p> }, button(t!("Stop it now")).primary().danger());
        let cancel =
            (!run.state.is_over()).then(|| button(t!("Stop the run")).icon(lu::LuSquare).danger().opening(&form));
        let cancel = html! { <span id="run-actions" class="empty:hidden" data-live=true>{each(cancel)}</span> };
        let body = html! {
            {agent.and_then(|(policy, agent)| pause::notice(policy, agent))}
            <div id="story" class="stack" data-live=true>
                <div class="card">{facts(&cx, &story, outline.runner())}</div>
                {timeline(&story, 0)}
                {while_under_way(&story, 700)}
            </div>
            {dialog}
            {pause_form}
        };
        let page = (Page::new(&run.agent_name, body))
            .status(html! { <span id="run-state" data-live=true aria-live="polite">{state_badge(run.state)}</span> })
            .actions(html! { {each(pausing)}{cancel} })
            .under(t!("Agent Studio"), here().studio())
            .under(t!("Runs"), here().runs());
        run.parent
            .into_iter()
            .fold(page, |page, parent| page.under(t!("The run that delegated it"), here().run(parent)))
    })
}

/// The longer the story, the less often it is loaded again.
pub fn while_under_way(story: &Story, pause: u32) -> Option<Html> {
    let (run, steps) = (&story.runs[0], story.logs.iter().map(|log| log.0.len() as u32).sum::<u32>());
    let reload = link_button(t!("Refresh"), visit().url()).icon(lu::LuRefreshCw).without_scripts();
    let pause = if run.state == plure_domain::run::RunState::AwaitingApproval { 3_000 } else { pause.max(steps * 5) };
    (!run.state.is_over()).then(|| html! { <div class="actions without-scripts">{reload}</div>{following(pause)} })
}

/// With its sub-agents'.
pub fn spending(story: &Story) -> String {
    let cost = Money(story.runs.iter().map(|run| run.cost.0).sum());
    t!("{cost} of {budget}", cost = dollars(cost), budget = dollars(story.runs[0].budget))
}

pub fn model_of(run: &Run, runner: &Runner) -> String {
    let model = run.terms.model.map(|id| runner.model(id));
    model.map_or_else(
        || t!("None"),
        |model| model.map_or_else(|| t!("No longer exists"), |model| model.definition.label.clone()),
    )
}

fn facts(cx: &OpContext, story: &Story, runner: &Runner) -> Html {
    let (run, sum) = (&story.runs[0], |of: fn(&Run) -> i64| grouped(story.runs.iter().map(of).sum()).html());
    let source = match run.trigger.filter(|_| cx.is(Standing::Administrator)) {
        Some(id) => link(run.source.as_str(), here().trigger(id)),
        None => run.source.as_str().html(),
    };
    let writes = match run.terms.mandate {
        Mandate::ReadOnly => t!("Read only"),
        Mandate::Interactive => t!("Allowed by the person"),
        Mandate::Triggered { writes, emails_at_once: false } => say(&writes.label()),
        Mandate::Triggered { writes, .. } => t!("{writes}; emails without approval", writes = writes.label()),
    };
    properties([
        (say(&run.kind.label()), source),
        (t!("Run as"), run.person_name.as_str().html()),
        (t!("Endpoint"), say(&run.terms.resource.label()).html()),
        (t!("Writes"), writes.html()),
        (t!("Model"), model_of(run, runner).html()),
        (t!("Started"), exact_time(run.created_at).html()),
        (t!("Duration"), duration(run).html()),
        (t!("Steps"), sum(|run| run.steps)),
        (t!("Refusals"), sum(|run| run.refusals)),
        (t!("Tokens"), sum(|run| run.tokens)),
        (t!("Cost"), spending(story).html()),
    ])
}

pub async fn cancel(cx: OpContext, visit: Visit) -> Result<Done> {
    runs::cancel(&cx, visit.param("run")?).await?;
    Ok(Done::here(&visit, msg!("The run has stopped.")))
}
