use plure_domain::{
    AgentId,
    draft::{DraftState, Subject},
};
use plure_service::{
    DAY, MINUTE, Paging, Result,
    drafts::{self, Start, Then},
    trash::{self, Restoration},
    versions,
};

use crate::{
    checks::only_sections,
    support::{Caller, World},
};

pub async fn delete(admin: &Caller, id: AgentId) -> Result<()> {
    trash::delete(&admin.cx().await, id).await
}

pub async fn restore(admin: &Caller, id: AgentId, name: &str, new_parent: Option<Option<AgentId>>) -> Result<()> {
    trash::restore(&admin.cx().await, id, Restoration { name: name.into(), new_parent }).await
}

#[tokio::test]
async fn only_an_agent_without_sub_agents_can_be_deleted() {
    let World { installation: site, admin, .. } = World::new().await;
    let parent = admin.add_agent("Parent", None, |_| {}).await;
    for name in ["B", "A"] {
        admin.add_agent(name, Some(parent), |_| {}).await;
    }
    assert_eq!(site.refusal(delete(&admin, parent)).await, "Parent has 2 sub-agents: A, B. Move or delete them first.");
}

#[tokio::test]
async fn a_restored_agent_comes_back_disabled_with_its_versions_and_a_free_name() {
    let World { installation: site, admin, .. } = World::new().await;
    let agent = admin.add_agent("Quotes", None, |_| {}).await;
    let open = admin.save(Some(agent), Then::Submit, only_sections(&["sales"])).await.unwrap();
    delete(&admin, agent).await.unwrap();
    assert_eq!(drafts::review(&admin.cx().await, open.draft).await.unwrap().summary.state, DraftState::Withdrawn);

    admin.add_agent("quotes", None, |_| {}).await;
    assert_eq!(
        site.refusal(restore(&admin, agent, "Quotes", None)).await,
        "name: There is already an agent named “quotes”."
    );
    restore(&admin, agent, "Old quotes", None).await.unwrap();
    assert!(admin.agent(agent).await.disabled);
    let first = versions::content(&admin.cx().await, Subject::Agent(agent), 1).await.unwrap().unwrap();
    assert_eq!(first.name(), "Quotes");
    assert_eq!(site.last_logged(admin.tenant_id().await, 1).await, ["admin agent.restored Old quotes"]);
}

#[tokio::test]
async fn an_orphan_asks_for_a_parent_and_keeps_its_old_ancestors_limits_even_through_a_rollback() {
    let World { installation: site, admin, .. } = World::new().await;
    let parent = admin.add_agent("Parent", None, only_sections(&["sales"])).await;
    let child = admin.add_agent("Child", Some(parent), |agent| agent.description = "First".into()).await;
    admin.change_agent(child, |agent| agent.description = "Second".into()).await;
    delete(&admin, child).await.unwrap();
    assert!(site.refusal(restore(&admin, child, "Child", Some(None))).await.starts_with("parent: It goes back under"));
    delete(&admin, parent).await.unwrap();
    assert!(
        site.refusal(restore(&admin, child, "Child", None)).await.starts_with("parent: That parent agent no longer")
    );

    restore(&admin, child, "Child", Some(None)).await.unwrap();
    assert_eq!(admin.sections(child).await, ["sales"]);
    admin.approve(admin.start(Start::Rollback(Subject::Agent(child), 1)).await.unwrap()).await.unwrap();
    assert_eq!(admin.sections(child).await, ["sales"]);
}

#[tokio::test]
async fn the_trash_keeps_an_agent_for_thirty_days() {
    let World { installation: site, admin, .. } = World::new().await;
    let agent = admin.add_agent("Quotes", None, |_| {}).await;
    let listed = async || trash::list(&admin.cx().await, Paging::first(9)).await.unwrap().total;
    delete(&admin, agent).await.unwrap();
    site.clock.shift(30 * DAY - 5 * MINUTE);
    site.unchanged_by(trash::purge_expired(&site.service)).await.unwrap();
    assert_eq!(listed().await, 1);

    site.clock.shift(5 * MINUTE);
    assert_eq!(listed().await, 0);
    site.assert_not_found(restore(&admin, agent, "Quotes", None)).await;
    trash::purge_expired(&site.service).await.unwrap();
    assert_eq!(site.last_logged(admin.tenant_id().await, 1).await, ["Admin Center agent.purged Quotes"]);
    site.unchanged_by(trash::purge_expired(&site.service)).await.unwrap();
}
