//! The history of an agent or a skill, the difference between any two of its versions, and rollback.

use plure_domain::{draft::Subject, policy::Policy};
use plure_service::{
    drafts::{self, Start},
    versions::{self, Version},
};

use super::changes;
use crate::prelude::*;

fn subject(visit: &Visit) -> Result<Subject> {
    visit.param("agent").map(Subject::Agent).or_else(|_| visit.param("skill").map(Subject::Skill))
}

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let (subject, policy) = (subject(&visit)?, cx.policy().await?);
    let history = versions::list(&cx, subject, visit.paging()).await?;
    let current = history.total as i32;
    let to = visit.query.parsed("to").unwrap_or(current);
    let from = visit.query.parsed("from").unwrap_or(to.max(1) - 1);
    let (before, after) = (versions::content(&cx, subject, from).await?, versions::content(&cx, subject, to).await?);
    visit.page(|| {
        let body = if current == 0 {
            empty_state(
                lu::LuHistory,
                t!("No versions yet"),
                t!("Each publication adds a numbered version here."),
                nothing(),
            )
        } else {
            let form = Form::new("roll_back");
            let rollback = cx.is(Standing::Administrator).then_some(&form);
            let rows = history.items.iter().map(|version| row(subject, version, current, rollback));
            let columns = [
                Column::new(t!("Version")),
                Column::optional(t!("Author")),
                Column::new(t!("Approved by")),
                Column::optional(t!("Published on")),
                Column::actions(),
            ];
            let difference = each(after.map(|after| changes::between(&policy, before.as_ref(), &after)));
            html! {
                {form.wrap(table(t!("Versions"), columns, rows))}
                {pager(&history)}
                {card(t!("Compare"), html! { {choice(from, to, current)}{results(difference)} })}
            }
        };
        frame(&cx, &policy, subject, body)
    })
}

fn frame(cx: &OpContext, policy: &Policy, subject: Subject, body: Html) -> Page {
    let (agent, skill) = match subject {
        Subject::Agent(id) => (policy.agent(id), None),
        Subject::Skill(id) => (None, policy.skill(id)),
        Subject::Import(_) => (None, None),
    };
    match agent {
        Some(agent) => crate::agents::tab_page(cx, policy, agent, body),
        None => (Page::new(t!("Versions"), body).under(t!("Skills"), here().skills()))
            .under(skill.map(|skill| skill.name.as_str()), here().subject(subject)),
    }
}

fn row(subject: Subject, version: &Version, current: i32, rollback: Option<&Form>) -> [Html; 5] {
    let number = version.number;
    let changes = format!("{}#results", here().compare(subject, number - 1, number));
    let review = version.draft.map(|id| link_button(t!("Open the review"), here().draft(id)).small().quiet());
    let rollback = rollback.filter(|_| number != current);
    let rollback =
        rollback.map(|form| button(t!("Roll back to this")).small().submitting(form).sending("version", number));
    [
        html! {
            <a class="name" href=changes>{t!("Version {version}", version = number)}</a>" "
            {(number == current).then(|| badge(Tone::Success, t!("In force")))}
        },
        version.author.as_str().html(),
        version.approver.as_str().html(),
        when(version.published_at),
        html! { <div class="flex justify-end gap-2">{each(rollback)}{each(review)}</div> },
    ]
}

fn choice(from: i32, to: i32, current: i32) -> Html {
    let form = Form::filters();
    let numbers = || (1..=current).rev().map(|number| (number.to_string(), t!("Version {version}", version = number)));
    let start = [("0".to_owned(), t!("The beginning"))];
    form.bar(html! {
        {form.select("from", t!("Earlier version"), &from.to_string(), numbers().chain(start).collect())}
        {form.select("to", t!("Later version"), &to.to_string(), numbers().collect())}
    })
}

pub async fn roll_back(cx: OpContext, visit: Visit) -> Result<Done> {
    let version = visit.form().required("version")?;
    let saved = drafts::start(&cx, Start::Rollback(subject(&visit)?, version)).await?;
    let toast =
        msg!("Here is a draft made from version {version}. Nothing changes until it is published.", version = version);
    Ok(Done::to(visit.paths().draft(saved.draft), toast))
}
