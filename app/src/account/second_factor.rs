//! Setting up, renewing and removing one's own second factor.

use plure_service::{
    Account,
    second_factor::{self, Offer},
};
use qrcode::{QrCode, render::svg};

use crate::prelude::*;

/// Pixels.
const QR_SIZE: u32 = 180;

fn state(account: &Account) -> Html {
    if account.has_second_factor() { badge(Tone::Success, t!("On")) } else { badge(Tone::Neutral, t!("Off")) }
}

/// For the account's page.
pub fn summary(account: &Account) -> Html {
    let label = if account.has_second_factor() { t!("Manage the second factor") } else { t!("Set up a second factor") };
    let body = html! {
        <div class="stack">
            <p class="text-muted">
                {state(account)}" "{t!("With it, signing in also takes a code from an authenticator app.")}
            </p>
            <div class="actions">{link_button(label, paths::SECOND_FACTOR)}</div>
        </div>
    };
    card(t!("Second factor"), body)
}

fn page(title: String, body: Html) -> Page {
    Page::new(title, body).under(t!("Your account"), paths::ACCOUNT.to_owned()).narrow()
}

pub async fn show(account: Account, visit: Visit) -> Result<Reply> {
    if account.has_second_factor() {
        let left = second_factor::recovery_codes_left(&account).await?;
        return visit.page(|| page(t!("Second factor"), manage(left)).status(state(&account)));
    }
    let offer = second_factor::offer(&account, visit.form().get("secret"))?;
    let code = QrCode::new(&offer.url).map_err(|error| Error::Internal(error.to_string()))?;
    let picture = code.render::<svg::Color>().min_dimensions(QR_SIZE, QR_SIZE).build();
    visit.page(|| page(t!("Set up a second factor"), html! { {why(&account)}{set_up(&offer, &picture)} }))
}

fn why(account: &Account) -> Option<Html> {
    let of_staff = account.staff_gate().map(|_| msg!("Plur-e staff must have a second factor."));
    let mut of_tenants = account.gated_tenants().filter(|(_, gate)| *gate == plure_domain::sign_on::Gate::SecondFactor);
    let reason = of_staff.or_else(|| of_tenants.next().map(|(tenant, gate)| gate.reason(&tenant.name)))?;
    Some(banner(Tone::Info, say(&reason)))
}

fn current_password(form: &Form) -> Html {
    form.password("current_password", t!("Current password"), "current-password").html()
}

fn set_up(offer: &Offer, picture: &str) -> Html {
    let form = Form::new("turn_on");
    let picture = picture[picture.find("<svg").unwrap_or_default()..].to_owned();
    let scan = html! {
        <div class="flex flex-wrap gap-4 items-center">
            <div role="img" aria-label=t!("QR code") inner_html=picture></div>
            <div class="stack flex-1 basis-64">
                <p>{t!("Scan this with an app such as Microsoft Authenticator, or type the key into it.")}</p>
                {copyable("key", t!("Key"), &offer.secret)}
            </div>
        </div>
    };
    let confirm = form.wrap(html! {
        {form.hidden("secret", &offer.secret)}
        <div class="field-row">
            {form.text("code", t!("Code from the app"), "").autocomplete("one-time-code").monospace()}
            {current_password(&form)}
        </div>
        <div class="actions">
            {button(t!("Turn it on")).primary()}<span class="hint">{t!("This signs out your other browsers.")}</span>
        </div>
    });
    html! { {card(t!("1. Add the account to your app"), scan)}{card(t!("2. Confirm it"), confirm)} }
}

fn manage(left: u64) -> Html {
    let (renew, turn_off) = (Form::new("renew"), Form::new("turn_off"));
    let part =
        |text: String, step: Button| html! { <div class="stack"><p>{text}</p><div class="actions">{step}</div></div> };
    let left = say(&plural!(left, "You have {count} recovery code left.", "You have {count} recovery codes left."));
    let moving = t!("To move to another phone, turn it off and set it up again.");
    let asking = |form: &Form, text: String| html! { <p>{text}</p>{current_password(form)} };
    let renewing = asking(&renew, t!("The codes that you have now will stop working."));
    let remove = button(t!("Remove the second factor")).primary().danger();
    let removing = asking(&turn_off, t!("Whatever requires a second factor stays shut until you set up another."));
    html! {
        {card(t!("Recovery codes"), part(left, button(t!("Create new codes")).opening(&renew)))}
        {card(t!("Authenticator app"), part(moving, button(t!("Turn it off")).danger().opening(&turn_off)))}
        {renew.dialog(t!("Create new recovery codes?"), renewing, button(t!("Create the codes")).primary())}
        {turn_off.dialog(t!("Turn the second factor off?"), removing, remove)}
    }
}

fn reveal(visit: &Visit, codes: &[String]) -> Result<Done> {
    let next =
        Some(visit.query.get("next")).filter(|next| !next.is_empty()).map_or(paths::START, paths::local_or_start);
    let shown = visit.page(|| {
        let text = t!("Each works once, in place of the app's code. Keep them safe: they are not shown again.");
        let body = html! {
            {banner(Tone::Warning, text)}
            <ul class="quote mono" aria-label=t!("Recovery codes")>
                {each(codes.iter().map(|code| html! { <li>{code.as_str()}</li> }))}
            </ul>
            <div class="actions">
                {link_button(t!("I have saved them"), next).primary()}{copy_button(&codes.join("\n"))}
            </div>
        };
        page(t!("Your recovery codes"), body)
    });
    shown.map(Done::Reply)
}

pub async fn turn_on(account: Account, visit: Visit) -> Result<Done> {
    let (form, password) = (visit.form(), visit.form().secret("current_password"));
    reveal(
        &visit,
        &second_factor::turn_on(&account, &visit.session, &password, form.get("secret"), form.get("code")).await?,
    )
}

pub async fn renew(account: Account, visit: Visit) -> Result<Done> {
    reveal(&visit, &second_factor::renew_recovery_codes(&account, &visit.form().secret("current_password")).await?)
}

pub async fn turn_off(account: Account, visit: Visit) -> Result<Done> {
    second_factor::turn_off(&account, &visit.form().secret("current_password")).await?;
    Ok(Done::to(paths::ACCOUNT, msg!("The second factor is off.")))
}
