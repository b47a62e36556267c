use plure_domain::{
    sign_on::{Gate, Rules},
    tenant::NewTenant,
};
use plure_service::{
    Account, MINUTE, Result,
    accounts::{self, NewAccount},
    password_reset, second_factor, sign_on,
};
use totp_rs::{Builder, Secret};

use crate::{
    browser::Browser,
    client::assert_refused,
    invitations::{PASSWORD, joined},
    support::{Installation, World},
};

fn code(browser: &Browser, secret: &str) -> String {
    let totp = Builder::new().with_secret(Secret::try_from_base32(secret).unwrap()).build().unwrap();
    totp.generate(browser.service.now() as u64 / 1_000).to_string()
}

/// Returns the secret and the recovery codes.
pub async fn enrol(browser: &Browser) -> (String, Vec<String>) {
    let account = browser.account().await.unwrap();
    let secret = second_factor::offer(&account, "").unwrap().secret;
    let (password, code) = (PASSWORD.into(), code(browser, &secret));
    let codes = second_factor::turn_on(&account, &browser.session, &password, &secret, &code).await.unwrap();
    browser.session.save().await.unwrap();
    (secret, codes)
}

async fn pass(browser: &Browser, code: &str) -> Result<Account> {
    second_factor::pass(&browser.service, &browser.session, code).await?;
    browser.session.save().await.unwrap();
    Ok(browser.account().await.unwrap())
}

#[tokio::test]
async fn a_password_alone_opens_nothing_and_no_code_works_twice() {
    let world = World::new().await;
    let (site, ana) = (&world.installation, joined(&world, "ana@contoso.example").await);
    let (first, earlier) = (Browser::of(&site.service, &ana).await, Browser::of(&site.service, &ana).await);
    let (secret, recovery) = enrol(&first).await;
    assert!(first.account().await.is_some() && earlier.account().await.is_none());

    let second = Browser::of(&site.service, &ana).await;
    assert!(second.account().await.is_none());
    site.clock.shift(MINUTE);
    let (now, before) = (code(&second, &secret), second.session.id());
    assert_eq!(pass(&second, &format!("{} {}", &now[..3], &now[3..])).await.unwrap().id, ana.id);
    assert_ne!(second.session.id(), before);

    let third = Browser::of(&site.service, &ana).await;
    assert_refused(pass(&third, &now).await, "wrong, or has been used");
    let account = pass(&third, &recovery[0].to_uppercase()).await.unwrap();
    assert_eq!(second_factor::recovery_codes_left(&account).await.unwrap(), 9);
    let fourth = Browser::of(&site.service, &ana).await;
    assert_refused(pass(&fourth, &recovery[0]).await, "wrong, or has been used");
    second_factor::renew_recovery_codes(&account, &PASSWORD.into()).await.unwrap();
    assert_refused(pass(&fourth, &recovery[1]).await, "wrong, or has been used");
    site.clock.shift(11 * MINUTE);
    assert_refused(pass(&fourth, &code(&fourth, &secret)).await, "took too long");
}

#[tokio::test]
async fn guesses_are_limited_and_only_the_operator_gets_round_it() {
    let world = World::new().await;
    let (site, ana) = (&world.installation, joined(&world, "ana@contoso.example").await);
    let owner = Browser::of(&site.service, &ana).await;
    let recovery = enrol(&owner).await.1;
    assert_refused(second_factor::turn_off(&owner.account().await.unwrap(), &"wrong".into()).await, "not your current");

    let link = password_reset::link_for_operator(&site.service, &ana.email).await.unwrap();
    let reset = password_reset::complete(&site.service, &link, &PASSWORD.into()).await.unwrap();
    let guesser = Browser::of(&site.service, &reset).await;
    assert!(guesser.account().await.is_none());
    for _ in 0..10 {
        assert_refused(pass(&guesser, "guess").await, "wrong");
    }
    assert_refused(pass(&guesser, &recovery[0]).await, "10 failed attempts");

    second_factor::remove_for_operator(&site.service, "Ana@contoso.example").await.unwrap();
    assert!(guesser.account().await.is_none());
    assert!(!Browser::of(&site.service, &ana).await.account().await.unwrap().has_second_factor());
}

#[tokio::test]
async fn a_tenant_that_requires_it_is_shut_until_it_is_set_up() {
    let world = World::new().await;
    let browser = Browser::of(&world.installation.service, &joined(&world, "ana@contoso.example").await).await;
    let rules = Rules { requires_second_factor: true, ..Rules::default() };
    sign_on::set_rules(&world.admin.cx().await, rules).await.unwrap();
    assert_refused(browser.account().await.unwrap().enter("contoso"), "contoso requires a second factor");
    enrol(&browser).await;
    assert_eq!(browser.open_tenants().await, ["contoso"]);
    second_factor::turn_off(&browser.account().await.unwrap(), &PASSWORD.into()).await.unwrap();
    assert!(browser.open_tenants().await.is_empty());
}

/// Staff, and the administrator of the tenant `first`.
pub async fn first_account(site: &Installation) -> Account {
    let token = accounts::offer_setup(&site.service).await.unwrap().unwrap();
    let account = NewAccount { name: "First".into(), email: "first@plure.example".into(), password: PASSWORD.into() };
    accounts::set_up(&site.service, &token, account, NewTenant { name: "First".into(), slug: "".into() }).await.unwrap()
}

#[tokio::test]
async fn staff_must_have_it() {
    let site = Installation::empty().await;
    let browser = Browser::of(&site.service, &first_account(&site).await).await;
    let staff = browser.account().await.unwrap();
    assert_eq!((staff.staff_gate(), staff.open_tenants().count()), (Some(Gate::SecondFactor), 0));
    assert_refused(staff.as_staff(), "requires a second factor");
    enrol(&browser).await;
    assert!(browser.account().await.unwrap().as_staff().is_ok());
}
