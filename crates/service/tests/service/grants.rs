//! What a grant may cover, who sees it, and what ends it.

use plure_domain::{
    agent::Definition, area::Endpoint, audit::Action, grant::Resource, invitation::NewInvitation, layer::Audience,
};
use plure_service::{
    DAY, Error, Paging, agents,
    audit::{self, Cursor, Log},
    drafts::Then,
    grants::{self, Choices, Filter, Grant, NewToken, StartsWith},
    invitations, password_reset,
    people::{self, Bulk},
    platform,
    sample::{self, SamplePerson},
};

use crate::{
    oauth_client::{Client, bearer, error, query_of},
    support::{Caller, World, problems},
};

async fn token(person: &Caller, name: &str) -> String {
    grants::create_token(&person.cx().await, NewToken::new(name, Endpoint::Bc)).await.unwrap()
}

async fn seen_by(person: &Caller, search: &str) -> Vec<Grant> {
    let filter = Filter { search: search.to_owned(), ..Filter::default() };
    grants::list(&person.cx().await, &filter, Paging::first(50)).await.unwrap().items
}

async fn works(world: &World, token: &str) -> bool {
    bearer(&world.installation.service, token, Resource::Bc).await.is_some()
}

/// Who the tenant's log says revoked grants.
async fn revokers(administrator: &Caller) -> Vec<String> {
    let filter = audit::Filter { actions: vec![Action::GrantRevoked], ..Default::default() };
    let page = Log::of_tenant(&administrator.cx().await).unwrap().page(&filter, Cursor::Latest, 9).await.unwrap();
    page.rows.into_iter().map(|row| row.actor_name).collect()
}

/// Lets the member into the other tenant too. Returns the choice that covers it.
async fn join_other_tenant(world: &World) -> Choices {
    let (theirs, account) = (world.outsider.cx().await, world.member.account());
    let invitation = NewInvitation { email: account.email.clone(), ..NewInvitation::default() };
    invitations::accept(account, &invitations::invite(&theirs, invitation).await.unwrap().token.unwrap())
        .await
        .unwrap();
    Choices { other_tenants: [theirs.tenant().id].into(), ..Choices::default() }
}

#[tokio::test]
async fn only_an_agent_that_the_person_may_use_is_offered_or_accepted() {
    let World { installation, admin, member, outsider, .. } = World::new().await;
    let open = admin.add_agent("Open", None, |_| {}).await;
    let closed =
        admin.add_agent("Closed", None, |agent| agent.limits.audience = Audience::People([admin.id()].into())).await;
    let (below_closed, off) =
        (admin.add_agent("Below", Some(closed), |_| {}).await, admin.add_agent("Off", None, |_| {}).await);
    agents::set_disabled(&admin.cx().await, off, true).await.unwrap();
    let draft = admin.save(None, Then::Keep, |agent| agent.name = "Draft".into()).await.unwrap().subject.id();
    let theirs = outsider.add_agent("Theirs", None, |_| {}).await;

    let (client, offered) =
        (Client::public(&installation.service).await, grants::usable_agents(&member.cx().await).await.unwrap());
    assert!(offered.contains(&(open, "Open".into())));
    let choose = async |agent, lock| {
        client.approved_by(&member, &[], Choices { agent: Some(agent), lock, ..Choices::default() }).await
    };
    for agent in [closed, below_closed, off, plure_domain::AgentId(draft), theirs] {
        assert!(offered.iter().all(|(id, _)| *id != agent));
        assert_eq!(problems(choose(agent, true).await).0[0].field, "agent");
    }
    assert!(seen_by(&member, "").await.is_empty());

    for lock in [true, false] {
        let issued = client.redeem(&query_of(&choose(open, lock).await.unwrap())["code"], &[]).await.unwrap();
        let caller = bearer(&client.service, &issued.access_token, Resource::Bc).await.unwrap();
        assert_eq!((caller.agent().unwrap().id, caller.pin()), (open, lock.then_some(open)));
    }
}

#[tokio::test]
async fn a_grant_covers_only_the_persons_own_tenants_and_only_one_under_a_lock() {
    let world = World::new().await;
    let create = async |person: &Caller, choices| {
        grants::create_token(&person.cx().await, NewToken { choices, ..NewToken::new("Both", Endpoint::Bc) }).await
    };
    let (both, agent) = (join_other_tenant(&world).await, Some(world.admin.add_agent("Open", None, |_| {}).await));
    assert!(matches!(create(&world.reviewer, both.clone()).await, Err(Error::NotFound)));
    assert_eq!(
        problems(create(&world.member, Choices { agent, lock: true, ..both.clone() }).await).0[0].field,
        "other_tenants"
    );

    let token = create(&world.member, Choices { agent, ..both }).await.unwrap();
    assert_eq!(bearer(&world.installation.service, &token, Resource::Bc).await.unwrap().tenants().len(), 2);
    let elsewhere = seen_by(&world.outsider, "").await.remove(0);
    assert_eq!(elsewhere.starts_with, StartsWith::AnotherTenant);

    grants::revoke(&world.outsider.cx().await, elsewhere.id).await.unwrap();
    assert!(!works(&world, &token).await);
    assert_eq!([revokers(&world.outsider).await, revokers(&world.admin).await], [["admin"], ["Admin Center"]]);
}

#[tokio::test]
async fn super_is_for_staff_only() {
    let world = World::new().await;
    let (service, for_super) = (&world.installation.service, || NewToken::new("Support", Resource::Super));
    let (client, ask) = (Client::public(service).await, [("resource", "https://admin.example/super")]);
    assert!(matches!(client.approved_by(&world.admin, &ask, Choices::default()).await, Err(Error::NotFound)));
    assert!(matches!(grants::create_token(&world.admin.cx().await, for_super()).await, Err(Error::NotFound)));

    let person = SamplePerson { name: "Sam".into(), email: "sam@plur-e.example".into(), ..Default::default() };
    let staff = sample::create_staff(service, person).await.unwrap().as_staff().unwrap();
    assert!(grants::create_staff_token(&staff, NewToken::new("Support", Endpoint::Bc)).await.is_err());
    let agent =
        platform::agents::create(&staff, Definition { name: "Desk".into(), ..Default::default() }).await.unwrap();
    let token = grants::create_staff_token(&staff, for_super().with_agent(agent, true)).await.unwrap();
    assert_eq!(bearer(service, &token, Resource::Super).await.unwrap().pin(), Some(agent));

    let own = grants::list_for_staff(&staff, Paging::first(9)).await.unwrap().items.remove(0);
    assert_eq!(own.starts_with, StartsWith::Agent(agent, "Desk".into()));
    grants::revoke_for_staff(&staff, own.id).await.unwrap();
    assert!(bearer(service, &token, Resource::Super).await.is_none());
}

#[tokio::test]
async fn a_personal_token_needs_a_name_and_expires() {
    let world = World::new().await;
    let endless = NewToken { days: 366, ..NewToken::new(" ", Endpoint::Bc) };
    assert_eq!(problems(grants::create_token(&world.member.cx().await, endless).await).0.len(), 2);
    let token = token(&world.member, "Script").await;
    world.installation.clock.shift(29 * DAY);
    assert!(works(&world, &token).await);
    world.installation.clock.shift(DAY);
    assert!(!works(&world, &token).await && seen_by(&world.member, "").await.is_empty());
}

#[tokio::test]
async fn people_see_and_revoke_their_own_and_administrators_everyones() {
    let world = World::new().await;
    let (members, reviewers) = (token(&world.member, "Almacén").await, token(&world.reviewer, "Report").await);
    let names =
        async |person, search| Vec::from_iter(seen_by(person, search).await.into_iter().map(|grant| grant.name));
    assert_eq!(names(&world.admin, "").await, ["Report", "Almacén"]);
    assert_eq!([names(&world.admin, "ALMACEN").await, names(&world.admin, "member").await], [["Almacén"]; 2]);
    assert_eq!(names(&world.reviewer, "").await, ["Report"]);
    assert!(names(&world.reviewer, "member").await.is_empty() && names(&world.outsider, "").await.is_empty());

    let id = seen_by(&world.member, "").await[0].id;
    for stranger in [&world.reviewer, &world.outsider] {
        assert!(matches!(grants::revoke(&stranger.cx().await, id).await, Err(Error::NotFound)));
    }
    assert!(works(&world, &members).await);
    grants::revoke(&world.member.cx().await, id).await.unwrap();
    assert!(!works(&world, &members).await && works(&world, &reviewers).await);
    grants::revoke(&world.admin.cx().await, seen_by(&world.admin, "").await[0].id).await.unwrap();
    assert!(!works(&world, &reviewers).await);
    assert_eq!(revokers(&world.admin).await, ["admin", "member"]);
}

#[tokio::test]
async fn deactivation_revokes_someones_grants_in_that_tenant_for_good() {
    let world = World::new().await;
    join_other_tenant(&world).await;
    let account = sample::account_of(&world.admin.cx().await, world.member.id()).await.unwrap();
    let there = account.enter("fabrikam").unwrap();
    let elsewhere = grants::create_token(&there, NewToken::new("There", Endpoint::Bc)).await.unwrap();
    let bystander = token(&world.reviewer, "Report").await;
    let client = Client::public(&world.installation.service).await;
    let (issued, code, script) =
        (client.connect(&world.member).await, client.code(&world.member).await, token(&world.member, "Script").await);

    for change in [Bulk::Deactivate, Bulk::Reactivate] {
        people::change_all(&world.admin.cx().await, [world.member.id()].into(), change).await.unwrap();
        assert!(!client.can_call(&issued).await && !works(&world, &script).await);
        assert_eq!(
            [error(client.refresh(&issued).await), error(client.redeem(&code, &[]).await)],
            ["invalid_grant"; 2]
        );
        assert!(works(&world, &elsewhere).await && works(&world, &bystander).await);
    }
    assert_eq!(revokers(&world.admin).await, ["admin"; 3]);
}

#[tokio::test]
async fn a_password_reset_revokes_all_of_the_accounts_grants() {
    let world = World::new().await;
    let (service, choices) = (&world.installation.service, join_other_tenant(&world).await);
    let both = NewToken { choices, ..NewToken::new("Both", Endpoint::Bc) };
    let both = grants::create_token(&world.member.cx().await, both).await.unwrap();
    let bystander = token(&world.reviewer, "Report").await;

    let link = password_reset::link_for_operator(service, "member@contoso.example").await.unwrap();
    password_reset::complete(service, &link, &"a long enough password".into()).await.unwrap();
    assert!(!works(&world, &both).await && works(&world, &bystander).await);
    assert_eq!([revokers(&world.admin).await, revokers(&world.outsider).await], [["member"]; 2]);
}
