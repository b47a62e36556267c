use plure_domain::draft::Subject;
use plure_service::{
    agents,
    drafts::{self, Start, Then},
    trash, versions,
};

use crate::{
    checks::{agent_of, only_sections},
    support::World,
};

#[tokio::test]
async fn a_rollback_is_a_new_version_that_keeps_the_parent_and_the_disable() {
    let World { installation: _site, admin, .. } = World::new().await;
    let parent = admin.add_agent("Parent", None, only_sections(&["sales"])).await;
    let agent = admin.add_agent("Quotes", None, |agent| agent.instructions = "First".into()).await;
    admin.change_agent(agent, |agent| (agent.instructions, agent.parent) = ("Second".into(), Some(parent))).await;
    agents::set_disabled(&admin.cx().await, agent, true).await.unwrap();

    let rollback = admin.start(Start::Rollback(Subject::Agent(agent), 1)).await.unwrap();
    assert_eq!(admin.approve(rollback).await.unwrap(), 3);
    let now = admin.agent(agent).await;
    assert_eq!((now.definition.instructions.as_str(), now.parent(), now.disabled), ("First", Some(parent), true));
    assert_eq!(admin.sections(agent).await, ["sales"]);
    let second = versions::content(&admin.cx().await, Subject::Agent(agent), 2).await.unwrap().unwrap();
    assert_eq!(second.agent().unwrap().instructions, "Second");
}

#[tokio::test]
async fn a_rollback_passes_todays_checks() {
    let World { installation: site, admin, .. } = World::new().await;
    let parent = admin.add_agent("Parent", None, |_| {}).await;
    let child = admin.add_agent("Child", Some(parent), only_sections(&["sales", "finance"])).await;
    admin.change_agent(child, only_sections(&["sales"])).await;
    admin.change_agent(parent, only_sections(&["sales"])).await;
    let rollback = admin.start(Start::Rollback(Subject::Agent(child), 1)).await.unwrap();
    assert_eq!(
        site.refusal(admin.approve(rollback)).await,
        "skills_bc: Not allowed by parent: Parent does not allow Finance."
    );
}

#[tokio::test]
async fn there_is_no_rollback_to_an_unknown_version_or_in_the_trash() {
    let World { installation: site, admin, .. } = World::new().await;
    let agent = admin.add_agent("Quotes", None, |_| {}).await;
    for number in [-1, 0, 2] {
        site.assert_not_found(admin.start(Start::Rollback(Subject::Agent(agent), number))).await;
    }
    trash::delete(&admin.cx().await, agent).await.unwrap();
    site.assert_not_found(admin.start(Start::Rollback(Subject::Agent(agent), 1))).await;
}

#[tokio::test]
async fn a_duplicate_keeps_the_limits_of_the_overlay_and_of_the_ancestors() {
    let World { installation: site, admin, .. } = World::new().await;
    let (mobile, sales) = (admin.agent_named("Mobile").await, admin.agent_named("Sales").await);
    admin.change_agent(sales, only_sections(&["sales", "customers"])).await;
    assert!(site.refusal(admin.start(Start::Duplicate(sales, "sales".into()))).await.starts_with("name: There is"));
    let copy = admin.start(Start::Duplicate(sales, "Quotes".into())).await.unwrap();
    admin.approve(copy).await.unwrap();
    assert_eq!(admin.sections(agent_of(copy)).await, ["sales", "customers"]);
    admin.change_agent(mobile, only_sections(&["sales", "items"])).await;
    assert_eq!(admin.sections(agent_of(copy)).await, ["sales"]);
    assert!(admin.agent(agent_of(copy)).await.system.is_none());
}

#[tokio::test]
async fn an_overlay_only_narrows_and_removing_it_is_reviewed_as_a_gain() {
    let World { installation: site, admin, outsider, .. } = World::new().await;
    let sales = admin.agent_named("Sales").await;
    assert!(
        site.refusal(admin.save(Some(sales), Then::Keep, only_sections(&["finance"]))).await.starts_with("skills_bc:")
    );
    let fixed = "A system agent cannot be renamed or moved. Duplicate it instead.";
    assert_eq!(site.refusal(admin.save(Some(sales), Then::Keep, |agent| agent.name = "Ours".into())).await, fixed);
    assert_eq!(site.refusal(admin.save(Some(sales), Then::Keep, |agent| agent.parent = None)).await, fixed);
    assert!(
        site.refusal(trash::delete(&admin.cx().await, sales)).await.starts_with("A system agent cannot be deleted")
    );

    admin.change_agent(sales, only_sections(&["sales"])).await;
    assert_eq!(admin.sections(sales).await, ["sales"]);
    assert_eq!(outsider.sections(outsider.agent_named("Sales").await).await, ["sales", "customers", "items"]);

    let removal = admin.start(Start::RemoveOverlay(sales)).await.unwrap();
    assert!(drafts::review(&admin.cx().await, removal.draft).await.unwrap().diff.unwrap().has_gains());
    admin.approve(removal).await.unwrap();
    assert!(!admin.agent(sales).await.is_customised());
    assert_eq!(admin.sections(sales).await, ["sales", "customers", "items"]);
}
