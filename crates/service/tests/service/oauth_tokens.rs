//! Codes and tokens, and each way to misuse one.

use plure_domain::{audit::Action, grant::Resource};
use plure_service::{
    DAY, HOUR, MINUTE,
    audit::{Cursor, Filter, Log},
    grants,
};
use sea_orm::{ConnectionTrait, Statement};

use crate::{
    oauth_client::{Client, bearer, error},
    support::World,
};

async fn world() -> (World, Client) {
    let world = World::new().await;
    let client = Client::public(&world.installation.service).await;
    (world, client)
}

async fn last_action(world: &World) -> Option<Action> {
    let log = Log::of_tenant(&world.admin.cx().await).unwrap();
    log.page(&Filter::default(), Cursor::Latest, 1).await.unwrap().rows[0].action
}

#[tokio::test]
async fn an_access_token_works_on_its_own_endpoint_for_an_hour() {
    let (world, client) = world().await;
    let issued = client.connect(&world.member).await;
    let caller = bearer(&client.service, &issued.access_token, Resource::Bc).await.unwrap();
    assert_eq!((caller.person().id, caller.client()), (world.member.id(), "Editor"));
    assert_eq!(last_action(&world).await, Some(Action::ClientAuthorized));
    for elsewhere in [Resource::Crm, Resource::Mcp, Resource::Super] {
        assert!(bearer(&client.service, &issued.access_token, elsewhere).await.is_none());
    }
    assert!(bearer(&client.service, &issued.refresh_token, Resource::Bc).await.is_none());

    world.installation.clock.shift(HOUR);
    assert!(!client.can_call(&issued).await);
    assert!(client.can_call(&client.refresh(&issued).await.unwrap()).await);
}

#[tokio::test]
async fn a_code_needs_its_own_verifier_redirect_resource_and_client() {
    let (world, client) = world().await;
    let (code, wrong_verifier) = (client.code(&world.member).await, "x".repeat(43));
    for (change, refusal) in [
        (("code_verifier", ""), "invalid_request"),
        (("code_verifier", &wrong_verifier[..]), "invalid_grant"),
        (("redirect_uri", "http://localhost:4001/callback"), "invalid_grant"),
        (("resource", "https://admin.example/crm"), "invalid_target"),
        (("resource", "https://other.example/bc"), "invalid_target"),
        (("grant_type", "password"), "unsupported_grant_type"),
        (("code", "unknown"), "invalid_grant"),
    ] {
        assert_eq!(error(client.redeem(&code, &[change]).await), refusal, "{change:?}");
    }
    assert_eq!(error(client.redeem(&code, &[("code", &code), ("code", &code)]).await), "invalid_request");
    assert_eq!(error(Client::public(&client.service).await.redeem(&code, &[]).await), "invalid_grant");

    // None of that has spent it.
    assert!(client.redeem(&code, &[("resource", "https://admin.example/bc/")]).await.is_ok());
}

#[tokio::test]
async fn a_code_expires() {
    let (world, client) = world().await;
    let code = client.code(&world.member).await;
    world.installation.clock.shift(5 * MINUTE);
    assert_eq!(error(client.redeem(&code, &[]).await), "invalid_grant");
}

#[tokio::test]
async fn a_reused_code_revokes_what_it_gave_but_only_with_its_verifier() {
    let (world, client) = world().await;
    let code = client.code(&world.member).await;
    let issued = client.redeem(&code, &[]).await.unwrap();
    assert_eq!(error(client.redeem(&code, &[("code_verifier", &"x".repeat(43))]).await), "invalid_grant");
    assert!(client.can_call(&issued).await);

    assert_eq!(error(client.redeem(&code, &[]).await), "invalid_grant");
    assert!(!client.can_call(&issued).await);
    assert_eq!(error(client.refresh(&issued).await), "invalid_grant");
    assert_eq!(last_action(&world).await, Some(Action::GrantRevokedForReuse));
}

#[tokio::test]
async fn of_two_redemptions_at_once_only_one_succeeds() {
    let (world, client) = world().await;
    let code = client.code(&world.member).await;
    let (first, second) = tokio::join!(client.redeem(&code, &[]), client.redeem(&code, &[]));
    assert_ne!(first.is_ok(), second.is_ok());
}

#[tokio::test]
async fn two_refreshes_at_once_keep_the_person_signed_in_whichever_answer_is_kept() {
    let (world, client) = world().await;
    for kept in 0..2 {
        let issued = client.connect(&world.member).await;
        let (first, second) = tokio::join!(client.refresh(&issued), client.refresh(&issued));
        let twins = [first.unwrap(), second.unwrap()];
        assert!(client.can_call(&twins[0]).await && client.can_call(&twins[1]).await);

        world.installation.clock.shift(HOUR);
        let next = client.refresh(&twins[kept]).await.unwrap();
        assert!(client.can_call(&next).await);

        // The twin that was not kept does not live on beside it.
        world.installation.clock.shift(2 * MINUTE);
        assert_eq!(error(client.refresh(&twins[1 - kept]).await), "invalid_grant");
        assert!(!client.can_call(&next).await);
    }
}

#[tokio::test]
async fn a_refresh_token_that_comes_back_later_revokes_the_grant() {
    let (world, client) = world().await;
    let (first, bystander) = (client.connect(&world.member).await, client.connect(&world.member).await);
    let second = client.refresh(&first).await.unwrap();
    assert_ne!(first.refresh_token, second.refresh_token);

    world.installation.clock.shift(2 * MINUTE);
    assert_eq!(error(Client::public(&client.service).await.refresh(&first).await), "invalid_grant");
    assert!(client.can_call(&second).await, "another client cannot end it");
    assert_eq!(error(client.refresh(&first).await), "invalid_grant");
    assert!(!client.can_call(&second).await && client.can_call(&bystander).await);
    assert_eq!(error(client.refresh(&second).await), "invalid_grant");
    assert_eq!(last_action(&world).await, Some(Action::GrantRevokedForReuse));
}

#[tokio::test]
async fn a_client_gives_up_its_own_grant_by_either_token() {
    let (world, client) = world().await;
    let (one, other) = (client.connect(&world.member).await, client.connect(&world.member).await);
    Client::public(&client.service).await.revoke(&one.access_token).await;
    client.revoke("unknown").await;
    assert!(client.can_call(&one).await);

    client.revoke(&one.access_token).await;
    client.revoke(&other.refresh_token).await;
    assert_eq!(error(client.refresh(&one).await), "invalid_grant");
    assert!(!client.can_call(&other).await);
    assert_eq!(last_action(&world).await, Some(Action::GrantGivenUp));
}

#[tokio::test]
async fn a_grant_lasts_while_it_is_refreshed_and_housekeeping_removes_the_rest() {
    let (world, client) = world().await;
    let (busy, idle) = (client.connect(&world.member).await, client.connect(&world.member).await);
    let never_authorized = Client::public(&client.service).await;
    world.installation.clock.shift(20 * DAY);
    let busy = client.refresh(&busy).await.unwrap();
    world.installation.clock.shift(20 * DAY);
    assert_eq!(error(client.refresh(&idle).await), "invalid_grant");

    grants::purge_expired(&client.service).await.unwrap();
    let db = world.installation.raw().await;
    for (table, left) in
        [("clients", 1), ("grants", 1), ("refresh_tokens", 1), ("access_tokens", 0), ("authorization_codes", 0)]
    {
        let all = Statement::from_string(db.get_database_backend(), format!("SELECT 1 FROM {table}"));
        assert_eq!(db.query_all_raw(all).await.unwrap().len(), left, "{table}");
    }
    assert!(never_authorized.ask(&[]).await.is_err());
    assert!(client.refresh(&busy).await.is_ok());
}
