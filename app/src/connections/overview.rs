//! A connection's health, its test, and turning it off.

use plure_domain::area::Endpoint;
use plure_service::connections::{self, Status};
use plure_tools::Check;

use super::{erp, frame, kind_name, upstream};
use crate::prelude::*;

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    page(&cx, &visit, None).await
}

async fn page(cx: &OpContext, visit: &Visit, checks: Option<Vec<Check>>) -> Result<Reply> {
    let status = connections::get(cx, visit.param("connection")?).await?;
    let connection = &status.connection;
    let panels = match connection.endpoint() {
        Endpoint::Mcp => upstream::panels(cx, visit, connection).await?,
        _ => erp::panels(cx, visit, connection).await?,
    };
    visit.page(|| {
        let (test, switch, delete) = (Form::new("test"), Form::new("switch"), Form::new("delete"));
        let turn = match connection.disabled {
            true => button(t!("Enable")).icon(lu::LuPower).intent("enable"),
            false => button(t!("Disable")).icon(lu::LuPower).intent("disable"),
        };
        let more = [turn.submitting(&switch), button(t!("Delete")).icon(lu::LuTrash2).danger().opening(&delete)];
        let actions = html! {
            {test.wrap(button(t!("Test connection")).icon(lu::LuPlugZap).primary())}
            {menu("connection", t!("More actions"), more)}
        };
        let loss = t!("Its tools stop working at once, its waiting writes are cancelled and its secret is erased. Nothing changes in the system itself.");
        let title = t!("Delete the connection {name}?", name = connection.name());
        let body = html! {
            {checks.as_deref().map(trial).or_else(|| notice(&status))}
            {facts(&status)}
            {panels}
            {switch.bare()}
            {delete.dialog(title, html! { <p>{loss}</p> }, button(t!("Delete the connection")).primary().danger())}
        };
        frame(&status, body).actions(actions)
    })
}

fn notice(Status { connection, health }: &Status) -> Option<Html> {
    if connection.disabled {
        return Some(banner(Tone::Warning, t!("This connection is disabled, so its tools are not offered.")));
    }
    let (at, error) = health.last_error.as_ref().filter(|_| health.is_working() == Some(false))?;
    let text = html! { <p><strong>{t!("The last attempt failed")}</strong>" · "{when(*at)}</p><p>{say(error)}</p> };
    Some(banner(Tone::Danger, text))
}

fn facts(Status { connection, health }: &Status) -> Html {
    let past_error = health.last_error.as_ref().filter(|_| health.is_working() == Some(true));
    let past_error = past_error.map(|(at, error)| html! { {when(*at)}": "{say(error)} });
    let facts = [
        (t!("Kind"), kind_name(connection.endpoint()).html()),
        (t!("Address"), html! { <span class="mono break-all">{connection.definition.target.address()}</span> }),
        (t!("Writes"), say(&connection.definition.writes.label()).html()),
        (t!("Last worked"), when_or_never(health.worked_at)),
    ];
    html! { <div class="card">{properties(facts.into_iter().chain(past_error.map(|error| (t!("Last error"), error))))}</div> }
}

fn trial(checks: &[Check]) -> Html {
    let line = |Check { step, outcome }: &Check| {
        let (sign, mark, text) = match outcome {
            Ok(found) => (lu::LuCircleCheck, badge(Tone::Success, t!("Passed")), found),
            Err(problem) => (lu::LuCircleAlert, badge(Tone::Danger, t!("Failed")), problem),
        };
        html! { <li>{icon(sign)}<div><p class="font-medium">{say(step)}</p><p class="hint">{say(text)}</p></div>{mark}</li> }
    };
    let verdict = match checks.iter().find(|check| check.outcome.is_err()) {
        Some(failed) => banner(Tone::Danger, t!("The test stopped at this step: {step}.", step = failed.step.clone())),
        None => banner(Tone::Success, t!("The connection works.")),
    };
    html! { {verdict}<ol class="feed" aria-label=t!("Steps of the test")>{each(checks.iter().map(line))}</ol> }
}

pub async fn test(cx: OpContext, visit: Visit) -> Result<Done> {
    let checks = visit.toolbox().test_connection(&cx, visit.param("connection")?).await?;
    page(&cx.refreshed().await?, &visit, Some(checks)).await.map(Done::Reply)
}

pub async fn switch(cx: OpContext, visit: Visit) -> Result<Done> {
    let disabled = visit.form().intent() != "enable";
    connections::set_disabled(&cx, visit.param("connection")?, disabled).await?;
    Ok(Done::here(&visit, if disabled { msg!("Connection disabled.") } else { msg!("Connection enabled.") }))
}

pub async fn delete(cx: OpContext, visit: Visit) -> Result<Done> {
    connections::delete(&cx, visit.param("connection")?).await?;
    Ok(Done::to(visit.paths().connections(), msg!("Connection deleted.")))
}
