//! Bringing a draft up to date with a version that was published after it was started.

use plure_domain::{
    draft::{Content, Side, merge},
    policy::Policy,
};
use plure_service::drafts::{self, Review};

use super::{changes, facts};
use crate::prelude::*;

pub fn card(cx: &OpContext, review: &Review) -> Option<Html> {
    let (version, theirs) = review.newer.as_ref()?;
    if review.summary.author != cx.user() {
        return Some(banner(Tone::Warning, each(review.obstacles.0.iter().map(|problem| say(&problem.message)))));
    }
    let form = Form::new("update");
    let conflicts = merge(review.base.as_ref(), &review.content, theirs, |_| None).err().unwrap_or_default();
    let text = match conflicts.is_empty() {
        true => t!(
            "Version {version} was published after you started. Its changes and yours do not conflict.",
            version = *version
        ),
        false => {
            t!("Version {version} was published after you started, and you both changed these.", version = *version)
        }
    };
    let body = html! {
        {banner(Tone::Warning, text)}
        {form.hidden("version", version)}
        {each(conflicts.iter().map(|field| conflict(&form, &review.named, review, theirs, field)))}
        <div class="actions">{button(t!("Bring up to date")).primary()}</div>
    };
    Some(crate::ui::card(t!("This draft is out of date"), form.wrap(body)))
}

fn conflict(form: &Form, policy: &Policy, review: &Review, theirs: &Content, field: &str) -> Html {
    let of = |content| facts::of(policy, content).into_iter().filter(|fact| fact.field == field).collect::<Vec<_>>();
    let side = |title: String, content| {
        let (base, own) = (of(review.base.as_ref().unwrap_or(content)), of(content));
        let rows = base.iter().zip(&own).map(|(was, is)| (is, changes::difference(&was.value, &is.value)));
        html! { <div><h3>{title}</h3>{changes::list(rows)}</div> }
    };
    let names: Vec<_> = of(theirs).into_iter().map(|fact| fact.label).collect();
    html! {
        <div class="conflict">
            {side(t!("In your draft"), &review.content)}
            {side(t!("In the published version"), theirs)}
            {form.radios(field, names.join(", "), "", options_of::<Side>()).hidden_label()}
        </div>
    }
}

pub async fn bring_up_to_date(cx: OpContext, visit: Visit) -> Result<Done> {
    let form = visit.form();
    drafts::bring_up_to_date(&cx, visit.param("draft")?, form.required("version")?, |field| form.keyed(field)).await?;
    Ok(Done::here(&visit, msg!("The draft is up to date.")))
}
