use std::{net::IpAddr, sync::Arc};

use futures_util::future::join_all;
use plure_domain::{people::Standing, tenant::NewTenant};
use plure_service::{
    Account, DAY, Error, MINUTE, Result,
    accounts::{self, NewAccount},
    sessions,
};
use tower_sessions::Session;

use crate::support::{Installation, problems};

const PASSWORD: &str = "a long enough password";
const HERE: [u8; 4] = [192, 0, 2, 1];

async fn set_up(site: &Installation, token: &str, email: &str, password: &str) -> Result<Account> {
    let account = NewAccount { name: "First".into(), email: email.into(), password: password.into() };
    accounts::set_up(&site.service, token, account, NewTenant { name: "Almacenes Núñez".into(), slug: "".into() }).await
}

async fn with_account() -> (Installation, Account) {
    let site = Installation::empty().await;
    let token = accounts::offer_setup(&site.service).await.unwrap().unwrap();
    let account = set_up(&site, &token, "First@Nunez.example", PASSWORD).await.unwrap();
    (site, account)
}

async fn sign_in(site: &Installation, password: &str, from: [u8; 4]) -> Result<Account> {
    accounts::sign_in(&site.service, " FIRST@nunez.example ", &password.into(), IpAddr::from(from)).await
}

#[tokio::test]
async fn set_up_makes_a_staff_member_who_administers_a_tenant_with_seven_system_agents() {
    let (site, account) = with_account().await;
    let cx = account.enter("almacenes-nunez").unwrap();
    assert!(account.as_staff().is_ok());
    assert_eq!((cx.standing(), cx.policy().await.unwrap().agents().len()), (Standing::Administrator, 7));
    assert_eq!(site.last_logged(cx.tenant().id, 9).await, ["First tenant.created Almacenes Núñez"]);
    assert_eq!(accounts::offer_setup(&site.service).await.unwrap(), None);
}

#[tokio::test]
async fn the_set_up_link_works_once_and_only_the_latest_one() {
    let site = Installation::empty().await;
    let earlier = accounts::offer_setup(&site.service).await.unwrap().unwrap();
    let token = accounts::offer_setup(&site.service).await.unwrap().unwrap();
    for wrong in [earlier.as_str(), ""] {
        site.assert_not_found(set_up(&site, wrong, "a@a.example", PASSWORD)).await;
    }
    assert_eq!(
        site.refusal(set_up(&site, &token, "nobody", "short")).await,
        "email: Enter an email address, such as name@example.com.\npassword: Use 12 to 200 characters."
    );
    let (one, other) =
        tokio::join!(set_up(&site, &token, "a@a.example", PASSWORD), set_up(&site, &token, "b@b.example", PASSWORD));
    assert!(matches!((one, other), (Ok(_), Err(Error::NotFound)) | (Err(Error::NotFound), Ok(_))));
}

#[tokio::test]
async fn an_unknown_address_is_answered_like_a_wrong_password() {
    let (site, account) = with_account().await;
    let unknown = accounts::sign_in(&site.service, "who@nunez.example", &PASSWORD.into(), HERE.into()).await;
    assert_eq!(problems(unknown), problems(sign_in(&site, "wrong", HERE).await));
    assert_eq!(sign_in(&site, PASSWORD, HERE).await.unwrap().id, account.id);
}

#[tokio::test]
async fn ten_failures_stop_that_account_and_address_for_fifteen_minutes() {
    let (site, _) = with_account().await;
    for _ in 0..10 {
        problems(sign_in(&site, "wrong", HERE).await);
    }
    assert!(matches!(sign_in(&site, PASSWORD, HERE).await, Err(Error::TooMany(_))));
    assert!(sign_in(&site, PASSWORD, [192, 0, 2, 2]).await.is_ok(), "its owner is not locked out elsewhere");
    site.clock.shift(15 * MINUTE);
    assert!(sign_in(&site, PASSWORD, HERE).await.is_ok());
}

#[tokio::test]
async fn attempts_sent_at_once_are_limited_too() {
    let (site, _) = with_account().await;
    let answers = join_all((0..25).map(|_| sign_in(&site, "wrong", HERE))).await;
    let refused_unread = answers.iter().filter(|answer| matches!(answer, Err(Error::TooMany(_)))).count();
    assert!(refused_unread >= 15, "{refused_unread}");
}

#[tokio::test]
async fn a_session_ends_by_signing_out_or_after_fourteen_days() {
    let (site, account) = with_account().await;
    let browser = |id| Session::new(id, Arc::new(sessions::Store(site.service.clone())), None);
    let signed_in = async || {
        let session = browser(None);
        sessions::start(&session, &account, "A browser").await.unwrap();
        session.save().await.unwrap();
        session.id()
    };
    let who = async |id| sessions::account(&site.service, &browser(id)).await.unwrap().map(|account| account.id);
    let (ended, kept) = (signed_in().await, signed_in().await);

    let in_flight = browser(ended);
    in_flight.insert("note", 1).await.unwrap();
    sessions::end(&browser(ended)).await.unwrap();
    in_flight.save().await.unwrap();
    assert_eq!((who(ended).await, who(kept).await), (None, Some(account.id)));

    site.clock.shift(14 * DAY);
    assert_eq!(who(kept).await, None);
}

#[tokio::test]
async fn failures_from_one_ipv6_network_count_together() {
    let (site, account) = with_account().await;
    let from = |network, host| IpAddr::from([0x2001, 0xdb8, 0, network, 0, 0, 0, host]);
    let sign_in =
        async |password: &str, from| accounts::sign_in(&site.service, &account.email, &password.into(), from).await;
    join_all((0..10).map(|host| sign_in("a wrong password", from(1, host)))).await;
    assert!(matches!(sign_in(PASSWORD, from(1, 99)).await, Err(Error::TooMany(_))));
    assert!(sign_in(PASSWORD, from(2, 99)).await.is_ok());
}
