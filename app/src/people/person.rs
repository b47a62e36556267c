//! One person: their standing and roles, and what those give them.

use plure_domain::{
    UserId,
    access::Access,
    area::{Area, Level},
    people::Person,
    policy::Policy,
    role::Role,
};
use plure_service::{
    Millis,
    people::{self, Bulk, Member},
};

use super::{after_change, list::deactivation_consequence, terms};
use crate::{access, prelude::*};

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    cx.require(Standing::Administrator)?;
    let (member, policy) = (people::get(&cx, visit.param("person")?).await?, cx.policy().await?);
    visit.page(|| {
        let Member { person, active, joined_at } = &member;
        let form = Form::new("save").guarded().live();
        let fields = form.wrap(html! {
            {form.seen(&member.seen())}
            {terms::standing_field(&form, person.standing)}
            {terms::roles_field(&form, &policy, &person.roles)}
            <div class="actions">
                {button(t!("Save")).primary()}
                {button(t!("Show what these roles allow")).refreshing("allowed").without_scripts()}
            </div>
        });
        let as_ticked = Person { roles: terms::ticked_roles(&form, &person.roles), ..person.clone() };
        let notice = t!("This person has no access here. Reactivating gives back the standing and roles below.");
        let (actions, dialog) = if *active { while_active(person) } else { while_deactivated(person) };
        let body = html! {
            {(!active).then(|| banner(Tone::Warning, notice))}
            {facts(person, *joined_at)}
            <div class="person">
                {card(t!("Standing and roles"), fields)}
                {card(t!("What these roles allow"), allowed(&policy, &as_ticked))}
            </div>
            {dialog}
        };
        let status =
            if *active { terms::standing_badge(person.standing) } else { badge(Tone::Warning, t!("Deactivated")) };
        Page::new(&person.name, body).under(t!("People"), here().people()).status(status).actions(actions)
    })
}

fn facts(person: &Person, joined_at: Millis) -> Html {
    let activity = paths::with_query(&here().audit(), [("person", person.id.to_string())]);
    properties([
        (t!("Email"), person.email.as_str().html()),
        (t!("Joined"), date(joined_at).html()),
        (t!("Audit log"), link(t!("What they have done"), activity)),
    ])
}

fn while_active(person: &Person) -> (Html, Html) {
    let form = Form::new("deactivate");
    let explain = link_button(t!("Explain their access"), here().explain(Some(person.id), None, None));
    let dialog = form.dialog(
        t!("Deactivate {name}?", name = &person.name),
        html! { <p>{deactivation_consequence()}</p> },
        button(t!("Deactivate")).primary().danger(),
    );
    (each([explain.icon(lu::LuScanSearch), button(t!("Deactivate")).danger().opening(&form)]), dialog)
}

fn while_deactivated(person: &Person) -> (Html, Html) {
    let form = Form::new("reactivate");
    let dialog = form.dialog(
        t!("Reactivate {name}?", name = &person.name),
        html! { <p>{t!("They can enter this tenant again, with their saved standing and roles.")}</p> },
        button(t!("Reactivate")).primary(),
    );
    (button(t!("Reactivate")).opening(&form).html(), dialog)
}

fn allowed(policy: &Policy, person: &Person) -> Html {
    let areas = access::areas_in(&policy.catalog, Access::effective(policy, person, None, None).allowed());
    let line = |(area, level): &(&Area, Level)| html! { <li>{say(&area.label())}{access::level_badge(*level)}</li> };
    let roles = person.roles.iter().filter_map(|id| policy.role(*id));
    let tied = roles.filter(|role| role.definition.requires.items().next().is_some()).map(|role: &Role| {
        let text = t!("is left out here, since it counts only through the agents that it requires.");
        html! { <p class="hint">{link(role.name(), here().role(role.id))}" "{text}</p> }
    });
    let list = match areas.is_empty() {
        true => html! { <p>{t!("Nothing.")}</p> },
        false => html! { <ul class="person-areas">{each(areas.iter().map(line))}</ul> },
    };
    html! {
        <div id="allowed" class="stack" data-live=true>
            {list}{each(tied)}<p class="hint">{t!("An agent can narrow this, and never widen it.")}</p>
        </div>
    }
}

pub async fn save(cx: OpContext, visit: Visit) -> Result<Done> {
    let form = visit.form();
    people::edit(&cx, visit.param("person")?, form.choice("standing")?, form.ticked("roles")?, form.seen()).await?;
    Ok(after_change(&cx, &visit, msg!("Standing and roles saved.")).await)
}

pub async fn deactivate(cx: OpContext, visit: Visit) -> Result<Done> {
    change(&cx, &visit, Bulk::Deactivate, msg!("{name} is deactivated.")).await
}

pub async fn reactivate(cx: OpContext, visit: Visit) -> Result<Done> {
    change(&cx, &visit, Bulk::Reactivate, msg!("{name} is active again.")).await
}

async fn change(cx: &OpContext, visit: &Visit, bulk: Bulk, toast: Message) -> Result<Done> {
    let id: UserId = visit.param("person")?;
    let name = people::get(cx, id).await?.person.name;
    people::change_all(cx, [id].into(), bulk).await?;
    Ok(after_change(cx, visit, toast.with("name", name)).await)
}
