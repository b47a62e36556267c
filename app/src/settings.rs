//! `Settings`: where agents may send email, and the review policy.

use plure_domain::email::DOMAINS_LIMIT;
use plure_service::settings::{self, Settings, TwoPerson};

use crate::{audit, prelude::*};

pub fn screens() -> Vec<Screen> {
    let settings = Screen::new("/t/{tenant}/settings", show)
        .action("domains", save_domains)
        .action("two_person", change_two_person_rule)
        .action("retention", audit::save_retention);
    vec![settings]
}

async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let (settings, retention) = (settings::get(&cx).await?, audit::Retention::load(&cx).await?);
    visit.page(|| {
        let body = html! { {email_domains(&cx, &settings)}{review_policy(&cx, &settings)}{crate::api::settings_card()}{retention.card()} };
        Page::new(t!("Settings"), body).lead(t!("They apply to everyone in this tenant.")).narrow()
    })
}

fn email_domains(cx: &OpContext, settings: &Settings) -> Html {
    let form = Form::new("domains").guarded().read_only(!cx.is(Standing::Administrator));
    let hint = t!(
        "Up to {limit}, separated by commas. A domain matches exactly, without its subdomains. Empty means no email.",
        limit = DOMAINS_LIMIT
    );
    let switched_off = t!("This server has email disabled, so no agent can send any for now.");
    let fields = html! {
        <p class="text-muted">{t!("An agent can send email only to these domains, and only if email is ticked in its Tools tab.")}</p>
        {(!settings.email_enabled).then(|| banner(Tone::Warning, switched_off))}
        {form.seen(&settings.email_domains.join(","))}
        {form.area("domains", t!("Allowed recipient domains (AI agents)"), &settings.email_domains.join(", "), 2).hint(hint)}
        {(!form.is_read_only()).then(|| html! { <div class="actions">{button(t!("Save the domains"))}</div> })}
    };
    card(t!("Email"), form.wrap(fields))
}

async fn save_domains(cx: OpContext, visit: Visit) -> Result<Done> {
    settings::set_email_domains(&cx, visit.form().get("domains"), visit.form().seen()).await?;
    Ok(Done::here(&visit, msg!("Domains saved.")))
}

fn review_policy(cx: &OpContext, settings: &Settings) -> Html {
    let step = |label, intent| button(label).intent(intent);
    let by_administrator = |label, intent| each(cx.is(Standing::Administrator).then(|| step(label, intent)));
    let (text, steps) = match (&settings.off_asked_by, settings.two_person) {
        (None, false) => (
            t!(
                "Administrators can publish their own work. With the rule on, someone else must approve each new version."
            ),
            by_administrator(t!("Turn on the two-person rule"), "turn_on"),
        ),
        (None, true) => (
            t!("Nobody can publish their own work. Turning the rule off takes two people as well."),
            by_administrator(t!("Ask to turn it off"), "ask"),
        ),
        (Some((asker, _)), _) if *asker == cx.user() => (
            t!("You have asked to turn the rule off. Another administrator or a reviewer must agree, on this page."),
            step(t!("Keep it on"), "keep").html(),
        ),
        (Some((_, name)), _) => (
            t!("{name} has asked to turn the rule off.", name = name),
            each([step(t!("Agree to turn it off"), "agree").danger(), step(t!("Keep it on"), "keep")]),
        ),
    };
    let state = if settings.two_person { badge(Tone::Success, t!("On")) } else { badge(Tone::Neutral, t!("Off")) };
    let body = html! {
        <div><h3>{t!("Two-person rule")}" "{state}</h3><p class="text-muted mt-1">{text}</p></div>
        <div class="actions">{steps}</div>
    };
    card(t!("Review policy"), Form::new("two_person").wrap(body))
}

async fn change_two_person_rule(cx: OpContext, visit: Visit) -> Result<Done> {
    let (step, toast) = match visit.form().intent() {
        "turn_on" => (TwoPerson::TurnOn, msg!("The two-person rule is on.")),
        "ask" => (TwoPerson::AskToTurnOff, msg!("The rule stays on until someone else agrees.")),
        "agree" => (TwoPerson::AgreeToTurnOff, msg!("The two-person rule is off.")),
        _ => (TwoPerson::Keep, msg!("The two-person rule stays on.")),
    };
    settings::change_two_person_rule(&cx, step).await?;
    Ok(Done::here(&visit, toast))
}
