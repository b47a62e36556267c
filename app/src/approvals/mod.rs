//! `Approvals`: writes that wait for an administrator. Anyone else sees their own here.

mod detail;
mod list;
mod values;

use plure_domain::writes::WriteState;

use crate::prelude::*;

pub fn screens() -> Vec<Screen> {
    let detail = Screen::new("/t/{tenant}/approvals/{write}", detail::show);
    vec![
        Screen::new("/t/{tenant}/approvals", |cx, visit| list::show(cx, visit, true)),
        Screen::new("/t/{tenant}/approvals/decided", |cx, visit| list::show(cx, visit, false)),
        detail.action("approve", detail::approve).action("reject", detail::reject),
    ]
}

pub fn state_badge(state: WriteState) -> Html {
    let tone = match state {
        WriteState::Waiting | WriteState::Sending => Tone::Info,
        WriteState::Done => Tone::Success,
        WriteState::Failed | WriteState::Unknown => Tone::Danger,
        WriteState::Rejected | WriteState::Expired | WriteState::Cancelled => Tone::Neutral,
    };
    badge(tone, say(&state.label()))
}
