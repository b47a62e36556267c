use plure_domain::{
    RoleId,
    area::{Endpoint, Level},
    layer::{Audience, Layer},
    people::Standing,
    role::{Role, RoleDefinition},
};
use plure_service::{
    Approval,
    drafts::Then,
    roles::{self, Updated},
};

use crate::support::{Caller, World};

async fn with_level(admin: &Caller, id: RoleId, area: &str, level: Level) -> Role {
    let mut role = admin.sees().await.role(id).unwrap().clone();
    role.definition.levels.insert(area.into(), level);
    role
}

#[tokio::test]
async fn a_role_has_a_unique_name_a_fixed_endpoint_and_only_that_endpoints_areas() {
    let World { installation: site, admin, .. } = World::new().await;
    let (id, cx) = (admin.add_role("Sales", &[]).await, admin.cx().await);
    let twin = roles::create(&cx, RoleDefinition::starting(" SALES", Endpoint::Crm));
    assert_eq!(site.refusal(twin).await, "name: There is already a role named “Sales”.");
    let foreign = with_level(&admin, id, "crm_leads", Level::Read).await;
    assert!(site.refusal(roles::update(&cx, vec![foreign.clone()], None)).await.starts_with("levels: “crm_leads”"));
    let moved = Role { definition: RoleDefinition { endpoint: Endpoint::Crm, ..foreign.definition }, ..foreign };
    assert!(site.refusal(roles::update(&cx, vec![moved], None)).await.starts_with("endpoint:"));
}

#[tokio::test]
async fn an_edit_shows_who_gains_and_holds_only_for_the_people_shown() {
    let World { installation: site, admin, .. } = World::new().await;
    let id = admin.add_role("Sales", &[("bc_sales", Level::Read)]).await;
    admin.add_person("seller", Standing::Member, &[id]).await;
    let (cx, wider) = (admin.cx().await, vec![with_level(&admin, id, "bc_sales", Level::Write).await]);
    assert_eq!(site.unchanged_by(roles::update(&cx, wider.clone(), None)).await.unwrap(), Updated::NeedsApproval);
    let shown = roles::preview(&cx, wider.clone()).await.unwrap();
    assert_eq!(shown.people().iter().map(|(person, _)| &person.name).collect::<Vec<_>>(), ["seller"]);

    admin.add_person("newcomer", Standing::Member, &[id]).await;
    assert!(site.refusal(roles::update(&cx, wider.clone(), Some(Approval::of(&shown)))).await.starts_with("digest:"));
    let shown = roles::preview(&admin.cx().await, wider.clone()).await.unwrap();
    assert_eq!(roles::update(&cx, wider, Some(Approval::of(&shown))).await.unwrap(), Updated::Saved);
    let details = site.last_details(cx.tenant().id).await;
    assert_eq!([&details["before"]["levels"]["bc_sales"], &details["after"]["levels"]["bc_sales"]], ["read", "write"]);
}

#[tokio::test]
async fn one_stale_role_keeps_a_whole_matrix_from_being_saved() {
    let World { installation: site, admin, .. } = World::new().await;
    let (a, b, cx) = (admin.add_role("A", &[]).await, admin.add_role("B", &[]).await, admin.cx().await);
    let old_tab = vec![
        with_level(&admin, a, "bc_sales", Level::Read).await,
        with_level(&admin, b, "bc_sales", Level::Read).await,
    ];
    roles::update(&cx, vec![with_level(&admin, b, "bc_items", Level::Read).await], None).await.unwrap();
    assert!(site.refusal(roles::update(&cx, old_tab, None)).await.starts_with("seen:"));
}

#[tokio::test]
async fn a_role_in_use_cannot_be_deleted_and_the_refusal_names_its_users() {
    let World { installation: site, admin, .. } = World::new().await;
    let (used, cx) = (admin.add_role("Used", &[]).await, admin.cx().await);
    admin.add_agent("Published", None, |agent| agent.limits.audience = Audience::Roles([used].into())).await;
    admin
        .save(None, Then::Keep, |agent| (agent.name, agent.limits.roles) = ("Drafted".into(), Layer::only([used])))
        .await
        .unwrap();
    insta::assert_snapshot!(site.refusal(roles::delete(&cx, used)).await, @r"
    Used is listed by Published. Take it out there first.
    Used is listed by open drafts of Drafted. Take it out there first.
    ");
}

#[tokio::test]
async fn a_deleted_role_leaves_its_holders_and_grants_nothing_to_a_restored_agent() {
    let World { installation: site, admin, .. } = World::new().await;
    let id = admin.add_role("Sales", &[("bc_sales", Level::Write)]).await;
    let seller = admin.add_person("seller", Standing::Member, &[id]).await;
    let agent = admin.add_agent("Quotes", None, |agent| agent.limits.roles = Layer::only([id])).await;
    crate::trash::delete(&admin, agent).await.unwrap();
    roles::delete(&admin.cx().await, id).await.unwrap();
    assert_eq!(site.last_logged(admin.tenant_id().await, 1).await, ["admin role.deleted Sales"]);
    assert!(admin.sees().await.people.get(seller.id()).unwrap().roles.is_empty());
    crate::trash::restore(&admin, agent, "Quotes", None).await.unwrap();
    assert_eq!(admin.sections(agent).await, [""; 0]);
}
