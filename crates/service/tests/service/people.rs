use plure_domain::people::Standing;
use plure_service::{
    Error, Paging, accounts,
    people::{self, Bulk, Filter},
    settings::{self, TwoPerson},
};

use crate::{
    invitations::{LOOPBACK, PASSWORD, joined},
    support::{Caller, World, problems},
};

async fn names(caller: &Caller, filter: Filter) -> Vec<String> {
    let page = people::list(&caller.cx().await, &filter, Paging::first(50)).await.unwrap();
    page.items.into_iter().map(|person| person.name).collect()
}

#[tokio::test]
async fn roles_are_given_and_taken_in_bulk_and_filter_the_list() {
    let World { admin, reviewer, member, installation: _keep, .. } = World::new().await;
    let role = admin.add_role("Sales", &[]).await;
    let holders = || Filter { role: Some(role), ..Default::default() };
    let cx = admin.cx().await;
    assert_eq!(people::change_all(&cx, [member.id()].into(), Bulk::AddRole(role)).await.unwrap(), 1);
    assert_eq!(people::change_all(&cx, [member.id(), reviewer.id()].into(), Bulk::AddRole(role)).await.unwrap(), 1);
    assert_eq!(names(&admin, holders()).await, ["member", "reviewer"]);
    assert_eq!(names(&admin, Filter { standing: Some(Standing::Reviewer), ..holders() }).await, ["reviewer"]);
    people::change_all(&cx, [reviewer.id()].into(), Bulk::RemoveRole(role)).await.unwrap();
    assert_eq!(names(&admin, holders()).await, ["member"]);
}

#[tokio::test]
async fn another_tenants_people_and_roles_do_not_exist() {
    let World { admin, reviewer, member, outsider, installation: _keep } = World::new().await;
    let (cx, theirs) = (admin.cx().await, outsider.add_role("Theirs", &[]).await);
    assert!(names(&admin, Filter { search: "fabrikam".into(), ..Default::default() }).await.is_empty());
    assert!(matches!(people::get(&cx, outsider.id()).await, Err(Error::NotFound)));
    let mixed = people::change_all(&cx, [member.id(), outsider.id()].into(), Bulk::Deactivate).await;
    assert!(matches!(mixed, Err(Error::NotFound)));
    assert!(matches!(people::change_all(&cx, [member.id()].into(), Bulk::AddRole(theirs)).await, Err(Error::NotFound)));
    let promoted = Bulk::Appoint(Standing::Administrator);
    let by_reviewer = people::change_all(&reviewer.cx().await, [reviewer.id()].into(), promoted).await;
    assert!(matches!(by_reviewer, Err(Error::Forbidden(_))));
    assert_eq!(names(&admin, Filter::default()).await, ["admin", "member", "reviewer"]);
}

#[tokio::test]
async fn a_deactivated_person_is_shut_out_until_reactivated() {
    let world = World::new().await;
    let (ana, cx) = (joined(&world, "ana@contoso.example").await, world.admin.cx().await);
    let open_tab = ana.enter("contoso").unwrap();
    let sign_in = async || {
        let account = accounts::sign_in(&world.installation.service, &ana.email, &PASSWORD.into(), LOOPBACK).await;
        account.unwrap().enter("contoso")
    };
    people::change_all(&cx, [ana.id].into(), Bulk::Deactivate).await.unwrap();
    assert!(matches!(sign_in().await, Err(Error::NotFound)));
    assert!(matches!(open_tab.refreshed().await, Err(Error::NotFound)));
    assert_eq!(names(&world.admin, Filter { deactivated: true, ..Default::default() }).await, ["Ana"]);
    assert!(names(&world.outsider, Filter { deactivated: true, ..Default::default() }).await.is_empty());
    people::change_all(&cx, [ana.id].into(), Bulk::Reactivate).await.unwrap();
    assert_eq!(sign_in().await.unwrap().standing(), Standing::Member);
}

#[tokio::test]
async fn the_last_administrator_stays() {
    let World { admin, installation: _keep, .. } = World::new().await;
    let (cx, former) = (admin.cx().await, admin.add_person("former", Standing::Administrator, &[]).await);
    let both = people::change_all(&cx, [admin.id(), former.id()].into(), Bulk::Deactivate).await;
    assert!(problems(both).to_string().contains("no active administrator"));
    people::change_all(&cx, [former.id()].into(), Bulk::Deactivate).await.unwrap();
    for bulk in [Bulk::Deactivate, Bulk::Appoint(Standing::Reviewer)] {
        let refusal = problems(people::change_all(&cx, [admin.id()].into(), bulk).await);
        assert!(refusal.to_string().contains("no active administrator"));
    }
    assert_eq!(admin.cx().await.standing(), Standing::Administrator);
}

#[tokio::test]
async fn of_two_administrators_who_race_to_leave_or_to_remove_each_other_one_remains() {
    for each_other in [false, true] {
        let World { admin, reviewer, installation: _keep, .. } = World::new().await;
        let second = admin.add_person("second", Standing::Administrator, &[]).await;
        let (a, b) = (admin.cx().await, second.cx().await);
        let (of_a, of_b) = if each_other { (b.user(), a.user()) } else { (a.user(), b.user()) };
        let (first, other) = tokio::join!(
            people::change_all(&a, [of_a].into(), Bulk::Deactivate),
            people::change_all(&b, [of_b].into(), Bulk::Appoint(Standing::Member))
        );
        assert!(first.is_ok() != other.is_ok());
        let policy = reviewer.cx().await.policy().await.unwrap();
        assert_eq!(policy.people.all().iter().filter(|person| person.standing == Standing::Administrator).count(), 1);
    }
}

#[tokio::test]
async fn the_two_person_rule_keeps_two_approvers() {
    let World { admin, reviewer, member, installation: _keep, .. } = World::new().await;
    let cx = admin.cx().await;
    settings::change_two_person_rule(&cx, TwoPerson::TurnOn).await.unwrap();
    for bulk in [Bulk::Deactivate, Bulk::Appoint(Standing::Member)] {
        assert!(
            problems(people::change_all(&cx, [reviewer.id()].into(), bulk).await).to_string().contains("two-person")
        );
    }
    people::change_all(&cx, [member.id()].into(), Bulk::Appoint(Standing::Reviewer)).await.unwrap();
    people::change_all(&cx, [reviewer.id()].into(), Bulk::Deactivate).await.unwrap();
}

#[tokio::test]
async fn an_edit_from_a_stale_tab_is_refused() {
    let World { admin, member, installation: _keep, .. } = World::new().await;
    let (role, cx) = (admin.add_role("Sales", &[]).await, admin.cx().await);
    let seen = people::get(&cx, member.id()).await.unwrap().seen();
    people::edit(&cx, member.id(), Standing::Member, [role].into(), &seen).await.unwrap();
    assert_eq!(problems(people::edit(&cx, member.id(), Standing::Reviewer, [].into(), &seen).await).0[0].field, "seen");
    assert_eq!(people::get(&cx, member.id()).await.unwrap().person.roles, [role].into());
}
