//! The identity provider, and the rules for signing in.

use plure_domain::sign_on::{DEFAULT_GROUPS_CLAIM, Provider, Rules};
use plure_service::sign_on::{self, Settings};

use crate::prelude::*;

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let (settings, slug) = (sign_on::settings(&cx).await?, &cx.tenant().slug);
    visit.page(|| {
        let in_use = settings.provider.is_some().then(|| in_use(&settings, slug));
        super::page(html! { {in_use}{provider(&settings, slug)}{rules(&settings)} })
    })
}

fn in_use(settings: &Settings, slug: &str) -> Html {
    let (unlink, remove) = (Form::new("unlink"), Form::new("remove"));
    let state = match settings.linked {
        0 => banner(Tone::Info, t!("Nobody has signed in through the provider yet. Try it before you require it.")),
        count => {
            let text = plural!(
                count,
                "{count} person is linked to the provider.",
                "{count} people are linked to the provider."
            );
            html! { <p>{say(&text)}</p> }
        }
    };
    let trial = link_button(t!("Try it"), paths::sign_on(slug, &here().sign_on()));
    let body = html! {
        <div class="stack">
            {state}
            {copyable("start", t!("Link for your people"), &visit().address(&paths::sign_on(slug, "")))}
            <div class="actions">
                {if settings.is_caller_linked { trial } else { trial.primary() }}
                {each((settings.linked > 0).then(|| button(t!("Unlink someone")).opening(&unlink)))}
                {button(t!("Remove the provider")).danger().opening(&remove)}
            </div>
        </div>
    };
    let unlinking = html! {
        <p>{t!("For someone who has a new identity at the provider. Their next sign-in links it.")}</p>
        {unlink.input("email", "email", t!("Email"), "")}
    };
    let stranded = plural!(
        settings.managed,
        "{count} account has no password, and cannot sign in until you set a provider again.",
        "{count} accounts have no password, and cannot sign in until you set a provider again."
    );
    let removing = html! {
        <p>{t!("Everyone is unlinked, and those who came through it are signed out.")}</p>
        {(settings.managed > 0).then(|| banner(Tone::Warning, say(&stranded)))}
    };
    let issuer = settings.provider.as_ref().map_or("", |provider| &provider.issuer);
    html! {
        {card(t!("Single sign-on"), body)}
        {unlink.dialog(t!("Unlink someone"), unlinking, button(t!("Unlink")).primary())}
        {remove.dialog(t!("Remove {name}?", name = issuer), removing, button(t!("Remove it")).primary().danger())}
    }
}

fn provider(settings: &Settings, slug: &str) -> Html {
    let (form, is_set) = (Form::new("provider").guarded(), settings.provider.is_some());
    let blank = Provider { groups_claim: DEFAULT_GROUPS_CLAIM.to_owned(), ..Provider::default() };
    let stored = settings.provider.as_ref().unwrap_or(&blank);
    let issuer_hint = match is_set {
        true => t!("Another issuer or client ID unlinks everyone, and needs its own secret."),
        false => t!("For Microsoft Entra: {example}", example = "https://login.microsoftonline.com/DIRECTORY-ID/v2.0"),
    };
    let save = button(t!("Save the provider"));
    let secret = form.password("client_password", t!("Client secret"), "new-password");
    let admits = form.tick(
        "admits_anyone",
        "yes",
        t!("Let anyone whom the provider signs in join as a member"),
        stored.admits_anyone,
    );
    let fields = html! {
        <p class="text-muted">{t!("Register a web application at your OpenID Connect provider, with this address.")}</p>
        {copyable("redirect", t!("Redirect address"), &visit().address(&paths::sign_on_callback(slug)))}
        {form.text("issuer", t!("Issuer"), &stored.issuer).hint(issuer_hint)}
        <div class="field-row">
            {form.text("client_id", t!("Client ID"), &stored.client_id)}
            {if is_set { secret.hint(t!("Leave it empty to keep the stored one.")) } else { secret }}
        </div>
        {form.text("groups_claim", t!("Groups claim"), &stored.groups_claim)
            .hint(t!("The claim that lists a person's groups."))}
        {admits.hint(t!("Otherwise only those who were invited or provisioned get in."))}
        <div class="actions">{if is_set { save } else { save.primary() }}</div>
    };
    card(t!("Identity provider"), form.wrap(fields))
}

fn rules(settings: &Settings) -> Html {
    let (form, rules) = (Form::new("rules").guarded(), settings.rules);
    let sign_on = form.tick("requires_sign_on", "yes", t!("Require single sign-on"), rules.requires_sign_on);
    let factor =
        form.tick("requires_second_factor", "yes", t!("Require a second factor"), rules.requires_second_factor);
    let fields = html! {
        {sign_on.barred(settings.linked == 0).hint(t!(
            "Passwords stop opening this tenant. An administrator's still does, with a second factor, in case the provider fails."
        ))}
        {factor.hint(t!("For those who sign in with a password. With single sign-on, that is up to the provider."))}
        <div class="actions">{button(t!("Save the rules"))}</div>
    };
    card(t!("Rules"), form.wrap(fields))
}

pub async fn save(cx: OpContext, visit: Visit) -> Result<Done> {
    let form = visit.form();
    let provider = Provider {
        issuer: form.text("issuer"),
        client_id: form.text("client_id"),
        groups_claim: form.text("groups_claim"),
        admits_anyone: form.has("admits_anyone"),
    };
    sign_on::save_provider(&cx, provider, &form.secret("client_password")).await?;
    Ok(Done::here(&visit, msg!("Provider saved.")))
}

pub async fn save_rules(cx: OpContext, visit: Visit) -> Result<Done> {
    let [requires_sign_on, requires_second_factor] =
        ["requires_sign_on", "requires_second_factor"].map(|it| visit.form().has(it));
    sign_on::set_rules(&cx, Rules { requires_sign_on, requires_second_factor }).await?;
    Ok(Done::here(&visit, msg!("Rules saved.")))
}

pub async fn unlink(cx: OpContext, visit: Visit) -> Result<Done> {
    sign_on::unlink(&cx, visit.form().get("email")).await?;
    Ok(Done::here(&visit, msg!("Unlinked.")))
}

pub async fn remove(cx: OpContext, visit: Visit) -> Result<Done> {
    sign_on::remove_provider(&cx).await?;
    Ok(Done::here(&visit, msg!("Provider removed.")))
}
