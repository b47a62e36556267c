//! What an import's files name and the tenant lacks: asking its author, and showing reviewers the answers.

use std::collections::BTreeSet;

use plure_domain::{
    area::{Area, AreaKind},
    import::{Answer, Missing, Reference},
    policy::Policy,
};
use plure_service::{
    drafts::{self, Review},
    transfer::{self, Choice, Choices},
};

use crate::{drafts::revealed, prelude::*};

const ASKED: usize = 200;
const SUGGESTED: usize = 1_000;

pub struct Questions<'a> {
    review: &'a Review,
    missing: &'a [Missing],
    can_answer: bool,
    can_plan: bool,
}

impl<'a> Questions<'a> {
    pub fn of(cx: &OpContext, review: &'a Review) -> Option<Self> {
        let set = review.content.import()?;
        let (state, is_own) =
            (review.summary.state, review.summary.author == cx.user() && cx.is(Standing::Administrator));
        let can_answer = is_own && state.is_editable();
        Some(Self { review, missing: &set.missing, can_answer, can_plan: is_own && state.is_open() })
    }

    pub fn render(&self) -> Html {
        let is_answered = self.missing.iter().all(|missing| missing.answer.is_some());
        let again = (self.can_plan && is_answered && !self.review.obstacles.is_empty()).then(|| {
            let form = Form::new("plan_again");
            form.wrap(html! {
                {form.hidden("revision", self.review.revision)}
                <div class="actions">
                    {button(t!("Plan again")).icon(lu::LuRefreshCw)}
                    <span class="hint">{t!("Compares the same files with the tenant as it is now.")}</span>
                </div>
            })
        });
        html! { {again}{(!self.missing.is_empty()).then(|| self.card(is_answered))} }
    }

    fn card(&self, is_answered: bool) -> Html {
        let form = Form::new("map");
        let row = |(index, missing): (usize, &Missing)| {
            let files = Vec::from_iter(missing.files.iter().cloned()).join(", ");
            let what = html! { <span class="name">{revealed(&missing.name)}</span><small>{say(&missing.kind.label())}</small> };
            [what, html! { <small class="mono">{files}</small> }, self.answer(&form, index, missing)]
        };
        let columns =
            [Column::new(t!("Missing here")), Column::optional(t!("Named in")), Column::new(t!("Stands in for it"))];
        let more = self.missing.len().saturating_sub(ASKED);
        let kinds: BTreeSet<_> = self.missing.iter().map(|missing| missing.kind).filter(|_| self.can_answer).collect();
        let save = button(t!("Use these answers"));
        let body = html! {
            <p class="text-muted">{t!("The files name these, and this tenant does not have them. What is left out allows nothing: a list never turns into Inherit.")}</p>
            {form.hidden("revision", self.review.revision)}
            {table(t!("What is missing"), columns, self.missing.iter().enumerate().take(ASKED).map(row))}
            {(more > 0).then(|| html! { <p class="hint">{t!("{count} more are left out.", count = more)}</p> })}
            {each(kinds.into_iter().map(|kind| self.suggestions(kind)))}
            {self.can_answer.then(|| html! { <div class="actions">{if is_answered { save } else { save.primary() }}</div> })}
        };
        card(t!("What is missing"), form.wrap(body))
    }

    fn answer(&self, form: &Form, index: usize, missing: &Missing) -> Html {
        let counterpart = missing.answer.as_ref().and_then(Answer::counterpart);
        if !self.can_answer {
            let otherwise = if missing.answer.is_some() { t!("Left out") } else { t!("Not answered yet") };
            return counterpart.map_or_else(|| badge(Tone::Neutral, otherwise), revealed);
        }
        let when_empty = if missing.kind.can_be_left_out() {
            t!("Leave it out")
        } else {
            t!("Choose an agent, or import its parent first")
        };
        let label = t!("What stands in for {name}", name = &missing.name);
        let field = form.text(&format!("map_{index}"), label, counterpart.unwrap_or_default());
        field.hidden_label().placeholder(when_empty).suggestions(missing.kind.key()).html()
    }

    fn suggestions(&self, kind: Reference) -> Html {
        let policy: &Policy = &self.review.named;
        let names: Vec<String> = match kind {
            Reference::Parent | Reference::Agent => {
                policy.agents().filter(|agent| agent.is_published()).map(|agent| agent.name().to_owned()).collect()
            }
            Reference::Role => policy.roles().iter().map(|role| role.name().to_owned()).collect(),
            Reference::Skill => {
                let sections = Area::of_kind(AreaKind::Section).map(transfer::area_name);
                policy.skills().iter().map(|skill| skill.name.clone()).chain(sections).collect()
            }
            Reference::Person => policy.people.all().iter().map(|person| person.email.clone()).collect(),
            Reference::Tool => policy.catalog.tools().map(|tool| tool.name.clone()).collect(),
            Reference::Area => policy.catalog.areas().map(transfer::area_name).collect(),
            Reference::Model => policy.runner.for_agents().map(|model| model.definition.label.clone()).collect(),
        };
        let options = names.into_iter().take(SUGGESTED).map(|name| html! { <option value=name></option> });
        html! { <datalist id=kind.key()>{each(options)}</datalist> }
    }
}

pub async fn answer(cx: OpContext, visit: Visit) -> Result<Done> {
    let (id, form) = (visit.param("draft")?, visit.form());
    let review = drafts::review(&cx, id).await?;
    let choice = |(index, missing): (usize, &Missing)| {
        let other = Some(form.get(&format!("map_{index}")).trim()).filter(|other| !other.is_empty());
        let answer = other.map_or(Answer::LeaveOut, |other| Answer::Use(other.to_owned()));
        Choice { kind: missing.kind, name: missing.name.clone(), answer }
    };
    let each = review.content.import().ok_or(Error::NotFound)?.missing.iter().enumerate().map(choice).collect();
    transfer::plan_again(&cx, id, form.required("revision")?, Some(Choices { each, leave_out_the_rest: false }))
        .await?;
    Ok(Done::here(&visit, msg!("The plan is up to date.")))
}

pub async fn plan_again(cx: OpContext, visit: Visit) -> Result<Done> {
    transfer::plan_again(&cx, visit.param("draft")?, visit.form().required("revision")?, None).await?;
    Ok(Done::here(&visit, msg!("The plan is up to date.")))
}
