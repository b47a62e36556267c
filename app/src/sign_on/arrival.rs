//! The trip to a tenant's identity provider and back.

use axum::{
    http::{StatusCode, header},
    response::{AppendHeaders, IntoResponse, Redirect},
};
use plure_connectors::oidc;
use plure_service::sign_on::{self, Attempt};

use crate::{paths::Paths, prelude::*, ui::frame::Frame};

const ATTEMPT_COOKIE: &str = "plure_sign_on";
const ATTEMPT_SECONDS: i64 = 15 * 60;
const COMPANY_COOKIE: &str = "plure_company";
const COMPANY_SECONDS: i64 = 365 * 24 * 60 * 60;

pub async fn choose(_: (), visit: Visit) -> Result<Reply> {
    let (typed, next) = (visit.query.get("company").trim().to_lowercase(), visit.query.get("next"));
    if !typed.is_empty() && typed.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') {
        return Ok(Reply::redirect(&paths::sign_on(&typed, next)));
    }
    visit.page(|| choice(next, (!typed.is_empty()).then_some(&typed)))
}

fn choice(next: &str, unknown: Option<&str>) -> Page {
    let visit = visit();
    let in_link = next.strip_prefix("/t/").and_then(|rest| rest.split(['/', '?']).next());
    let likely = unknown.or(in_link).or(visit.cookie(COMPANY_COOKIE)).unwrap_or_default();
    let warning = unknown.map(|name| banner(Tone::Warning, t!("“{name}” has no single sign-on here.", name = name)));
    let body = html! {
        {warning}
        <form class="stack" method="get" action=paths::SIGN_ON>
            <input type="hidden" name="next" value=next />
            <div class="field">
                <label class="label" for="company">{t!("Your company's short name")}</label>
                <input id="company" name="company" value=likely autofocus=true aria-describedby="company-hint" />
                <p class="hint" id="company-hint">{t!("It follows /t/ in your company's links.")}</p>
            </div>
            {button(t!("Continue")).primary()}
            <p class="text-center">{link(t!("Sign in with your password"), paths::login(next))}</p>
        </form>
    };
    Page::new(t!("Single sign-on"), body)
}

async fn provider(visit: &Visit, slug: &str, attempt: &Attempt) -> Result<oidc::Client> {
    let redirect = visit.address(&paths::sign_on_callback(slug));
    let found =
        oidc::Client::discover(&visit.toolbox().outside.http, &attempt.provider, &attempt.client_secret, redirect);
    let unusable =
        |cause: oidc::Error| msg!("The identity provider cannot be used: {cause}", cause = cause.to_string());
    found.await.map_err(|cause| Error::refused(unusable(cause)))
}

/// A page that moves on by itself, since the policy's `form-action` would stop a redirect that follows a form.
pub async fn start(_: (), visit: Visit) -> Result<Reply> {
    let (slug, next) = (visit.param::<String>("tenant")?, paths::local_or_start(visit.query.get("next")));
    let attempt = match sign_on::begin(visit.service(), &slug, visit.account.as_ref(), next, visit.from).await {
        Err(Error::NotFound) => return visit.page(|| choice(next, Some(&slug))),
        other => other?,
    };
    let url = match provider(&visit, &slug, &attempt).await {
        Ok(provider) => provider.authorization_url(&attempt.challenge, attempt.linking.is_some()),
        Err(error) => return failed(&visit, &slug, next, error),
    };
    let linking = visit.account.as_ref().filter(|_| attempt.linking.is_some());
    let page = visit.render(|| {
        let text = linking.map(|account| {
            let text = t!(
                "This links {email} to whoever signs in there. From then on that person can act as you in {tenant}, and nowhere else.",
                email = &account.email,
                tenant = &attempt.tenant_name
            );
            html! { <p>{text}</p> }
        });
        let onward = link_button(t!("Continue to {host}", host = url.authority()), url.as_str()).primary();
        Page::new(t!("Sign in to {tenant}", tenant = &attempt.tenant_name), html! { {text}{onward} })
    });
    // Someone who is signed in is asked first, since going on may link their account or replace their session.
    let refresh = visit.account.is_none().then(|| [(header::REFRESH, format!("0; url={url}"))]);
    let cookie = AppendHeaders(visit.set_cookie(ATTEMPT_COOKIE, &attempt.browser_key, ATTEMPT_SECONDS));
    Ok(Reply::Other((refresh, cookie, Frame::Bare.respond(&visit, page)).into_response()))
}

pub async fn come_back(_: (), visit: Visit) -> Result<Reply> {
    let (slug, key) = (visit.param::<String>("tenant")?, visit.cookie(ATTEMPT_COOKIE).unwrap_or_default());
    if !visit.query.has("state") {
        return Ok(Reply::redirect(paths::SIGN_ON));
    }
    let attempt = match sign_on::resume(visit.service(), &slug, key, visit.query.get("state"), visit.from).await {
        Ok(attempt) => attempt,
        Err(error) => return failed(&visit, &slug, paths::START, error),
    };
    if let Err(error) = sign_in(&visit, &slug, &attempt).await {
        return failed(&visit, &slug, &attempt.next, error);
    }
    let next = if attempt.next == paths::START { Paths::of(&slug).home() } else { attempt.next };
    Ok(Reply::Other((visit.set_cookie(COMPANY_COOKIE, &slug, COMPANY_SECONDS), Redirect::to(&next)).into_response()))
}

async fn sign_in(visit: &Visit, slug: &str, attempt: &Attempt) -> Result<()> {
    let query = &visit.query;
    let refused =
        |cause: String| Error::refused(msg!("The identity provider's answer was refused: {cause}", cause = cause));
    if query.has("error") {
        let cause = query.get(if query.has("error_description") { "error_description" } else { "error" });
        return Err(Error::refused(msg!("The identity provider did not sign you in: {cause}", cause = cause)));
    } else if query.has("iss") && query.get("iss") != attempt.provider.issuer {
        // RFC 9207.
        return Err(refused(visit.say(&msg!("it names another issuer"))));
    }
    let claims = provider(visit, slug, attempt).await?.redeem(query.get("code"), &attempt.challenge).await;
    let claims = claims.map_err(|cause| refused(cause.to_string()))?;
    sign_on::complete(visit.service(), attempt, claims, &visit.session, &visit.user_agent).await
}

fn failed(visit: &Visit, slug: &str, next: &str, error: Error) -> Result<Reply> {
    let Error::Invalid(problems) = error else { return Err(error) };
    let again = paths::sign_on(slug, next);
    let page = visit.render(|| {
        let reasons = each(problems.0.iter().map(|problem| say(&problem.message)));
        let with_password = |next| link_button(t!("Sign in with your password"), paths::login(next));
        if problems.on("password").next().is_some() {
            let body = html! { {banner(Tone::Info, reasons)}{with_password(&again).primary()} };
            return Page::new(t!("You have an account here already"), body);
        }
        let other_way = match visit.account {
            Some(_) if next == here().sign_on() => link_button(t!("Go back"), next),
            Some(_) => link_button(t!("Your account"), paths::ACCOUNT),
            None => with_password(next),
        };
        let body = html! { {banner(Tone::Danger, reasons)}{link_button(t!("Try again"), &again).primary()}{other_way} };
        Page::new(t!("Single sign-on did not work"), body)
    });
    Ok(Reply::Other((StatusCode::FORBIDDEN, Frame::Bare.respond(visit, page)).into_response()))
}
