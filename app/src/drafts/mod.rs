//! Drafts of agents and skills: the inbox, the review, versions, and what their two editors share.

mod changes;
mod conversation;
mod decision;
mod editing;
mod facts;
mod import;
mod inbox;
mod review;
mod text;
mod update;
mod versions;

pub use editing::{after_save, notices, save_bar, then};
pub use facts::limits_in_words;

use plure_domain::draft::{DraftState, SubjectKind};
pub use text::{revealed, word_diff};

use crate::prelude::*;

pub fn screens() -> Vec<Screen> {
    vec![
        Screen::new("/t/{tenant}/studio", |cx, visit| inbox::show(cx, visit, SubjectKind::Agent)),
        Screen::new("/t/{tenant}/skills/proposed", |cx, visit| inbox::show(cx, visit, SubjectKind::Skill)),
        Screen::new("/t/{tenant}/studio/{draft}", review::show)
            .action("decide", decision::decide)
            .action("submit", decision::submit)
            .action("withdraw", decision::withdraw)
            .action("reopen", decision::reopen)
            .action("update", update::bring_up_to_date)
            .action("map", import::missing::answer)
            .action("plan_again", import::missing::plan_again)
            .action("comment", conversation::comment),
        Screen::new("/t/{tenant}/agents/{agent}/versions", versions::show).action("roll_back", versions::roll_back),
        Screen::new("/t/{tenant}/skills/{skill}/versions", versions::show).action("roll_back", versions::roll_back),
    ]
}

pub fn state_badge(state: DraftState) -> Html {
    let tone = match state {
        DraftState::Draft | DraftState::Withdrawn => Tone::Neutral,
        DraftState::InReview => Tone::Info,
        DraftState::ChangesRequested => Tone::Warning,
        DraftState::Rejected => Tone::Danger,
        DraftState::Published => Tone::Success,
    };
    badge(tone, say(&state.label()))
}
