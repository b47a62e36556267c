//! `Switches`: what staff can turn off for the whole server.

use plure_domain::platform::Switch;
use plure_service::{StaffContext, platform::switches};

use crate::prelude::*;

pub async fn show(cx: StaffContext, visit: Visit) -> Result<Reply> {
    let all = switches::list(&cx).await?;
    visit.page(|| {
        Page::new(t!("Switches"), each(all.into_iter().map(|(switch, is_on)| switch_card(switch, is_on))))
            .lead(t!("Each applies to every tenant at once, and outranks its settings."))
            .narrow()
    })
}

fn switch_card(switch: Switch, is_on: bool) -> Html {
    let (form, name) = (Form::new("switch").about(switch.key()), say(&switch.label()));
    let when_off = match switch {
        Switch::Email => t!("While this is off, no agent can send email. Invitations and notices are still sent."),
        Switch::Runner => t!("While this is off, no agent can be run on the server. Background jobs go on."),
    };
    let (state, control) = if is_on {
        let title = t!("Turn off “{name}” for every tenant?", name = &name);
        let confirm = button(t!("Turn off for everyone")).primary().danger().intent("off");
        let dialog = form.dialog(title, html! { <p>{when_off.as_str()}</p> }, confirm);
        (badge(Tone::Success, t!("On")), html! { {button(t!("Turn off")).opening(&form)}{dialog} })
    } else {
        (badge(Tone::Danger, t!("Off")), form.wrap(button(t!("Turn on")).intent("on")))
    };
    html! {
        <section class="card flex-row items-center justify-between" aria-label=name.clone()>
            <div><h2>{name.clone()}" "{state}</h2><p class="text-muted mt-1">{when_off}</p></div>
            {control}
        </section>
    }
}

pub async fn switch(cx: StaffContext, visit: Visit) -> Result<Done> {
    let switch: Switch = visit.form().keyed("about").ok_or(Error::NotFound)?;
    let is_on = visit.form().intent() == "on";
    switches::set(&cx, switch, is_on).await?;
    let name = switch.label();
    Ok(Done::here(
        &visit,
        if is_on { msg!("“{name}” is on.", name = name) } else { msg!("“{name}” is off.", name = name) },
    ))
}
