use std::sync::Arc;

use plure_domain::people::Language;
use plure_service::{Account, Error, HOUR, Service, accounts, password_reset, profile, second_factor, sessions};
use tower_sessions::Session;

use crate::{
    invitations::{LOOPBACK, PASSWORD, joined},
    support::{World, problems},
};

const NEW_PASSWORD: &str = "a newer sample password";

async fn browser(service: &Service, account: &Account, name: &str) -> Session {
    let session = Session::new(None, Arc::new(sessions::Store(service.clone())), None);
    sessions::start(&session, account, name).await.unwrap();
    session.save().await.unwrap();
    session
}

async fn signed_in(account: &Account, session: &Session) -> Vec<String> {
    profile::browsers(account, session).await.unwrap().into_iter().map(|browser| browser.user_agent).collect()
}

async fn works(service: &Service, account: &Account, password: &str) -> bool {
    accounts::sign_in(service, &account.email, &password.into(), LOOPBACK).await.is_ok()
}

#[tokio::test]
async fn a_new_name_shows_in_the_tenant_at_once() {
    let world = World::new().await;
    let ana = joined(&world, "ana@contoso.example").await;
    let name = async || world.admin.cx().await.policy().await.unwrap().people.get(ana.id).unwrap().name.clone();
    assert_eq!(name().await, "Ana");
    assert_eq!(problems(profile::update(&ana, " ", None).await).0[0].field, "name");
    profile::update(&ana, " Ana Peña ", Some(Language::English)).await.unwrap();
    assert_eq!(name().await, "Ana Peña");
    // Also for someone who belongs to no tenant, as staff may not.
    let logged = world.installation.last_details(plure_domain::TenantId::PLATFORM).await;
    assert_eq!(logged["after"]["name"], "Ana Peña");

    // A request that began before the rename, and changes only the language.
    profile::update(&ana, &ana.name, Some(Language::Spanish)).await.unwrap();
    let stored = plure_service::sample::account_of(&world.admin.cx().await, ana.id).await.unwrap();
    assert_eq!(stored.name, "Ana Peña");
}

#[tokio::test]
async fn a_new_password_needs_the_old_one_and_ends_other_browsers_and_reset_links() {
    let world = World::new().await;
    let (service, ana) = (&world.installation.service, joined(&world, "ana@contoso.example").await);
    let (here, _there) = (browser(service, &ana, "here").await, browser(service, &ana, "there").await);
    let token = password_reset::link_for_operator(service, &ana.email).await.unwrap();
    let change = async |old: &str| profile::change_password(&ana, &here, &old.into(), &NEW_PASSWORD.into()).await;
    assert_eq!(problems(change("wrong").await).0[0].field, "current_password");
    assert_eq!(signed_in(&ana, &here).await, ["here", "there"]);

    change(PASSWORD).await.unwrap();
    assert_eq!(signed_in(&ana, &here).await, ["here"]);
    assert!(works(service, &ana, NEW_PASSWORD).await && !works(service, &ana, PASSWORD).await);
    assert!(matches!(password_reset::email_of(service, &token).await, Err(Error::NotFound)));
}

#[tokio::test]
async fn only_its_owner_signs_a_browser_out() {
    let world = World::new().await;
    let service = &world.installation.service;
    let (ana, luis) = (joined(&world, "ana@contoso.example").await, joined(&world, "luis@contoso.example").await);
    let (here, _there) = (browser(service, &ana, "here").await, browser(service, &ana, "there").await);
    let (his, handle) =
        (browser(service, &luis, "his").await, &profile::browsers(&ana, &here).await.unwrap()[1].handle);
    assert!(matches!(profile::sign_out_browser(&luis, &his, handle).await, Err(Error::NotFound)));
    profile::sign_out_other_browsers(&luis, &his).await.unwrap();
    assert_eq!(signed_in(&ana, &here).await, ["here", "there"]);
    profile::sign_out_browser(&ana, &here, handle).await.unwrap();
    assert_eq!(signed_in(&ana, &here).await, ["here"]);
}

#[tokio::test]
async fn a_reset_link_works_once_within_an_hour_and_signs_every_browser_out() {
    let world = World::new().await;
    let (service, ana) = (&world.installation.service, joined(&world, "ana@contoso.example").await);
    let complete = async |token: &str, new: &str| password_reset::complete(service, token, &new.into()).await;
    let expired = password_reset::link_for_operator(service, "ANA@contoso.example").await.unwrap();
    world.installation.clock.shift(HOUR);
    assert!(matches!(complete(&expired, NEW_PASSWORD).await, Err(Error::NotFound)));

    let here = browser(service, &ana, "here").await;
    let token = password_reset::link_for_operator(service, &ana.email).await.unwrap();
    assert_eq!(problems(complete(&token, "short").await).0[0].field, "password");
    let (first, second) = tokio::join!(complete(&token, NEW_PASSWORD), complete(&token, NEW_PASSWORD));
    assert!(first.is_ok() != second.is_ok());
    assert!(signed_in(&ana, &here).await.is_empty());
    assert!(works(service, &ana, NEW_PASSWORD).await);
}

#[tokio::test]
async fn asking_for_a_reset_answers_alike_for_any_address_and_is_limited() {
    let world = World::new().await;
    let service = &world.installation.service;
    let ask = async |email| password_reset::request(service, email, Language::English, LOOPBACK).await;
    assert!(problems(ask("member@contoso.example").await).to_string().contains("sends no mail"));
    service.enable_mail();
    for email in ["member@contoso.example", "nobody@contoso.example"].repeat(5) {
        ask(email).await.unwrap();
    }
    assert!(matches!(ask("other@contoso.example").await, Err(Error::TooMany(_))));
}

#[tokio::test]
async fn confirming_with_the_right_password_is_no_failed_attempt() {
    let world = World::new().await;
    let ana = joined(&world, "ana@contoso.example").await;
    for _ in 0..11 {
        second_factor::turn_off(&ana, &PASSWORD.into()).await.unwrap();
    }
}
