//! What the pages about runs and triggers share.

use plure_domain::{
    model::{Money, Runner},
    run::RunState,
};
use plure_service::{Millis, runs::Run};

use crate::prelude::*;

pub fn state_badge(state: RunState) -> Html {
    let tone = match state {
        RunState::Queued | RunState::Cancelled => Tone::Neutral,
        RunState::Running | RunState::AwaitingSubAgents => Tone::Info,
        RunState::AwaitingApproval => Tone::Warning,
        RunState::Succeeded => Tone::Success,
        RunState::Failed => Tone::Danger,
    };
    let dot = (state == RunState::Running).then(|| html! { <span class="at-work"></span> });
    badge(tone, html! { {dot}{say(&state.label())} })
}

/// A step often costs less than a cent.
pub fn dollars(Money(millionths): Money) -> String {
    let decimals = if (1..1_000_000).contains(&millionths) { 4 } else { 2 };
    format!("${:.decimals$}", millionths as f64 / 1e6)
}

/// With a narrow space between thousands, which reads alike in both languages.
pub fn grouped(count: i64) -> String {
    match count {
        ..1_000 => count.to_string(),
        _ => format!("{}\u{202f}{:03}", grouped(count / 1_000), count % 1_000),
    }
}

pub fn span(millis: Millis) -> String {
    match millis.max(0) / 1_000 {
        0 => format!("{} ms", millis.max(0)),
        seconds @ ..60 => format!("{seconds} s"),
        seconds @ ..3_600 => format!("{} min {} s", seconds / 60, seconds % 60),
        seconds => format!("{} h {} min", seconds / 3_600, seconds / 60 % 60),
    }
}

pub fn duration(run: &Run) -> String {
    span(run.ended_at.unwrap_or_else(|| visit().service().now()) - run.created_at)
}

/// Has the islands load the page's live parts again after so many milliseconds, for as long as it is among them.
pub fn following(pause: u32) -> Html {
    html! { <span hidden=true data-polls=pause></span> }
}

/// Says what keeps any agent from running here, and who can change it.
pub fn readiness(runner: &Runner) -> Option<Html> {
    let is_staff = visit().account.as_ref().is_some_and(|account| account.is_staff());
    let (text, label, path) = if !runner.is_on {
        (t!("Plur-e has switched this server's runner off."), t!("Switches"), paths::SWITCHES)
    } else if runner.for_agents().next().is_none() {
        let text =
            t!("No AI model is available to agents yet. Plur-e staff add one in the platform area, under Models.");
        (text, t!("Add a model"), paths::NEW_MODEL)
    } else {
        return None;
    };
    Some(banner(Tone::Warning, html! { {text}" "{is_staff.then(|| link(label, path))} }))
}
