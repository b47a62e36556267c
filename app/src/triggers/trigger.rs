//! One trigger: its settings, its latest runs, and what can be done to it.

use plure_domain::TriggerId;
use plure_service::{
    Paging,
    runs::{self, Filter, Run},
    triggers::{self, Trigger},
};

use super::{editor, page, status};
use crate::{
    prelude::*,
    runs::{dollars, readiness, state_badge},
};

const RUNS_SHOWN: usize = 5;

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let (trigger, policy) = (triggers::get(&cx, visit.param("trigger")?).await?, cx.policy().await?);
    let latest =
        runs::list(&cx, Filter { trigger: Some(trigger.id), ..Filter::default() }, Paging::first(RUNS_SHOWN)).await?;
    visit.page(|| {
        let (form, definition) = (Form::new("save").guarded().live().read_only(trigger.has_ended), &trigger.definition);
        let owner = policy
            .people
            .get(trigger.owner)
            .map(|owner| t!("Failures are mailed to whoever saved it last: {name}.", name = &owner.name));
        let owner = if visit.service().sends_mail() {
            owner
        } else {
            Some(t!("This server sends no mail, so failures show only here."))
        };
        let save = (!trigger.has_ended).then(|| {
            html! { <div class="actions">{button(t!("Save")).primary()}<span class="hint">{owner}</span></div> }
        });
        let fields = html! {
            {form.seen(&trigger.revision.to_string())}{editor::fields(&form, &policy, Some(definition))}{save}
        };
        let all = paths::with_query(&here().runs(), [("trigger", trigger.id.to_string())]);
        let runs = (latest.total > 0).then(|| {
            html! {
                <div class="actions justify-between"><h2>{t!("Latest runs")}</h2>{link(t!("See all"), all)}</div>
                {latest_runs(&latest.items)}
            }
        });
        let ended = trigger.has_ended.then(|| {
            banner(
                Tone::Danger,
                t!("This trigger ended for good when its person or its owner was deactivated. Make a new one."),
            )
        });
        let (actions, forms) = actions(&trigger);
        let webhook = (definition.schedule.is_none() && !trigger.has_ended).then(|| webhook(&trigger));
        let body = html! { {ended}{readiness(&policy.runner)}{forms}{webhook}{form.wrap(fields)}{runs} };
        page(definition.name.clone(), body).status(status(&policy, &trigger)).actions(actions).narrow()
    })
}

fn latest_runs(runs: &[Run]) -> Html {
    let row = |run: &Run| {
        let started = html! { <a class="name" href=here().run(run.id)>{exact_time(run.created_at)}</a> };
        [started, state_badge(run.state), say(&run.kind.label()).html(), dollars(run.cost).html()]
    };
    let ([started, state], [kind, cost]) =
        ([t!("Started"), t!("State")].map(Column::new), [t!("Started by"), t!("Cost")].map(Column::optional));
    table(t!("Latest runs"), [started, state, kind, cost], runs.iter().map(row))
}

fn actions(trigger: &Trigger) -> (Html, Html) {
    let (run, switch, delete) = (Form::new("run"), Form::new("switch"), Form::new("delete"));
    let text = html! { <p>{t!("Its runs that are under way are cancelled. Past runs stay.")}</p> };
    let title = t!("Delete {name}?", name = &trigger.definition.name);
    let dialog = delete.dialog(title, text, button(t!("Delete the trigger")).primary().danger());
    let deleting = button(t!("Delete")).icon(lu::LuTrash2).danger().opening(&delete);
    if trigger.has_ended {
        return (deleting.html(), dialog);
    }
    let (label, intent) = if trigger.enabled { (t!("Disable"), "disable") } else { (t!("Enable"), "enable") };
    let switching = button(label).icon(lu::LuPower).intent(intent).submitting(&switch);
    let buttons = html! {
        {button(t!("Test run")).icon(lu::LuFlaskConical).intent("test").submitting(&run)}
        {button(t!("Run now")).icon(lu::LuPlay).intent("now").submitting(&run)}
        {menu("trigger", t!("More actions"), [switching, deleting])}
    };
    (buttons, html! { {run.bare()}{switch.bare()}{dialog} })
}

fn address(id: TriggerId) -> String {
    visit().address(&paths::webhook(id))
}

fn webhook(trigger: &Trigger) -> Html {
    let form = Form::new("secret");
    let secret = if trigger.has_secret {
        let text =
            html! { <p>{t!("The present one stops working at once, so the sender must be given the new one.")}</p> };
        let title = t!("Replace the secret of {name}?", name = &trigger.definition.name);
        let dialog = form.dialog(title, text, button(t!("Create a new secret")).primary().danger());
        html! { <div class="actions">{button(t!("Replace the secret")).opening(&form)}</div>{dialog} }
    } else {
        let text = banner(Tone::Warning, t!("It has no secret yet, so it takes no delivery."));
        form.wrap(html! { {text}<div class="actions">{button(t!("Create a new secret"))}</div> })
    };
    card(t!("Webhook"), html! { {copyable("address", t!("Address"), &address(trigger.id))}{secret} })
}

/// In the answer itself, since the secret is not stored.
pub async fn reveal_new_secret(cx: &OpContext, visit: &Visit, id: TriggerId) -> Result<Done> {
    let secret = triggers::new_secret(cx, id).await?;
    let shown = visit.page(|| {
        let example =
            format!("curl {} -H 'Authorization: Bearer {secret}' -H 'X-Delivery-Id: 1' -d 'Hello'", address(id));
        let body = html! {
            {banner(Tone::Warning, t!("It is shown only now. Whoever has it can start this trigger's runs."))}
            <div class="card">
                {copyable("secret", t!("Secret"), &secret)}
                {copyable("address", t!("Address"), &address(id))}
                {copyable("example", t!("Example"), &example)}
                <p class="hint">
                    {t!("Give each delivery an id of its own. One that is sent again starts no second run.")}
                </p>
            </div>
            <div class="actions">{link_button(t!("Open the trigger"), here().trigger(id)).primary()}</div>
        };
        page(t!("Copy the webhook's secret"), body).narrow()
    });
    shown.map(Done::Reply)
}

pub async fn new_secret(cx: OpContext, visit: Visit) -> Result<Done> {
    reveal_new_secret(&cx, &visit, visit.param("trigger")?).await
}

pub async fn run(cx: OpContext, visit: Visit) -> Result<Done> {
    let run = triggers::run_now(&cx, visit.param("trigger")?, visit.form().intent() != "now").await?;
    Ok(Done::quietly_to(visit.paths().run(run)))
}

pub async fn switch(cx: OpContext, visit: Visit) -> Result<Done> {
    let enabled = visit.form().intent() == "enable";
    triggers::set_enabled(&cx, visit.param("trigger")?, enabled).await?;
    Ok(Done::here(&visit, if enabled { msg!("Trigger enabled.") } else { msg!("Trigger disabled.") }))
}

pub async fn delete(cx: OpContext, visit: Visit) -> Result<Done> {
    triggers::delete(&cx, visit.param("trigger")?).await?;
    Ok(Done::to(visit.paths().triggers(), msg!("Trigger deleted.")))
}
