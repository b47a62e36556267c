use plure_domain::{
    invitation::{Delivery, NewInvitation},
    people::{Language, Standing},
};
use plure_service::{
    Account, DAY, Error, Paging, Result, accounts,
    invitations::{self, Invitation},
    people::{self, Bulk, Filter},
    roles,
};

use crate::support::{Caller, World, problems};

pub const PASSWORD: &str = "a long sample password";
pub const LOOPBACK: std::net::IpAddr = std::net::IpAddr::V4(std::net::Ipv4Addr::LOCALHOST);

pub fn to(email: &str) -> NewInvitation {
    NewInvitation { email: email.to_owned(), ..Default::default() }
}

async fn link(by: &Caller, new: NewInvitation) -> String {
    invitations::invite(&by.cx().await, new).await.unwrap().token.unwrap()
}

async fn follow(world: &World, token: &str) -> Result<Account> {
    invitations::accept_as_new(&world.installation.service, token, "Ana", PASSWORD.into(), Language::Spanish).await
}

/// A member of the first tenant who has [`PASSWORD`].
pub async fn joined(world: &World, email: &str) -> Account {
    follow(world, &link(&world.admin, to(email)).await).await.unwrap()
}

pub async fn pending(of: &Caller) -> Vec<Invitation> {
    invitations::list(&of.cx().await, &Filter::default(), Paging::first(50)).await.unwrap().items
}

#[tokio::test]
async fn membership_starts_on_acceptance_with_the_standing_and_the_roles_that_still_exist() {
    let world = World::new().await;
    let (kept, deleted) = (world.admin.add_role("Sales", &[]).await, world.admin.add_role("Old", &[]).await);
    let new =
        NewInvitation { standing: Standing::Reviewer, roles: [kept, deleted].into(), ..to(" Ana@Contoso.example ") };
    let token = link(&world.admin, new).await;
    roles::delete(&world.admin.cx().await, deleted).await.unwrap();
    assert_eq!(people::counts(&world.admin.cx().await).await.unwrap().active, 3);

    let account = follow(&world, &token).await.unwrap();
    let person = people::get(&world.admin.cx().await, account.id).await.unwrap().person;
    assert_eq!(
        (&*person.email, person.standing, person.roles),
        ("ana@contoso.example", Standing::Reviewer, [kept].into())
    );
    assert!(pending(&world.admin).await.is_empty());
    assert!(matches!(follow(&world, &token).await, Err(Error::NotFound)));
}

#[tokio::test]
async fn a_link_never_opens_or_changes_an_account_that_exists() {
    let world = World::new().await;
    let (service, owner) = (&world.installation.service, joined(&world, "ana@contoso.example").await);
    let (known, unknown) =
        (link(&world.outsider, to(&owner.email)).await, link(&world.outsider, to("x@y.example")).await);
    let (offer, other) =
        (invitations::offer(service, &known).await.unwrap(), invitations::offer(service, &unknown).await);
    assert_eq!(invitations::Offer { email: offer.email.clone(), ..other.unwrap() }, offer);

    let taken = invitations::accept_as_new(service, &known, "Other", "another long password".into(), Language::English);
    assert_eq!(problems(taken.await).to_string(), "No account was created. Sign in to accept this invitation.");
    let someone_else = joined(&world, "luis@contoso.example").await;
    assert!(problems(invitations::accept(&someone_else, &known).await).to_string().contains("is for ana@"));

    let owner = accounts::sign_in(service, &owner.email, &PASSWORD.into(), LOOPBACK).await.unwrap();
    assert_eq!((&*owner.name, owner.memberships().len()), ("Ana", 1));
    invitations::accept(&owner, &known).await.unwrap();
    assert_eq!(people::counts(&world.outsider.cx().await).await.unwrap().active, 2);
}

#[tokio::test]
async fn a_link_stops_working_when_resent_revoked_or_expired() {
    let world = World::new().await;
    let (cx, first) = (world.admin.cx().await, link(&world.admin, to("ana@contoso.example")).await);
    let second =
        invitations::resend(&cx, [pending(&world.admin).await[0].id].into()).await.unwrap().remove(0).token.unwrap();
    assert!(matches!(follow(&world, &first).await, Err(Error::NotFound)));
    invitations::offer(&world.installation.service, &second).await.unwrap();
    invitations::revoke(&cx, [pending(&world.admin).await[0].id].into()).await.unwrap();
    assert!(matches!(follow(&world, &second).await, Err(Error::NotFound)));

    let third = link(&world.admin, to("ana@contoso.example")).await;
    world.installation.clock.shift(7 * DAY);
    assert!(matches!(follow(&world, &third).await, Err(Error::NotFound)));
}

#[tokio::test]
async fn the_invitations_of_a_removed_or_demoted_administrator_stop_working() {
    let world = World::new().await;
    let kept = link(&world.admin, to("kept@contoso.example")).await;
    for (name, bulk) in [("removed", Bulk::Deactivate), ("demoted", Bulk::Appoint(Standing::Reviewer))] {
        let second = world.admin.add_person(name, Standing::Administrator, &[]).await;
        let token = link(&second, to("way.back@contoso.example")).await;
        people::change_all(&world.admin.cx().await, [second.id()].into(), bulk).await.unwrap();
        assert!(matches!(follow(&world, &token).await, Err(Error::NotFound)));
    }
    follow(&world, &kept).await.unwrap();
}

#[tokio::test]
async fn a_deactivated_person_cannot_be_invited_round_it() {
    let world = World::new().await;
    let cx = world.admin.cx().await;
    assert!(
        problems(invitations::invite(&cx, to("MEMBER@contoso.example")).await).to_string().contains("already belongs")
    );
    people::change_all(&cx, [world.member.id()].into(), Bulk::Deactivate).await.unwrap();
    assert!(problems(invitations::invite(&cx, to("member@contoso.example")).await).to_string().contains("Reactivate"));
}

#[tokio::test]
async fn two_who_follow_one_link_at_once_make_one_member() {
    let world = World::new().await;
    let token = link(&world.admin, to("ana@contoso.example")).await;
    let (first, second) = tokio::join!(follow(&world, &token), follow(&world, &token));
    assert!(first.is_ok() != second.is_ok());
    assert_eq!(people::counts(&world.admin.cx().await).await.unwrap().active, 4);
}

#[tokio::test]
async fn invitations_are_for_their_own_tenants_administrators() {
    let world = World::new().await;
    let foreign_role = world.outsider.add_role("Theirs", &[]).await;
    let with_foreign_role = NewInvitation { roles: [foreign_role].into(), ..to("ana@contoso.example") };
    assert_eq!(problems(invitations::invite(&world.admin.cx().await, with_foreign_role).await).0[0].field, "roles");
    link(&world.admin, to("ana@contoso.example")).await;
    let (id, outsider, reviewer) =
        (pending(&world.admin).await[0].id, world.outsider.cx().await, world.reviewer.cx().await);
    assert!(pending(&world.outsider).await.is_empty());
    assert!(matches!(invitations::resend(&outsider, [id].into()).await, Err(Error::NotFound)));
    assert!(matches!(invitations::revoke(&outsider, [id].into()).await, Err(Error::NotFound)));
    assert!(matches!(invitations::invite(&reviewer, to("x@y.example")).await, Err(Error::Forbidden(_))));
    assert!(matches!(invitations::revoke(&reviewer, [id].into()).await, Err(Error::Forbidden(_))));
    assert_eq!(pending(&world.admin).await.len(), 1);
}

#[tokio::test]
async fn a_search_is_text_and_not_a_pattern() {
    let world = World::new().await;
    link(&world.admin, NewInvitation { name: "Íñigo".into(), ..to("a_b@contoso.example") }).await;
    link(&world.admin, to("axb@contoso.example")).await;
    for (search, found) in [("a_b", 1), ("INIGO", 1), ("%", 0), ("a\0", 0), ("contoso", 2)] {
        let filter = Filter { search: search.into(), ..Default::default() };
        let page = invitations::list(&world.admin.cx().await, &filter, Paging::first(9)).await.unwrap();
        assert_eq!(page.total, found, "{search}");
    }
}

#[tokio::test]
async fn with_a_mail_server_the_inviter_gets_no_link() {
    let world = World::new().await;
    world.installation.service.enable_mail();
    assert_eq!(invitations::invite(&world.admin.cx().await, to("ana@contoso.example")).await.unwrap().token, None);
    assert_eq!(pending(&world.admin).await[0].delivery, Delivery::Queued);
}

#[tokio::test]
async fn a_search_of_any_length_is_answered() {
    let world = World::new().await;
    link(&world.admin, to("ana@contoso.example")).await;
    for search in [(0..2_000).map(|number| format!("w{number} ")).collect(), "a".repeat(60_000)] {
        let filter = people::Filter { search, ..Default::default() };
        assert!(invitations::matching(&world.admin.cx().await, &filter).await.unwrap().is_empty());
    }
}
