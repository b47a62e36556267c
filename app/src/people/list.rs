//! The lists of active and of deactivated people, and what is done to several at once.

use plure_domain::{people::Person, policy::Policy};
use plure_service::{
    Paged,
    people::{self, Bulk, Filter},
};

use super::{
    after_change, filter, overview,
    selection::{self, Question},
    terms,
};
use crate::prelude::*;

pub async fn show_active(cx: OpContext, visit: Visit) -> Result<Reply> {
    let found = people::list(&cx, &filter(&visit), visit.paging()).await?;
    let (counts, policy) = (people::counts(&cx).await?, cx.policy().await?);
    visit.page(|| {
        let bar = Form::new("assign");
        let list = list(&cx, &policy, &found, &bar, controls(&bar, &policy));
        overview::page(counts, html! { {overview::filtered(&policy, list)}{dialogs(&found)} })
    })
}

fn dialogs(found: &Paged<Person>) -> Html {
    fn named(person: &Person) -> (String, &str) {
        (person.id.to_string(), &person.name)
    }
    let appoint = selection::confirmation("appoint", found, named, |form, count| Question {
        title: plural!(count, "Change the standing of {count} person", "Change the standing of {count} people"),
        body: terms::standing_field(form, Standing::Reviewer),
        answer: button(t!("Appoint")),
    });
    let deactivate = selection::confirmation("deactivate", found, named, |_, count| {
        let title = plural!(count, "Deactivate {count} person?", "Deactivate {count} people?");
        Question::destructive(title, deactivation_consequence(), t!("Deactivate"))
    });
    html! { {appoint}{deactivate} }
}

pub fn deactivation_consequence() -> String {
    t!(
        "They lose all access to this tenant at once, and invitations that they sent are revoked. You can reactivate them later."
    )
}

fn of_deactivated(visit: &Visit) -> Filter {
    Filter { deactivated: true, ..filter(visit) }
}

pub async fn show_deactivated(cx: OpContext, visit: Visit) -> Result<Reply> {
    let found = people::list(&cx, &of_deactivated(&visit), visit.paging()).await?;
    let (counts, policy) = (people::counts(&cx).await?, cx.policy().await?);
    visit.page(|| {
        let body = if counts.deactivated == 0 {
            let text = t!("People whom you deactivate are kept here, so that you can bring them back.");
            empty_state(lu::LuUserX, t!("Nobody is deactivated"), text, nothing())
        } else {
            let bar = Form::new("reactivate");
            overview::filtered(&policy, list(&cx, &policy, &found, &bar, button(t!("Reactivate")).html()))
        };
        overview::page(counts, body)
    })
}

fn list(cx: &OpContext, policy: &Policy, found: &Paged<Person>, bar: &Form, controls: Html) -> Html {
    if found.total == 0 {
        return no_matches();
    }
    let at = here();
    let row = |person: &Person| {
        let name = html! {
            <a class="name" href=at.person(person.id)>{person.name.as_str()}</a>
            {(person.id == cx.user()).then(|| html! { " "{badge(Tone::Neutral, t!("You"))} })}
            <small class="address">{person.email.as_str()}</small>
        };
        let tick = selection::tick(bar, person.id, &person.name);
        [tick, name, terms::standing_badge(person.standing), terms::roles_cell(policy, &person.roles)]
    };
    let columns =
        [selection::column(), Column::new(t!("Name")), Column::new(t!("Standing")), Column::optional(t!("Roles"))];
    selection::list(table(t!("People"), columns, found.items.iter().map(row)), found, bar, controls)
}

fn controls(bar: &Form, policy: &Policy) -> Html {
    let roles = any_or(t!("Choose a role"), terms::role_options(policy));
    html! {
        <div class="selection-group">
            {bar.select("role", t!("Role to add or remove"), "", roles).hidden_label()}
            {button(t!("Add role")).intent("add_role")}
            {button(t!("Remove role")).intent("remove_role")}
        </div>
        <div class="selection-group">
            {button(t!("Change standing")).sending("do", "appoint")}
            {button(t!("Deactivate")).danger().sending("do", "deactivate")}
        </div>
    }
}

async fn apply(cx: &OpContext, visit: &Visit, filter: Filter, bulk: Bulk) -> Result<usize> {
    people::change_all(cx, selection::chosen(visit, people::matching(cx, &filter)).await?, bulk).await
}

pub async fn assign(cx: OpContext, visit: Visit) -> Result<Done> {
    let (role, adds) = (visit.form().required("role")?, visit.form().intent() == "add_role");
    let bulk = if adds { Bulk::AddRole(role) } else { Bulk::RemoveRole(role) };
    let toast = match apply(&cx, &visit, filter(&visit), bulk).await? {
        0 => msg!("Nobody needed changing."),
        count if adds => plural!(count, "Role added to {count} person.", "Role added to {count} people."),
        count => plural!(count, "Role removed from {count} person.", "Role removed from {count} people."),
    };
    Ok(Done::here(&visit, toast))
}

pub async fn appoint(cx: OpContext, visit: Visit) -> Result<Done> {
    if selection::awaits_confirmation(&visit) {
        return Ok(Done::Again);
    }
    let toast = match apply(&cx, &visit, filter(&visit), Bulk::Appoint(visit.form().choice("standing")?)).await? {
        0 => msg!("Nobody needed changing."),
        count => plural!(count, "Standing changed for {count} person.", "Standing changed for {count} people."),
    };
    Ok(after_change(&cx, &visit, toast).await)
}

pub async fn deactivate(cx: OpContext, visit: Visit) -> Result<Done> {
    if selection::awaits_confirmation(&visit) {
        return Ok(Done::Again);
    }
    let count = apply(&cx, &visit, filter(&visit), Bulk::Deactivate).await?;
    Ok(after_change(&cx, &visit, plural!(count, "{count} person deactivated.", "{count} people deactivated.")).await)
}

pub async fn reactivate(cx: OpContext, visit: Visit) -> Result<Done> {
    let count = apply(&cx, &visit, of_deactivated(&visit), Bulk::Reactivate).await?;
    Ok(Done::here(&visit, plural!(count, "{count} person reactivated.", "{count} people reactivated.")))
}
