use plure_domain::{
    area::Endpoint,
    invitation::NewInvitation,
    people::Standing,
    sign_on::{Claims, Mapping, Provider, Rules},
};
use plure_service::{
    Account, HOUR, MINUTE, OpContext, accounts,
    grants::{self, Choices, NewToken},
    invitations,
    oauth::consent,
    password_reset,
    people::{self, Bulk},
    profile, scim, second_factor, sessions, sign_on,
};
use serde_json::json;

use crate::{
    browser::Browser,
    client::assert_refused,
    invitations::{LOOPBACK, PASSWORD, joined},
    oauth_client::{Client, ISSUER, bearer},
    second_factor::{enrol, first_account},
    support::{Caller, Installation, World},
};

const REQUIRED: Rules = Rules { requires_sign_on: true, requires_second_factor: false };

fn provider(admits_anyone: bool) -> Provider {
    let (issuer, client_id, groups_claim) = ("https://login.example".into(), "plure".into(), "groups".into());
    Provider { issuer, client_id, groups_claim, admits_anyone }
}

async fn set_provider(cx: &OpContext, admits_anyone: bool) {
    sign_on::save_provider(cx, provider(admits_anyone), &"sample secret".into()).await.unwrap();
}

fn claims(subject: &str, email: &str) -> Claims {
    Claims { subject: subject.into(), email: email.into(), is_email_verified: true, ..Claims::default() }
}

async fn invite(admin: &Caller, email: &str) -> String {
    let invitation = NewInvitation { email: email.into(), ..NewInvitation::default() };
    invitations::invite(&admin.cx().await, invitation).await.unwrap().token.unwrap()
}

/// Links the account in a browser that has its password, and signs in afresh through the provider alone.
async fn through_provider(owner: &Browser, slug: &str) -> (Browser, Account) {
    owner.sign_on(slug, claims("subject", &owner.account().await.unwrap().email)).await.unwrap();
    let browser = Browser::new(&owner.service);
    let account = browser.sign_on(slug, claims("subject", "changed@login.example")).await.unwrap();
    (browser, account)
}

#[tokio::test]
async fn a_providers_word_opens_no_other_tenant_and_none_of_the_accounts_credentials() {
    let world = World::new().await;
    let (site, ana) = (&world.installation, joined(&world, "ana@contoso.example").await);
    set_provider(&world.admin.cx().await, true).await;
    let invitation = invite(&world.outsider, &ana.email).await;
    let owner = Browser::of(&site.service, &ana).await;
    let (browser, confined) = through_provider(&owner, "contoso").await;
    assert_eq!(confined.id, ana.id);
    site.assert_forbidden(invitations::accept(&confined, &invitation)).await;
    invitations::accept(&owner.account().await.unwrap(), &invitation).await.unwrap();

    let (confined, session, password) = (browser.account().await.unwrap(), &browser.session, &PASSWORD.into());
    assert_eq!((owner.open_tenants().await.len(), confined.memberships().len()), (2, 1));
    site.assert_not_found(async { confined.enter("fabrikam") }).await;
    let choices = Choices { other_tenants: [world.outsider.tenant_id().await].into(), ..Choices::default() };
    let cx = confined.enter("contoso").unwrap().refreshed().await.unwrap();
    site.assert_not_found(grants::create_token(&cx, NewToken { choices, ..NewToken::new("Script", Endpoint::Bc) }))
        .await;
    let elsewhere = request(site, "bc").await;
    let fabrikam = Some(world.outsider.tenant_id().await);
    site.assert_not_found(elsewhere.approve(&confined, None, fabrikam, Choices::default())).await;

    site.assert_forbidden(profile::update(&confined, "Someone else", None)).await;
    site.assert_forbidden(profile::change_password(&confined, session, password, password)).await;
    site.assert_forbidden(profile::browsers(&confined, session)).await;
    site.assert_forbidden(profile::sign_out_other_browsers(&confined, session)).await;
    site.assert_forbidden(second_factor::turn_off(&confined, password)).await;
    site.assert_forbidden(async { second_factor::offer(&confined, "") }).await;
    site.assert_forbidden(sessions::start(session, &confined, "")).await;

    // The same issuer and subject mean nothing in a tenant that has set up that issuer for itself.
    set_provider(&world.outsider.cx().await, true).await;
    assert_refused(browser.sign_on("fabrikam", claims("subject", &ana.email)).await, "with your password");
    site.clock.shift(12 * HOUR);
    assert!(browser.account().await.is_none());
}

/// An AI client's, on its way to the consent screen.
async fn request(site: &Installation, endpoint: &str) -> consent::Request {
    let resource = format!("{ISSUER}/{endpoint}");
    Client::public(&site.service).await.ask(&[("resource", &resource)]).await.unwrap()
}

#[tokio::test]
async fn a_providers_word_never_opens_the_platform() {
    let site = Installation::empty().await;
    let owner = Browser::of(&site.service, &first_account(&site).await).await;
    enrol(&owner).await;
    let cx = owner.account().await.unwrap().enter("first").unwrap();
    set_provider(&cx, false).await;
    let confined = through_provider(&owner, "first").await.1;
    assert!(!confined.is_staff() && confined.enter("first").is_ok());
    site.assert_not_found(async { confined.as_staff() }).await;
    let request = request(&site, "super").await;
    site.assert_not_found(request.approve(&confined, None, None, Choices::default())).await;
    assert!(request.approve(&owner.account().await.unwrap(), None, None, Choices::default()).await.is_ok());
}

#[tokio::test]
async fn an_address_alone_opens_no_account_and_a_managed_one_blocks_nobody() {
    let world = World::new().await;
    let (site, ana) = (&world.installation, joined(&world, "ana@contoso.example").await);
    let sign_on = async |slug, claims| Browser::new(&site.service).sign_on(slug, claims).await;
    set_provider(&world.admin.cx().await, false).await;
    assert!(
        site.refusal(sign_on("contoso", claims("1", &ana.email))).await.contains("Sign in once with your password")
    );
    assert!(site.refusal(sign_on("contoso", claims("2", "new@contoso.example"))).await.contains("do not belong"));

    set_provider(&world.outsider.cx().await, true).await;
    let namesake = sign_on("fabrikam", claims("1", &ana.email)).await.unwrap();
    assert!(namesake.id != ana.id && namesake.is_managed());
    assert!(site.refusal(sign_on("fabrikam", claims("3", &ana.email))).await.contains("linked to another identity"));
    assert_eq!(accounts::sign_in(&site.service, &ana.email, &PASSWORD.into(), LOOPBACK).await.unwrap().id, ana.id);

    let squatter = sign_on("fabrikam", claims("4", "luis@contoso.example")).await.unwrap();
    assert_refused(password_reset::link_for_operator(&site.service, &squatter.email).await, "No account has");
    assert_ne!(joined(&world, "luis@contoso.example").await.id, squatter.id);
}

#[tokio::test]
async fn someone_provisioned_is_known_by_their_external_id_or_a_verified_address() {
    let World { installation: site, admin, .. } = World::new().await;
    set_provider(&admin.cx().await, false).await;
    let token = scim::make_token(&admin.cx().await).await.unwrap();
    let directory = scim::Directory::of_token(&site.service, &token).await.unwrap().unwrap();
    for name in ["ana", "luis"] {
        let user = json!({"userName": format!("{name}@contoso.example"), "externalId": name, "displayName": name});
        scim::users::create(&directory, serde_json::from_value(user).unwrap()).await.unwrap();
    }
    let sign_on = async |claims| Browser::new(&site.service).sign_on("contoso", claims).await;
    let unverified = Claims { is_email_verified: false, ..claims("1", "ana@contoso.example") };
    assert_refused(sign_on(unverified.clone()).await, "has not verified your address");
    assert_eq!(sign_on(Claims { object_id: Some("ana".into()), ..unverified }).await.unwrap().name, "ana");
    let luis = sign_on(claims("2", "Luis@contoso.example")).await.unwrap();
    people::change_all(&admin.cx().await, [luis.id].into(), Bulk::Deactivate).await.unwrap();
    assert_refused(sign_on(claims("2", "luis@contoso.example")).await, "deactivated");
}

#[tokio::test]
async fn an_answer_counts_once_in_its_own_browser_for_its_own_tenant() {
    let World { installation: site, admin, outsider, .. } = World::new().await;
    site.assert_not_found(sign_on::begin(&site.service, "contoso", None, "/", LOOPBACK)).await;
    set_provider(&admin.cx().await, true).await;
    set_provider(&outsider.cx().await, true).await;
    let begin = async || sign_on::begin(&site.service, "contoso", None, "/next", LOOPBACK).await.unwrap();
    // More than a password's limit, as from one office.
    for _ in 0..20 {
        begin().await;
    }
    let (ours, theirs, late) = (begin().await, begin().await, begin().await);
    let resume = async |slug, key: &sign_on::Attempt, state: &sign_on::Attempt| {
        sign_on::resume(&site.service, slug, &key.browser_key, &state.challenge.state, LOOPBACK).await
    };
    assert_refused(resume("contoso", &ours, &theirs).await, "another browser");
    assert_refused(resume("fabrikam", &ours, &ours).await, "another browser");
    assert_eq!(resume("contoso", &ours, &ours).await.unwrap().next, "/next");
    assert_refused(resume("contoso", &ours, &ours).await, "used already");
    site.clock.shift(16 * MINUTE);
    assert_refused(resume("contoso", &late, &late).await, "expired");
}

#[tokio::test]
async fn requiring_it_shuts_out_passwords_but_never_the_last_administrator() {
    let world = World::new().await;
    let (site, admin) = (&world.installation, &world.admin);
    let (ana, luis) = (joined(&world, "ana@contoso.example").await, joined(&world, "luis@contoso.example").await);
    let [ana_s, luis_s] = [Browser::of(&site.service, &ana).await, Browser::of(&site.service, &luis).await];
    set_provider(&admin.cx().await, true).await;
    assert_refused(sign_on::set_rules(&admin.cx().await, REQUIRED).await, "Try it before you require it");
    let managed = Browser::new(&site.service).sign_on("contoso", claims("1", "new@contoso.example")).await.unwrap();
    sign_on::set_rules(&admin.cx().await, REQUIRED).await.unwrap();
    assert_refused(sign_on::remove_provider(&admin.cx().await).await, "Lift that before");

    assert_refused(luis_s.account().await.unwrap().enter("contoso"), "requires single sign-on");
    for thiefs in
        [claims("2", "thief@contoso.example"), Claims { is_email_verified: false, ..claims("2", &luis.email) }]
    {
        assert_refused(luis_s.sign_on("contoso", thiefs).await, "has not verified that you are luis@");
    }
    assert!(luis_s.sign_on("contoso", claims("2", &luis.email)).await.unwrap().enter("contoso").is_ok());

    let appoint = Bulk::Appoint(Standing::Administrator);
    people::change_all(&admin.cx().await, [ana.id, managed.id].into(), appoint).await.unwrap();
    let with_passwords = [ana.id, admin.id()].into();
    let refusal = site.refusal(people::change_all(&admin.cx().await, with_passwords, Bulk::Deactivate)).await;
    assert!(refusal.contains("No administrator could get in"), "{refusal}");
    assert_refused(ana_s.account().await.unwrap().enter("contoso"), "requires a second factor");
    enrol(&ana_s).await;
    sign_on::set_rules(&ana_s.account().await.unwrap().enter("contoso").unwrap(), Rules::default()).await.unwrap();
}

#[tokio::test]
async fn another_issuer_takes_neither_the_secret_nor_the_identities() {
    let World { installation: site, admin, reviewer, .. } = World::new().await;
    let (cx, browser, none) = (admin.cx().await, Browser::new(&site.service), &"".into());
    site.assert_forbidden(sign_on::settings(&reviewer.cx().await)).await;
    set_provider(&cx, true).await;
    browser.sign_on("contoso", claims("1", "new@contoso.example")).await.unwrap();
    sign_on::save_provider(&cx, provider(false), none).await.unwrap();
    assert!(browser.account().await.is_some());

    let at = |issuer: &str| Provider { issuer: issuer.into(), ..provider(false) };
    for issuer in ["http://login.example", "login.example", "https://a:b@login.example", "https://login.example?a"] {
        assert_refused(
            sign_on::save_provider(&cx, at(issuer), &"secret".into()).await,
            "issuer: Enter an https address",
        );
    }
    assert_refused(sign_on::save_provider(&cx, at("https://other.example"), none).await, "Enter the secret");
    sign_on::save_provider(&cx, at("https://other.example"), &"another secret".into()).await.unwrap();
    assert!(browser.account().await.is_none());
    assert!(!site.last_details(cx.tenant().id).await.to_string().contains("another secret"));
}

#[tokio::test]
async fn mapped_roles_follow_the_groups_and_other_roles_stay() {
    let World { installation: site, admin, member, .. } = World::new().await;
    let (sales, extra) = (admin.add_role("Sales", &[]).await, admin.add_role("Extra", &[]).await);
    let mapping = Mapping { group: "SALES-TEAM".into(), role: sales };
    set_provider(&admin.cx().await, true).await;
    sign_on::map_group(&admin.cx().await, mapping.clone()).await.unwrap();
    let roles = async |id| Vec::from_iter(admin.sees().await.people.get(id).unwrap().roles.clone());
    let in_groups = async |groups: &[&str]| {
        let groups = groups.iter().map(|group| group.to_string()).collect();
        let claims = Claims { groups, ..claims("1", "new@contoso.example") };
        Browser::new(&site.service).sign_on("contoso", claims).await.unwrap().id
    };
    let id = in_groups(&["Sales-Team", "Others"]).await;
    people::change_all(&admin.cx().await, [id].into(), Bulk::AddRole(extra)).await.unwrap();
    people::change_all(&admin.cx().await, [member.id()].into(), Bulk::AddRole(sales)).await.unwrap();
    assert_eq!(roles(id).await, [sales, extra]);
    assert_eq!(roles(in_groups(&[]).await).await, [extra]);

    in_groups(&["sales-team"]).await;
    let unread = Claims { groups_unread: Some("too many".into()), ..claims("1", "new@contoso.example") };
    assert!(site.refusal(Browser::new(&site.service).sign_on("contoso", unread)).await.contains("could not be read"));
    sign_on::unmap_group(&admin.cx().await, mapping).await.unwrap();
    assert_eq!((roles(id).await, roles(member.id()).await), (vec![extra], vec![sales]));
}

#[tokio::test]
async fn a_password_reset_unlinks_the_account() {
    let world = World::new().await;
    let (service, ana) = (&world.installation.service, joined(&world, "ana@contoso.example").await);
    set_provider(&world.admin.cx().await, false).await;
    let browser = through_provider(&Browser::of(service, &ana).await, "contoso").await.0;
    let link = password_reset::link_for_operator(service, &ana.email).await.unwrap();
    password_reset::complete(service, &link, &PASSWORD.into()).await.unwrap();
    assert_refused(browser.sign_on("contoso", claims("subject", &ana.email)).await, "with your password");
}

#[tokio::test]
async fn provisioning_takes_an_account_from_whoever_has_not_proved_to_be_its_person() {
    let World { installation: site, admin, .. } = World::new().await;
    set_provider(&admin.cx().await, true).await;
    let token = scim::make_token(&admin.cx().await).await.unwrap();
    let directory = scim::Directory::of_token(&site.service, &token).await.unwrap().unwrap();
    let appoint = async |id| {
        people::change_all(&admin.cx().await, [id].into(), Bulk::Appoint(Standing::Administrator)).await.unwrap()
    };
    let standing = async |id| admin.sees().await.people.get(id).unwrap().standing;
    let user = |email: &str, id: &str| serde_json::from_value(json!({"userName": email, "externalId": id})).unwrap();
    for (subject, is_email_verified, external_id, is_kept) in
        [("verified", true, "1", true), ("same", false, "same", true), ("squatter", false, "2", false)]
    {
        let (browser, email) = (Browser::new(&site.service), format!("{subject}@contoso.example"));
        let account =
            browser.sign_on("contoso", Claims { is_email_verified, ..claims(subject, &email) }).await.unwrap();
        appoint(account.id).await;
        let (cx, script) = (account.enter("contoso").unwrap(), NewToken::new("Script", Endpoint::Bc));
        let token = grants::create_token(&cx, script).await.unwrap();
        let made = scim::users::create(&directory, user(&email, external_id)).await.unwrap();
        let works = bearer(&site.service, &token, Endpoint::Bc.into()).await.is_some();
        let administers = standing(account.id).await == Standing::Administrator;
        assert_eq!([works, browser.account().await.is_some(), administers], [is_kept; 3], "{subject}");

        // Nor can the directory point an administrator who is not linked at someone else.
        appoint(account.id).await;
        let id = made["id"].as_str().unwrap().parse().unwrap();
        scim::users::change(&directory, id, scim::Change::Replace(user(&email, &format!("new {subject}"))))
            .await
            .unwrap();
        assert_eq!(standing(account.id).await == Standing::Administrator, is_kept, "{subject}");
    }
}
