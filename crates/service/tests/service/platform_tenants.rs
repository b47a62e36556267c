use plure_domain::{
    TenantId,
    agent::Definition,
    draft::Subject,
    invitation::NewInvitation,
    people::{Language, Standing},
    platform::Switch,
    tenant::NewTenant,
    text::Search,
};
use plure_service::{
    Paging, agents,
    drafts::{Start, Then},
    invitations,
    platform::{self, switches, tenants},
    settings,
};

use crate::{
    support::World,
    trash::{delete, restore},
};

fn invitation(email: &str) -> NewInvitation {
    NewInvitation { email: email.into(), ..Default::default() }
}

fn named(name: &str) -> NewTenant {
    NewTenant { name: name.into(), slug: String::new() }
}

#[tokio::test]
async fn a_tenant_is_created_with_an_invitation_for_its_first_administrator() {
    let World { installation: site, .. } = World::new().await;
    let staff = site.staff_member().await;
    let create = |name, email| tenants::create(&staff, named(name), invitation(email));
    assert!(site.refusal(create("Núñez", "nobody")).await.starts_with("email:"));
    assert_eq!(site.refusal(create("Contoso", "a@a.example")).await, "slug: Another tenant already uses “contoso”.");

    let (slug, mistyped) = create("Núñez", "typo@nunez.example").await.unwrap();
    let found = tenants::list(&staff, &Search::new("NUNEZ"), Paging::first(9)).await.unwrap().items;
    assert_eq!((found.len(), found[0].has_people), (1, false));
    let invited = tenants::invite_again(&staff, found[0].id, invitation("ana@nunez.example")).await.unwrap();
    assert_eq!(tenants::get(&staff, &slug).await.unwrap().invited.unwrap().0, "ana@nunez.example");
    site.assert_not_found(invitations::offer(&site.service, &mistyped.token.unwrap())).await;

    let (token, password) = (invited.token.unwrap(), "a long enough password".into());
    let account = invitations::accept_as_new(&site.service, &token, "Ana", password, Language::Spanish).await.unwrap();
    assert_eq!(account.enter("nunez").unwrap().standing(), Standing::Administrator);
    assert!(
        tenants::list(&staff, &Search::default(), Paging::first(9))
            .await
            .unwrap()
            .items
            .iter()
            .all(|each| each.has_people)
    );
    let intruding = tenants::invite_again(&staff, found[0].id, invitation("staff@plure.example"));
    assert!(site.refusal(intruding).await.contains("already has an administrator"));
    assert_eq!(site.last_logged(TenantId::PLATFORM, 2).await[0], "staff tenant.created Núñez");
    site.assert_not_found(tenants::get(&staff, "a\0b")).await;
}

#[tokio::test]
async fn a_suspension_stops_even_a_request_under_way_and_gives_its_reason() {
    let World { installation: site, admin, outsider, .. } = World::new().await;
    let (staff, under_way, sales) = (site.staff_member().await, admin.cx().await, admin.agent_named("Sales").await);
    let tenant = under_way.tenant().id;
    assert_eq!(site.refusal(tenants::suspend(&staff, tenant, " ")).await, "reason: Fill this in.");
    tenants::suspend(&staff, tenant, "Unpaid.").await.unwrap();
    assert_eq!(under_way.refreshed().await.err().unwrap().to_string(), "Plur-e has suspended contoso: Unpaid.");
    site.assert_forbidden(agents::set_disabled(&under_way, sales, true)).await;
    outsider.add_role("Unaffected", &[]).await;

    tenants::lift_suspension(&staff, tenant).await.unwrap();
    for chain in [tenant, TenantId::PLATFORM] {
        assert_eq!(
            site.last_logged(chain, 2).await,
            ["staff tenant.suspended contoso", "staff tenant.suspension_lifted contoso"]
        );
    }
    agents::set_disabled(&under_way, sales, true).await.unwrap();
}

#[tokio::test]
async fn nothing_that_a_tenant_does_gets_round_a_disable_by_staff() {
    let World { installation: site, admin, outsider, .. } = World::new().await;
    let (staff, tenant) = (site.staff_member().await, admin.tenant_id().await);
    let parent = admin.add_agent("Parent", None, |_| {}).await;
    let child = admin.add_agent("Child", Some(parent), |_| {}).await;
    let drafted_move = admin.save(Some(child), Then::Keep, |agent| agent.parent = None).await.unwrap();
    site.assert_not_found(tenants::disable_agent(&staff, outsider.tenant_id().await, parent, "Abuse.")).await;
    tenants::disable_agent(&staff, tenant, parent, "Abuse.").await.unwrap();
    assert_eq!(site.last_logged(tenant, 1).await, ["staff agent.staff_disabled Parent"]);

    assert!(site.refusal(admin.approve(drafted_move)).await.starts_with("parent: Plur-e has disabled Parent"));
    assert!(site.refusal(admin.start(Start::Duplicate(child, "Copy".into()))).await.contains("cannot be duplicated"));
    agents::set_disabled(&admin.cx().await, parent, true).await.unwrap();
    agents::set_disabled(&admin.cx().await, parent, false).await.unwrap();
    admin.change_agent(parent, |agent| agent.name = "Renamed".into()).await;
    admin.approve(admin.start(Start::Rollback(Subject::Agent(parent), 1)).await.unwrap()).await.unwrap();
    assert_eq!(admin.block_on(child).await.as_deref(), Some("Abuse."));

    for id in [child, parent] {
        delete(&admin, id).await.unwrap();
    }
    restore(&admin, child, "Child", Some(None)).await.unwrap();
    restore(&admin, parent, "Parent", None).await.unwrap();
    for id in [child, parent] {
        assert_eq!(admin.block_on(id).await.as_deref(), Some("Abuse."));
    }

    tenants::lift_disable(&staff, tenant, parent).await.unwrap();
    assert_eq!((admin.block_on(parent).await, admin.agent(parent).await.disabled), (None, true));
}

#[tokio::test]
async fn a_disable_reaches_a_sub_agent_that_was_already_in_the_trash() {
    let World { installation: site, admin, .. } = World::new().await;
    let parent = admin.add_agent("Parent", None, |_| {}).await;
    let child = admin.add_agent("Child", Some(parent), |_| {}).await;
    delete(&admin, child).await.unwrap();
    tenants::disable_agent(&site.staff_member().await, admin.tenant_id().await, parent, "Abuse.").await.unwrap();
    delete(&admin, parent).await.unwrap();
    restore(&admin, child, "Child", Some(None)).await.unwrap();
    assert_eq!(admin.block_on(child).await.as_deref(), Some("Abuse."));
}

#[tokio::test]
async fn a_switch_changes_alone_and_tenants_see_it() {
    let World { installation: site, admin, .. } = World::new().await;
    let staff = site.staff_member().await;
    switches::set(&staff, Switch::Email, false).await.unwrap();
    site.unchanged_by(switches::set(&staff, Switch::Email, false)).await.unwrap();
    assert_eq!(switches::list(&staff).await.unwrap(), [(Switch::Email, false), (Switch::Runner, true)]);
    assert!(!settings::get(&admin.cx().await).await.unwrap().email_enabled);
    assert_eq!(site.last_logged(TenantId::PLATFORM, 9).await, ["staff platform.email_off Email from agents"]);
}

#[tokio::test]
async fn platform_agents_are_staffs_own_and_have_no_sub_agents() {
    let World { installation: site, admin, .. } = World::new().await;
    let staff = site.staff_member().await;
    let named = |name: &str| Definition { name: name.into(), ..Definition::default() };
    let id = platform::agents::create(&staff, named("Support")).await.unwrap();
    assert!(admin.sees().await.agent(id).is_none());
    assert_eq!(
        site.refusal(platform::agents::create(&staff, Definition { parent: Some(id), ..named("SUPPORT") })).await,
        "parent: Platform agents have no sub-agents.\nname: There is already an agent named “Support”."
    );
    platform::agents::update(&staff, id, 1, named("Help desk")).await.unwrap();
    assert!(site.refusal(platform::agents::update(&staff, id, 1, named("Older tab"))).await.starts_with("seen:"));
    platform::agents::set_disabled(&staff, id, true).await.unwrap();
    assert!(platform::agents::list(&staff).await.unwrap()[0].disabled);
    platform::agents::delete(&staff, id).await.unwrap();
    site.assert_not_found(platform::agents::get(&staff, id)).await;
    insta::assert_snapshot!(site.last_logged(TenantId::PLATFORM, 9).await.join("\n"), @r"
    staff platform.agent_created Support
    staff platform.agent_changed Help desk
    staff platform.agent_disabled Help desk
    staff platform.agent_deleted Help desk
    ");
}
