//! A draft's comments and changes of state, oldest first.

use plure_domain::draft::{COMMENT_LIMIT, DraftState};
use plure_service::drafts::{self, Note, Review};

use crate::prelude::*;

pub fn what_happened(note: &Note) -> String {
    let sentence = match note.state {
        None => msg!("{name} commented"),
        Some(DraftState::Draft) => msg!("{name} saved it"),
        Some(DraftState::InReview) => msg!("{name} submitted it"),
        Some(DraftState::ChangesRequested) => msg!("{name} sent it back"),
        Some(DraftState::Rejected) => msg!("{name} rejected it"),
        Some(DraftState::Withdrawn) => msg!("{name} withdrew it"),
        Some(DraftState::Published) => msg!("{name} published it"),
    };
    say(&sentence.with("name", &note.author))
}

/// It stands before the decision, since it holds the author's reasons.
pub fn card(review: &Review) -> Option<Html> {
    let entry = |note: &Note| {
        let text = (!note.text.is_empty()).then(|| html! { <p class="quote">{note.text.as_str()}</p> });
        html! { <li>{what_happened(note)}" "<small>{when(note.at)}</small>{text}</li> }
    };
    (!review.notes.is_empty()).then(|| {
        html! {
            <section class="card" id="conversation">
                <h2>{t!("Conversation")}</h2><ol class="timeline">{each(review.notes.iter().map(entry))}</ol>
            </section>
        }
    })
}

pub fn comment_form() -> Html {
    let form = Form::new("comment").guarded();
    let fields = html! {
        {form.area("comment", t!("Comment"), "", 2).limit(COMMENT_LIMIT)}
        <div class="actions">{button(t!("Add the comment"))}</div>
    };
    form.wrap_as("card", fields)
}

pub async fn comment(cx: OpContext, visit: Visit) -> Result<Done> {
    drafts::comment(&cx, visit.param("draft")?, visit.form().get("comment")).await?;
    Ok(Done::to(format!("{}#conversation", visit.url()), msg!("Comment added.")))
}
