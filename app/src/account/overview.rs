//! `Your account`. It is also where someone lands who has no tenant to enter.

use plure_domain::people::{Language, NAME_LIMIT};
use plure_service::{Account, Membership, profile};

use super::{browsers, new_password, second_factor};
use crate::{paths::Paths, prelude::*};

pub async fn show(account: Account, visit: Visit) -> Result<Reply> {
    if !account.is_in_owners_hands() {
        return visit.page(|| through_sign_on(&account));
    }
    let signed_in = profile::browsers(&account, &visit.session).await?;
    visit.page(|| {
        let body = html! {
            {tenants(&account)}{details(&account)}{password(&account)}{second_factor::summary(&account)}
            {browsers::list(&signed_in)}
        };
        Page::new(t!("Your account"), body).lead(account.email.as_str()).narrow()
    })
}

fn through_sign_on(account: &Account) -> Page {
    let body = if account.is_managed() {
        let text = t!("Your company's identity provider manages this account, and how you sign in to it.");
        html! { {banner(Tone::Info, text)}{tenants(account)}{details(account)} }
    } else {
        let text = t!("Single sign-on opens only this tenant. Your password opens the whole account.");
        let way = link(t!("Sign in with your password"), paths::login(paths::ACCOUNT));
        html! { {banner(Tone::Info, html! { {text}" "{way} })}{tenants(account)} }
    };
    Page::new(t!("Your account"), body).lead(account.email.as_str()).narrow()
}

fn tenants(account: &Account) -> Html {
    let line = |Membership { tenant, standing, .. }: &Membership| match &tenant.suspension {
        None => html! {
            <li>
                <a class="name" href=Paths::of(&tenant.slug).home()>{tenant.name.as_str()}</a>
                <span class="text-muted">{say(&standing.label())}</span>
            </li>
        },
        Some(reason) => html! {
            <li>
                <div>
                    <span class="name">{tenant.name.as_str()}</span>
                    <p>{t!("The reason: {reason}", reason = reason)}</p>
                    <p class="hint">{t!("Its data is kept. Only Plur-e can lift the suspension.")}</p>
                </div>
                {badge(Tone::Danger, t!("Suspended"))}
            </li>
        },
    };
    let body = match account.memberships() {
        [] => {
            let advice = t!(
                "You belong to no tenant now. Ask your company's administrator to invite {email}, or to reactivate you.",
                email = &account.email
            );
            banner(Tone::Info, advice)
        }
        all => html! { <ul class="account-list">{each(all.iter().map(line))}</ul> },
    };
    card(t!("Your tenants"), body)
}

fn details(account: &Account) -> Html {
    let form = Form::new("profile").guarded();
    let languages = any_or(t!("Same as the browser"), options_of::<Language>());
    let fields = html! {
        <div class="field-row">
            {form.text("name", t!("Your name"), &account.name).limit(NAME_LIMIT).autocomplete("name")}
            {form.select("language", t!("Language"), account.language.map_or("", Keyed::key), languages)}
        </div>
        <div class="actions">{button(t!("Save"))}</div>
    };
    card(t!("Name and language"), form.wrap(fields))
}

pub async fn save_profile(account: Account, visit: Visit) -> Result<Done> {
    let form = visit.form();
    let language = (!form.get("language").is_empty()).then(|| form.choice("language")).transpose()?;
    profile::update(&account, form.get("name"), language).await?;
    // The toast shows on the next page, which is already in the new language.
    let toast = crate::translate(language.unwrap_or(visit.language), &msg!("Name and language saved."));
    Ok(Done::here(&visit, Message::verbatim(toast)))
}

fn password(account: &Account) -> Html {
    let form = Form::new("change_password");
    let fields = html! {
        // Tells a password manager which entry to update.
        <input type="email" autocomplete="username" value=account.email.as_str() hidden=true />
        <div class="field-row">
            {form.password("current_password", t!("Current password"), "current-password")}
            {new_password(&form, t!("New password"))}
        </div>
        <div class="actions">
            {button(t!("Change the password"))}<span class="hint">{t!("This signs out your other browsers.")}</span>
        </div>
    };
    card(t!("Password"), form.wrap(fields))
}

pub async fn change_password(account: Account, visit: Visit) -> Result<Done> {
    let (current, new) = (visit.form().secret("current_password"), visit.form().secret("password"));
    profile::change_password(&account, &visit.session, &current, &new).await?;
    Ok(Done::here(&visit, msg!("Password changed.")))
}
