//! What the editors of agents and of skills have in common.

use plure_domain::draft::DraftState;
use plure_service::drafts::{Editing, Saved, Summary, Then};

use super::state_badge;
use crate::prelude::*;

/// Whose drafts there are, and what that means for this page. `version` is the published one.
pub fn notices(editing: &Editing, version: i32) -> Html {
    let own = editing.mine.as_ref().map(|draft| {
        let (tone, text, next_step) = match draft.state {
            _ if draft.base_version != version => (
                Tone::Warning,
                t!(
                    "You are looking at your draft. Version {version} was published after you started it.",
                    version = version
                ),
                t!("Bring it up to date"),
            ),
            DraftState::InReview => {
                (Tone::Info, t!("Your draft is in review, so it cannot be changed."), t!("Open the review"))
            }
            DraftState::ChangesRequested => {
                (Tone::Warning, t!("Your draft was sent back for changes."), t!("Read the reason"))
            }
            _ => (
                Tone::Info,
                t!("You are looking at your draft. It has no effect until it is published."),
                t!("See what it changes"),
            ),
        };
        banner(tone, html! { {text}" "{link(next_step, here().draft(draft.id))} })
    });
    let other = |draft: &Summary| {
        let text = t!("{name} has a draft of this.", name = &draft.author_name);
        html! { <p>{link(text, here().draft(draft.id))}" "{state_badge(draft.state)}</p> }
    };
    html! { {own}{(!editing.others.is_empty()).then(|| banner(Tone::Neutral, each(editing.others.iter().map(other))))} }
}

/// Saving a draft comes first, so that it is what Enter does.
pub fn save_bar(cx: &OpContext, more: impl Markup) -> Html {
    let submit = button(t!("Submit for review")).intent("submit");
    let further = match cx.tenant().two_person {
        true => submit.primary().html(),
        false => each([submit, button(t!("Save and publish")).intent("publish").primary()]),
    };
    html! { <div class="save-bar draft-steps actions">{button(t!("Save draft"))}{further}{more.html()}</div> }
}

pub fn then(form: &Fields) -> Then {
    match form.intent() {
        "submit" => Then::Submit,
        "publish" => Then::Publish,
        _ => Then::Keep,
    }
}

pub fn after_save(visit: &Visit, saved: Saved) -> Done {
    let (at, tab) = (visit.paths(), visit.form().get("tab"));
    let mut editor = at.subject(saved.subject);
    if !tab.is_empty() && tab.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-') {
        editor = format!("{editor}#{tab}");
    }
    match (saved.state, then(visit.form())) {
        (DraftState::Published, _) => {
            Done::to(editor, msg!("Version {version} is published.", version = saved.version))
        }
        (DraftState::InReview, _) => Done::to(at.draft(saved.draft), msg!("Submitted for review.")),
        (_, Then::Publish) => Done::to(at.draft(saved.draft), msg!("Saved. See who is affected, then publish.")),
        _ => Done::to(editor, msg!("Draft saved.")),
    }
}
