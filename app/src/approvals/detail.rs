//! One write: exactly what it would send, beside what the record holds now, and the decision.

use plure_domain::{
    WriteId,
    writes::{REASON_LIMIT, WriteState},
};
use plure_service::writes::{self, Detail, Request};
use serde_json::Value;

use super::{list::time_left, state_badge, values::values};
use crate::{drafts::revealed, prelude::*};

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let write = writes::get(&cx, visit.param("write")?).await?;
    let policy = if cx.is(Standing::Administrator) { Some(cx.policy().await?) } else { None };
    visit.page(|| {
        let (summary, origin) = (&write.summary, &write.summary.origin);
        let agent = origin.agent.filter(|id| policy.as_ref().is_some_and(|policy| policy.agent(*id).is_some()));
        let connection = write.connection.filter(|id| policy.as_ref().is_some_and(|it| it.connection(*id).is_some()));
        let linked = |name: &String, href: Option<String>| {
            href.map_or_else(|| name.clone().html(), |href| link(name.clone(), href))
        };
        let facts = [
            (t!("Asked by"), Some(summary.person_name.as_str().html())),
            (t!("Client"), Some(origin.client.as_str().html())),
            (t!("AI agent"), origin.agent_name.as_ref().map(|name| linked(name, agent.map(|id| here().agent(id))))),
            (
                t!("Connection"),
                origin.connection_name.as_ref().map(|name| linked(name, connection.map(|id| here().connection(id)))),
            ),
            (t!("Company"), write.request.company.as_deref().map(revealed)),
            (t!("Tool"), Some(html! { <code>{write.tool.as_str()}</code> })),
            (t!("Asked"), Some(when(summary.created_at))),
            (t!("Expires"), (summary.state == WriteState::Waiting).then(|| time_left(summary.expires_at, cx.now()))),
            (t!("Decided by"), write.decision.as_ref().map(|(by, at)| html! { {by.as_str()}", "{when(*at)} })),
        ];
        let can_decide = summary.state == WriteState::Waiting && policy.is_some();
        let body = html! {
            {outcome(&write)}
            <div class="card">{properties(facts.into_iter().filter_map(|(label, value)| Some((label, value?))))}</div>
            {arguments(&write.request)}
            {write.request.present.as_ref().map(|present| folded(t!("The whole record when this was asked"), present))}
            {write.outcome.result.as_ref().map(|result| folded(t!("What the system answered"), result))}
            {can_decide.then(decision)}
        };
        Page::new(say(&summary.summary), body)
            .under(t!("Approvals"), here().approvals())
            .status(state_badge(summary.state))
            .narrow()
    })
}

fn outcome(write: &Detail) -> Option<Html> {
    let (tone, text) = match write.outcome.state {
        WriteState::Waiting => return None,
        WriteState::Sending => (Tone::Info, t!("It was approved, and is being sent.")),
        WriteState::Done => (Tone::Success, t!("It was approved and done.")),
        WriteState::Failed => (Tone::Danger, t!("It was approved, and ended with an error. It is not sent again.")),
        WriteState::Unknown => (
            Tone::Danger,
            t!(
                "It was sent, and the answer was lost. It is never sent again: look in the system to see whether it happened."
            ),
        ),
        WriteState::Rejected => (Tone::Neutral, t!("It was rejected. Nothing was changed.")),
        WriteState::Expired => (Tone::Neutral, t!("Nobody decided in time. Nothing was changed.")),
        WriteState::Cancelled => (Tone::Warning, t!("It was cancelled before it was sent. Nothing was changed.")),
    };
    let reason = write.outcome.reason.as_ref().map(say);
    Some(banner(
        tone,
        html! { <p><strong>{text}</strong></p>{reason.map(|reason| html! { <p>{revealed(&reason)}</p> })} },
    ))
}

fn arguments(Request { arguments, present, .. }: &Request) -> Html {
    let table = match arguments.is_empty() {
        true => html! { <p class="text-muted">{t!("It has no arguments.")}</p> },
        false => values(t!("What it sends"), &arguments.clone().into(), present.as_ref()),
    };
    html! { <section class="stack logged long-names"><h2>{t!("What it sends")}</h2>{table}</section> }
}

fn folded(title: String, value: &Value) -> Html {
    let table = values(title.clone(), value, None);
    html! { <details class="logged long-names"><summary>{title}</summary><div class="mt-2">{table}</div></details> }
}

fn decision() -> Html {
    let (approve, reject) = (Form::new("approve"), Form::new("reject"));
    let buttons = html! {
        <p class="hint">{t!("Access is checked again when you approve. If the record has changed meanwhile, nothing is sent.")}</p>
        <div class="actions">{button(t!("Approve and send")).primary()}{button(t!("Reject")).danger().opening(&reject)}</div>
    };
    let reason = reject
        .area("reason", t!("Reason"), "", 3)
        .limit(REASON_LIMIT)
        .hint(t!("Optional. The person and their AI client can read it."));
    html! { {approve.wrap(buttons)}{reject.dialog(t!("Reject this write?"), reason, button(t!("Reject")).primary().danger())} }
}

pub async fn approve(cx: OpContext, visit: Visit) -> Result<Done> {
    let id: WriteId = visit.param("write")?;
    match visit.toolbox().release(&cx, id).await? {
        // Not on to the next write: a second click would approve one that nobody has read.
        WriteState::Done => Ok(Done::to(visit.paths().approvals(), msg!("Approved and done."))),
        _ => Ok(Done::quietly_to(visit.paths().approval(id))),
    }
}

pub async fn reject(cx: OpContext, visit: Visit) -> Result<Done> {
    writes::reject(&cx, visit.param("write")?, visit.form().get("reason")).await?;
    Ok(Done::to(visit.paths().approvals(), msg!("Write rejected.")))
}
