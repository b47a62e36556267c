//! The step between editing roles and saving them: who gains and loses what.
//!
//! The editor stays in the form, hidden, so that what is confirmed is what was reviewed and going back loses nothing.

use plure_domain::{access::AccessDiff, area::Area, policy::Policy, role::Role};
use plure_service::roles::{self, Updated};

use crate::{access, prelude::*};

pub const SAVE: &str = "save";
const BACK: &str = "back";

pub struct Review {
    edited: Vec<Role>,
    diff: AccessDiff,
}

/// Saves `edited` if that changes nobody's access, or once its diff has been agreed to.
pub async fn save(cx: &OpContext, visit: &Visit, edited: Vec<Role>, toast: Message) -> Result<Done> {
    if visit.form().intent() == BACK {
        return Ok(Done::Again);
    }
    Ok(match roles::update(cx, edited, visit.form().approval()).await? {
        Updated::Saved => Done::here(visit, toast),
        Updated::NeedsApproval => Done::Again,
    })
}

impl Review {
    /// `None` while the roles are still being edited, which includes when they were refused.
    pub async fn of(cx: &OpContext, visit: &Visit, edited: Option<Vec<Role>>) -> Result<Option<Self>> {
        let is_due = |typed: &Fields| match typed.intent() {
            BACK => false,
            plure_islands::REFRESH => typed.approval().is_some(),
            _ => true,
        };
        let Some(edited) = edited.filter(|_| visit.typed(SAVE).is_some_and(is_due)) else { return Ok(None) };
        match roles::preview(cx, edited.clone()).await {
            Ok(diff) => Ok((!diff.is_empty()).then_some(Self { edited, diff })),
            Err(Error::Invalid(_)) => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn render(&self, form: &Form, policy: &Policy) -> Html {
        let changes = self.edited.iter().filter_map(|role| Some(changes(policy, policy.role(role.id)?, role)));
        html! {
            <div>
                <h2>{t!("Review the change")}</h2>
                <p class="text-muted">{t!("Nothing is saved yet. Once it is, it applies to the very next call.")}</p>
            </div>
            <dl class="role-changes">{each(changes)}</dl>
            {access::diff(form, policy, &self.diff)}
            {access::acknowledgement(form, &self.diff)}
            <div class="actions">
                {button(t!("Confirm and save")).primary()}{button(t!("Back to editing")).intent(BACK)}
            </div>
        }
    }
}

/// `editor` with its button, or the review in its place.
pub fn or_editor(review: Option<&Review>, form: &Form, policy: &Policy, editor: Html) -> Html {
    let save = (!form.is_read_only()).then(|| {
        html! {
            <div class="actions save-bar">
                {button(t!("Save")).primary()}
                <span class="hint optional">{t!("If access changes, you first see who gains and loses what.")}</span>
            </div>
        }
    });
    // Enter presses a form's first button, which would otherwise be that of a search inside it.
    html! {
        {(!form.is_read_only() && review.is_none()).then(|| html! { <input type="submit" hidden=true /> })}
        {review.map(|review| review.render(form, policy))}
        <div class="stack" hidden=review.is_some()>{editor}{save}</div>
    }
}

fn changes(policy: &Policy, before: &Role, after: &Role) -> Html {
    let (was, is) = (&before.definition, &after.definition);
    let change = |label: String, was: Html, is: Html| {
        html! { <dd>{label}{was}{icon(lu::LuArrowRight)}<span class="sr-only">{t!("becomes")}</span>{is}</dd> }
    };
    let level = |area: &Area| {
        let [from, to] = [was, is].map(|role| access::level_badge(role.level(area)));
        change(say(&area.label()), from, to)
    };
    let requires = (was.requires != is.requires).then(|| {
        let [from, to] = [was, is].map(|role| super::requires::in_words(policy, &role.requires));
        change(t!("Required agents"), html! { <strong>{from}</strong> }, html! { <strong>{to}</strong> })
    });
    let levels = policy.catalog.role_areas(is.endpoint).filter(|area| was.level(area) != is.level(area)).map(level);
    html! { <div><dt class="name">{after.name()}</dt>{each(levels)}{requires}</div> }
}
