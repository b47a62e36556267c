//! A run's steps, one under the other, with each sub-agent's inside the call that started it.

use icondata_core::Icon;
use plure_domain::{
    RunId,
    run::{Call, CallEnding, Log, Reply as Replied, RunState, Stage, Step, shortened},
};
use plure_service::runs::{Run, Story};

use super::{
    dollars,
    parts::{grouped, span},
    state_badge,
};
use crate::{drafts::revealed, prelude::*, skills::markdown};

/// In bytes.
const REASON_SHOWN: usize = 400;

/// Of the run at `place` in the story.
pub fn timeline(story: &Story, place: usize) -> Html {
    let (run, Some(log)) = (&story.runs[place], story.logs.get(place)) else { return nothing() };
    let mut before = run.created_at;
    let steps = log.0.iter().enumerate().map(|(position, (at, step))| {
        let took = at - std::mem::replace(&mut before, *at);
        match step {
            // The call that delegated it shows its task.
            Step::Asked { .. } if place > 0 => nothing(),
            Step::Asked { text, delivery } => asked(run, text, delivery.as_deref(), *at),
            Step::Replied(reply) => replied(story, run, (log, position), reply, took),
            Step::Retried { cause } => {
                aside(lu::LuRefreshCw, t!("The provider is asked again. {cause}", cause = cause))
            }
            Step::BrokeOff { cost, .. } => {
                aside(lu::LuUnplug, t!("A reply broke off. It is counted as {cost}.", cost = dollars(*cost)))
            }
            Step::Unreadable => aside(lu::LuLock, t!("This step was encrypted with a key that has been lost.")),
            Step::Resumed => aside(lu::LuServer, t!("Its server stopped, and the run was taken up again.")),
            Step::TakenUp | Step::Began { .. } | Step::Held { .. } | Step::Delegated { .. } | Step::Answered { .. } => {
                nothing()
            }
        }
    });
    html! { <ol class="run-steps">{each(steps)}{ending(run, log)}</ol> }
}

fn item(sign: Icon, kind: &'static str, body: Html) -> Html {
    html! { <li data-step=kind>{icon(sign)}<div>{body}</div></li> }
}

fn aside(sign: Icon, text: String) -> Html {
    item(sign, "aside", html! { <p class="text-muted">{text}</p> })
}

fn heading(who: &str, note: impl Markup) -> Html {
    html! { <p class="step-head"><strong>{who}</strong><small>{note.html()}</small></p> }
}

fn prose(text: &str) -> Option<Html> {
    (!text.trim().is_empty()).then(|| html! { <div class="markdown">{Html::new(markdown::to_html(text))}</div> })
}

fn asked(run: &Run, text: &str, delivery: Option<&str>, at: i64) -> Html {
    let who = if run.is_chat() { run.person_name.clone() } else { t!("Task") };
    let delivery = delivery.map(|body| {
        let title = html! { <span>{t!("The webhook's body")}</span>{badge(Tone::Neutral, t!("Untrusted data"))} };
        folded(format!("{}-delivery", run.id), title, data("", body))
    });
    item(lu::LuUser, "asked", html! { {heading(&who, when(at))}<p class="quote">{revealed(text)}</p>{delivery} })
}

fn replied(story: &Story, run: &Run, (log, position): (&Log, usize), reply: &Replied, took: i64) -> Html {
    let (input, output) = (grouped(reply.input_tokens.into()), grouped(reply.output_tokens.into()));
    let tokens = t!("{input} tokens in, {output} out", input = input, output = output);
    let note = [Some(tokens), Some(dollars(reply.cost)), (took > 0).then(|| span(took))];
    let note = note.into_iter().flatten().collect::<Vec<_>>().join(" · ");
    let is_latest = log.replies().next_back().is_some_and(|(last, _)| last == position) && !run.state.is_over();
    let calls = reply.calls.iter().zip(log.stages(position)).enumerate();
    let calls = calls
        .map(|(number, (made, stage))| call(story, format!("{}-{position}-{number}", run.id), made, &stage, is_latest));
    item(lu::LuBot, "replied", html! { {heading(&run.agent_name, note)}{prose(&reply.text)}{each(calls)} })
}

fn call(story: &Story, id: String, call: &Call, stage: &Stage, is_latest: bool) -> Html {
    let state = match (stage.answer, stage.write) {
        (Some(answer), _) => {
            let tone = match answer.ending {
                CallEnding::Done => Tone::Success,
                CallEnding::Refused => Tone::Warning,
                CallEnding::Failed | CallEnding::Unknown => Tone::Danger,
            };
            badge(tone, say(&answer.ending.label()))
        }
        (None, _) if !is_latest => badge(Tone::Neutral, t!("Not finished")),
        (None, Some(_)) => state_badge(RunState::AwaitingApproval),
        (None, None) => state_badge(RunState::Running),
    };
    let result =
        stage.answer.map(|answer| html! { <p class="hint">{t!("Result")}</p>{data(&call.tool, &answer.text)} });
    let body = html! { <p class="hint">{t!("Arguments")}</p>{data(&call.tool, &call.arguments)}{result} };
    let reason = stage.answer.filter(|answer| answer.ending != CallEnding::Done);
    let reason = reason.map(|answer| shortened(&visit().toolbox().masked(&call.tool, &answer.text), REASON_SHOWN));
    let reason = reason.map(|reason| html! { <p class="step-reason" lang="en">{reason}</p> });
    let approval =
        stage.write.map(|write| html! { <p>{link(t!("Open the request for approval"), here().approval(write))}</p> });
    let title = html! { <code>{revealed(&shortened(&call.tool, 128))}</code>{state} };
    html! { {folded(id, title, body)}{reason}{approval}{stage.run.and_then(|child| sub_agent(story, child))} }
}

fn sub_agent(story: &Story, id: RunId) -> Option<Html> {
    let (place, run) = story.runs.iter().enumerate().find(|(_, run)| run.id == id)?;
    Some(html! {
        <div class="sub-run">
            <p class="step-head">
                <a class="name" href=here().run(id)>{run.agent_name.as_str()}</a>{state_badge(run.state)}
                <small class="run-title">{run.title.as_str()}</small>
            </p>
            {timeline(story, place)}
        </div>
    })
}

/// It stays open while the page's live parts are replaced, by its id.
fn folded(id: String, title: Html, body: Html) -> Html {
    html! {
        <details class="step-call" id=format!("call-{id}")>
            <summary id=format!("call-{id}-title")>{icon(lu::LuChevronRight)}{title}</summary>
            <div>{body}</div>
        </details>
    }
}

fn data(tool: &str, text: &str) -> Html {
    html! { <pre>{revealed(&visit().toolbox().masked(tool, text))}</pre> }
}

fn ending(run: &Run, log: &Log) -> Html {
    match (run.state, run.stop) {
        (state, Some(stop)) => {
            let tone = if state == RunState::Failed { Tone::Danger } else { Tone::Neutral };
            let why = match stop {
                plure_domain::run::Stop::Cancelled => html! { {t!("{name} cancelled it.", name = &run.detail)} },
                _ => html! { {say(&stop.label())}" "<span lang="en">{run.detail.as_str()}</span> },
            };
            item(lu::LuSquare, "ended", banner(tone, why))
        }
        (RunState::Queued | RunState::Running, _) if log.next() == plure_domain::run::Next::AskModel => {
            let note = if run.partial.is_empty() { t!("Thinking…") } else { t!("Writing…") };
            item(lu::LuBot, "arriving", html! { {heading(&run.agent_name, note)}{prose(&run.partial)} })
        }
        _ => nothing(),
    }
}
