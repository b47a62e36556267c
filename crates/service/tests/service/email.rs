use futures_util::future::join_all;
use plure_domain::{area::Endpoint, email::Email, people::Standing, platform::Switch};
use plure_service::{DAY, Result, calls::CallContext, email, platform::switches, settings};

use crate::{
    client::{Client, assert_refused},
    support::World,
};

fn to(address: &str) -> Email {
    Email { to: vec![address.into()], subject: "Order 7".into(), body: "It has shipped.".into(), ..Default::default() }
}

async fn clear(call: &CallContext, message: Email) -> Result<email::Cleared> {
    email::clear(call, email::check(call, message).await?).await
}

async fn with_sender(domains: &str) -> (World, Client) {
    let world = World::new().await;
    let role = world.admin.add_role("Clerk", &[]).await;
    let user = world.admin.add_person("clerk", Standing::Member, &[role]).await;
    let agent = world.admin.add_agent("Notifier", None, |agent| agent.limits.send_email = true).await;
    let child = world.admin.add_agent("Child", Some(agent), |_| {}).await;
    settings::set_email_domains(&world.admin.cx().await, domains, "").await.unwrap();
    for (agent, words) in [(None, "none is active"), (Some(child), "not ticked")] {
        let call = world.client(&user, Endpoint::Bc, agent).await.call().await;
        assert_refused(clear(&call, to("ana@contoso.com")).await, words);
    }
    let client = world.client(&user, Endpoint::Bc, Some(agent)).await;
    (world, client)
}

#[tokio::test]
async fn one_recipient_outside_the_domains_refuses_it_by_domain() {
    let (_world, client) = with_sender("contoso.com, españa.es").await;
    let call = client.call().await;
    let mixed =
        Email { cc: vec!["bo@mail.contoso.com".into()], bcc: vec!["eve@other.com".into()], ..to("a@contoso.com") };
    assert_eq!(
        clear(&call, mixed).await.unwrap_err().to_string(),
        "Email to mail.contoso.com, other.com is not allowed, so nothing was sent. \
        The allowed domains are contoso.com, xn--espaa-rta.es."
    );
    assert_eq!(clear(&call, to("Ana@ESPAÑA.es")).await.unwrap().email().to, ["Ana@xn--espaa-rta.es"]);
}

#[tokio::test]
async fn it_needs_domains_and_the_servers_switch() {
    let (world, client) = with_sender("contoso.com").await;
    settings::set_email_domains(&world.admin.cx().await, "", "contoso.com").await.unwrap();
    assert_refused(clear(&client.call().await, to("a@contoso.com")).await, "allows no recipient domains");
    switches::set(&world.installation.staff_member().await, Switch::Email, false).await.unwrap();
    assert_refused(clear(&client.call().await, to("a@contoso.com")).await, "server has email disabled");
}

#[tokio::test]
async fn a_message_past_a_limit_is_refused() {
    let (_world, client) = with_sender("contoso.com").await;
    let (call, plain) = (client.call().await, to("ana@contoso.com"));
    for (message, words) in [
        (Email { bcc: vec!["bo@contoso.com".into(); 10], ..plain.clone() }, "11 recipients; the limit is 10"),
        (Email { body: "x".repeat(1 << 20), ..plain.clone() }, "at most 1 MB"),
        (Email { to: Vec::new(), cc: plain.to.clone(), ..plain.clone() }, "to: Fill this in"),
        (Email { subject: "Hi\r\nBcc: eve@other.com".into(), ..plain.clone() }, "subject: Write this on one line"),
    ] {
        assert_refused(clear(&call, message).await, words);
    }
}

#[tokio::test]
async fn the_daily_limit_holds_under_a_race_and_passes_with_the_day() {
    let (world, client) = with_sender("contoso.com").await;
    client.service.limit_emails_per_day(3);
    let send = async || clear(&client.call().await, to("ana@contoso.com")).await;
    let mut cleared: Vec<_> = join_all((0..8).map(|_| send())).await.into_iter().flatten().collect();
    assert_eq!(cleared.len(), 3);
    email::not_sent(&client.call().await, cleared.remove(0)).await.unwrap();
    send().await.unwrap();
    assert_refused(send().await, "3 emails a day");
    world.installation.clock.shift(DAY);
    send().await.unwrap();
}

#[tokio::test]
async fn a_domain_that_is_removed_between_the_check_and_the_sending_stops_it() {
    let (world, client) = with_sender("contoso.com").await;
    let call = client.call().await;
    let checked = email::check(&call, to("ana@contoso.com")).await.unwrap();
    settings::set_email_domains(&world.admin.cx().await, "other.com", "contoso.com").await.unwrap();
    assert_refused(email::clear(&call, checked).await, "Email to contoso.com is not allowed");
}
