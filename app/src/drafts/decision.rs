//! What can be done with a draft: the reviewer's decision, and its author's own steps.

use plure_domain::draft::{COMMENT_LIMIT, DraftState, Subject};
use plure_service::drafts::{self, Review, Start};

use crate::{access, prelude::*};

pub fn card(cx: &OpContext, form: &Form, review: &Review) -> Option<Html> {
    if !review.summary.state.is_open() {
        return None;
    }
    if let (false, Some(reason)) = (review.can_decide, &review.cannot_publish) {
        let is_own = review.summary.author == cx.user();
        let text = if is_own { say(reason) } else { t!("It can be decided once its author submits it.") };
        return Some(banner(Tone::Neutral, text));
    }
    let obstacle = review.obstacles.0.first().map(|problem| say(&problem.message));
    let approval = review.diff.as_ref().filter(|_| obstacle.is_none()).map(|diff| access::acknowledgement(form, diff));
    let declining = review.can_decide.then(|| {
        let hint = t!("Needed to send it back or reject it. The author will read it.");
        html! {
            <div class="stack">
                {form.area("reason", t!("Reason"), "", 2).limit(COMMENT_LIMIT).hint(hint)}
                <div class="actions">
                    {button(t!("Send back")).intent("send_back")}{button(t!("Reject")).intent("reject").danger()}
                </div>
            </div>
        }
    });
    let consequence = match obstacle {
        None => t!("Publishing takes effect on the very next call."),
        Some(_) => t!("It can be published once the problems above are resolved."),
    };
    let body = html! {
        {form.hidden("revision", review.revision)}
        <div class="decision">
            <div class="stack">
                <p class="text-muted">{consequence}</p>
                {approval}
                <div class="actions">{button(t!("Publish")).intent("publish").primary().unless(obstacle)}</div>
            </div>
            {declining}
        </div>
    };
    Some(html! { <section class="card" id="decision"><h2>{t!("Decision")}</h2>{body}</section> })
}

/// For the page's head, since the decision comes after all that there is to read.
pub fn shortcut(review: &Review) -> Option<Html> {
    let has_a_say = review.summary.state.is_open() && (review.can_decide || review.cannot_publish.is_none());
    has_a_say.then(|| link_button(t!("Go to the decision"), "#decision").icon(lu::LuArrowDown).primary().html())
}

pub async fn decide(cx: OpContext, visit: Visit) -> Result<Done> {
    let (id, form) = (visit.param("draft")?, visit.form());
    let revision = form.required("revision")?;
    let toast = match form.intent() {
        "publish" => {
            let (subject, version) = drafts::publish(&cx, id, revision, &form.approval().unwrap_or_default()).await?;
            let toast = match subject {
                Subject::Import(_) => msg!("The import is published."),
                _ => msg!("Version {version} is published.", version = version),
            };
            return Ok(Done::to(visit.paths().subject(subject), toast));
        }
        "send_back" => {
            drafts::send_back(&cx, id, revision, form.get("reason")).await.map(|()| msg!("Sent back to its author."))
        }
        "reject" => drafts::reject(&cx, id, revision, form.get("reason")).await.map(|()| msg!("Proposal rejected.")),
        _ => return Ok(Done::Again),
    };
    Ok(Done::here(&visit, toast?))
}

/// The buttons for the page's head, and the forms that they work.
pub fn authors_steps(cx: &OpContext, review: &Review) -> (Html, Html) {
    let (draft, is_own) = (&review.summary, review.summary.author == cx.user());
    let can_edit = is_own && cx.is(Standing::Administrator) && review.content.import().is_none();
    let (mut buttons, mut forms) = (Vec::new(), Vec::new());
    if review.can_withdraw {
        let form = Form::new("withdraw");
        let text = html! { <p>{t!("The draft is closed and nothing is published. Its author can take it up again later.")}</p> };
        buttons.push(button(t!("Withdraw")).opening(&form));
        let title = t!("Withdraw this draft of {name}?", name = &draft.name);
        forms.push(form.dialog(title, text, button(t!("Withdraw the draft")).primary()));
    }
    if can_edit && draft.state.is_editable() {
        buttons.push(link_button(t!("Edit"), here().subject(draft.subject)));
    }
    let mut step = |action, label| {
        let form = Form::new(action);
        buttons.push(button(label).submitting(&form));
        forms.push(form.wrap_as("bare-form", form.hidden("revision", review.revision)));
    };
    if is_own && draft.state.is_editable() {
        step("submit", t!("Submit for review"));
    } else if can_edit && matches!(draft.state, DraftState::Rejected | DraftState::Withdrawn) {
        step("reopen", t!("Take it up again"));
    }
    (each(buttons), each(forms))
}

pub async fn submit(cx: OpContext, visit: Visit) -> Result<Done> {
    drafts::submit(&cx, visit.param("draft")?, visit.form().required("revision")?).await?;
    Ok(Done::here(&visit, msg!("Submitted for review.")))
}

pub async fn withdraw(cx: OpContext, visit: Visit) -> Result<Done> {
    drafts::withdraw(&cx, visit.param("draft")?).await?;
    Ok(Done::here(&visit, msg!("Draft withdrawn.")))
}

pub async fn reopen(cx: OpContext, visit: Visit) -> Result<Done> {
    let saved = drafts::start(&cx, Start::Reopen(visit.param("draft")?)).await?;
    Ok(Done::to(visit.paths().subject(saved.subject), msg!("Here is a new draft with the same content.")))
}
