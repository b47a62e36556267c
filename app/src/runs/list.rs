//! `Runs`: what is under way now, and what has been.

use plure_domain::run::{RunKind, RunState};
use plure_service::{
    Paged, Paging,
    runs::{self, Filter, Run},
};

use super::{
    dollars,
    parts::{duration, following},
    pause, readiness, state_badge, studio,
};
use crate::prelude::*;

const ACTIVE_SHOWN: usize = 12;

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let query = &visit.query;
    let (state, kind, agent) = (query.keyed("state"), query.keyed("kind"), query.parsed("agent"));
    let filter = Filter { state, kind, agent, trigger: query.parsed("trigger"), is_own: false };
    let (found, active) =
        (runs::list(&cx, filter, visit.paging()).await?, runs::active(&cx, Paging::first(ACTIVE_SHOWN)).await?);
    let outline = runs::outline(&cx).await?;
    let policy = if cx.is(Standing::Administrator) { Some(cx.policy().await?) } else { None };
    visit.page(|| {
        let form = Form::filters();
        let agents = LongSelect { name: "agent", label: t!("AI agent"), none: t!("Any"), stored: String::new() };
        let filters = form.bar(html! {
            {agents.among(&form, outline.known().map(|agent| (agent.id, agent.name())))}
            {form.select("state", t!("State"), "", any_or(t!("Any"), options_of::<RunState>()))}
            {form.select("kind", t!("Started by"), "", any_or(t!("Any"), options_of::<RunKind>()))}
            {filter.trigger.map(|id| form.hidden("trigger", id))}
        });
        let is_filtered = state.is_some() || kind.is_some() || agent.is_some() || filter.trigger.is_some();
        let list = match found.total {
            0 if is_filtered => no_matches(),
            0 => none_yet(&cx),
            _ => history(t!("Runs"), &found.items),
        };
        let paused = policy.as_deref().map(|policy| {
            let chosen = agent.and_then(|id| policy.agent(id)).filter(|agent| policy.paused_by(agent.id).is_none());
            (pause::all(policy), chosen.map(|agent| pause::control(policy, agent)))
        });
        let (paused, control) = paused.unzip();
        let control = control.flatten().map(|(button, form)| html! { <div class="actions">{button}</div>{form} });
        let body = html! {
            {readiness(outline.runner())}
            {paused}
            <section id="activity" class="card" data-live=true>{activity(&active)}</section>
            {(found.total > 0 || is_filtered).then_some(filters)}
            <div id="pausing" class="empty:hidden" data-live=true>{control}</div>
            {results(html! { {list}{pager(&found)} })}
        };
        studio(&cx, body).lead(match policy {
            Some(_) => t!("What agents do on the server: delegations, triggers' runs and chats."),
            None => t!("What agents do on the server as you: delegations, triggers' runs and chats."),
        })
    })
}

fn none_yet(cx: &OpContext) -> Html {
    let text =
        t!("A run starts when an AI client delegates to a sub-agent, when a trigger fires, or in the training chat.");
    let next = match cx.is(Standing::Administrator) {
        true => link_button(t!("New trigger"), here().new_trigger()),
        false => link_button(t!("Try an agent"), here().new_chat()),
    };
    empty_state(lu::LuPlay, t!("No runs yet"), text, next)
}

fn activity(active: &Paged<Run>) -> Html {
    let line = |run: &Run| {
        let progress =
            t!("Step {step} · {time} · {cost}", step = run.steps + 1, time = duration(run), cost = dollars(run.cost));
        html! {
            <li>
                {icon(if run.parent.is_some() { lu::LuCornerDownRight } else { lu::LuPlay })}
                <div>
                    <a class="name" href=here().run(run.id)>{run.agent_name.as_str()}</a>" "{state_badge(run.state)}
                    <small>{run.title.as_str()}</small>
                </div>
                <small>{progress}</small>
            </li>
        }
    };
    let more = active.total.saturating_sub(active.items.len());
    html! {
        <h2>
            {t!("Live activity")}" "{(active.total > 0).then(|| html! { <span class="count">{active.total}</span> })}
        </h2>
        {match active.total {
            0 => html! { <p class="text-muted">{t!("Nothing is running just now.")}</p> },
            _ => html! { <ul class="run-activity">{each(active.items.iter().map(line))}</ul> },
        }}
        {(more > 0).then(|| html! { <p class="hint">{t!("And {count} more.", count = more)}</p> })}
        {following(if active.total > 0 { 1_000 } else { 3_000 })}
    }
}

pub fn history(label: String, runs: &[Run]) -> Html {
    let row = |run: &Run| {
        let origin = if run.parent.is_some() { t!("Sub-agent") } else { say(&run.kind.label()) };
        let refusals = (run.refusals > 0).then(|| say(&plural!(run.refusals, "{count} refusal", "{count} refusals")));
        [
            html! {
                <a class="name" href=here().run(run.id)>{run.agent_name.as_str()}</a>
                <small class="run-title">{run.title.as_str()}</small>
            },
            html! { {state_badge(run.state)}<small>{refusals}</small> },
            html! { {origin}<small>{(run.kind != RunKind::Chat).then_some(run.source.as_str())}</small> },
            run.person_name.as_str().html(),
            html! { {dollars(run.cost)}<small>{say(&plural!(run.steps, "{count} step", "{count} steps"))}</small> },
            when(run.created_at),
        ]
    };
    let columns = [
        Column::new(t!("AI agent")),
        Column::new(t!("State")),
        Column::optional(t!("Started by")),
        Column::optional(t!("Run as")),
        Column::optional(t!("Cost")),
        Column::new(t!("When")),
    ];
    table(label, columns, runs.iter().map(row))
}
