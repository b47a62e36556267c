//! The second factor through the pages, and what the matrix needs of single sign-on.

use std::{net::Ipv4Addr, sync::Arc};

use axum::http::{StatusCode, header};
use plure_domain::sign_on::{Claims, Provider};
use plure_service::{OpContext, Result, sessions, sign_on};
use totp_rs::{Builder, Secret};

use crate::{
    forms::Form,
    site::{ANONYMOUS, Site, original},
};

/// What an authenticator app shows, `ahead` half minutes from now.
pub fn code(secret: &str, ahead: u64) -> String {
    let totp = Builder::new().with_secret(Secret::try_from_base32(secret).unwrap()).build().unwrap();
    totp.generate(std::time::UNIX_EPOCH.elapsed().unwrap().as_secs() + 30 * ahead).to_string()
}

/// Gives the tenant a provider, which is never called. Returns the address of someone whom it has vouched for.
pub async fn link_a_newcomer(site: &Site, admin: &OpContext) -> Result<&'static str> {
    let (issuer, client_id, groups_claim) = ("https://login.example".into(), "plure".into(), "groups".into());
    let provider = Provider { issuer, client_id, groups_claim, admits_anyone: true };
    sign_on::save_provider(admin, provider, &"sample".into()).await?;
    let attempt = sign_on::begin(&site.service, &admin.tenant().slug, None, "/", Ipv4Addr::LOCALHOST.into()).await?;
    let session = tower_sessions::Session::new(None, Arc::new(sessions::Store(site.service.clone())), None);
    let email = "linked@contoso.example";
    let claims = Claims { subject: "1".into(), email: email.into(), ..Claims::default() };
    sign_on::complete(&site.service, &attempt, claims, &session, "").await.map(|()| email)
}

#[tokio::test]
async fn a_form_sent_after_the_sign_in_expired_survives_the_second_factor() {
    let (mut site, login) = (Site::new().await, &original().await.demo.accounts["admin"]);
    let form = Form::all_on(&site.get("admin", "/account/second-factor").await.body, "turn_on").remove(0);
    let secret = form.get("secret").to_owned();
    let form = form.with("code", &code(&secret, 0)).with("current_password", &login.password);
    assert!(site.post("admin", "/account/second-factor", &form).await.body.contains("Your recovery codes"));

    let (url, typed) = ("/t/contoso/settings", Form::decode("do=domains&domains=kept.example"));
    let form = Form::all_on(&site.post(ANONYMOUS, url, &typed).await.body, "sign_in").remove(0);
    let elsewhere = form.clone().with("intent", "elsewhere");
    assert_eq!(site.post("admin", "/login", &elsewhere).await.status, StatusCode::TEMPORARY_REDIRECT);
    assert!(site.post(ANONYMOUS, "/login", &elsewhere).await.body.contains("kept.example"));
    let asked =
        site.post(ANONYMOUS, "/login", &form.filled_with(&Form::signing_in(&login.email, &login.password))).await;
    site.keep_session("returning", &asked);
    assert!(site.get("returning", url).await.header(header::LOCATION).starts_with("/login"));

    let form = Form::all_on(&asked.body, "code").remove(0).with("code", "wrong");
    let refused = site.post("returning", "/login", &form).await;
    let form = Form::all_on(&refused.body, "code").remove(0).with("code", &code(&secret, 1));
    let passed = site.post("returning", "/login", &form).await;
    assert_eq!((passed.status, passed.header(header::LOCATION)), (StatusCode::TEMPORARY_REDIRECT, url));
    site.keep_session("returning", &passed);
    assert!(site.post("returning", url, &form).await.body.contains("kept.example"));
}
