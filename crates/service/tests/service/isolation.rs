//! Another tenant's object answers exactly like one that does not exist.

use plure_domain::{
    RoleId, SkillId,
    agent::Definition,
    draft::Subject,
    layer::{Audience, Layer},
};
use plure_service::{
    Approval, Paging, agents,
    drafts::{self, Edit, Start, Then},
    roles, sample, sidebar, skills, trash, versions,
};

use crate::support::World;

#[tokio::test]
async fn every_operation_on_another_tenants_id_is_not_found() {
    let World { installation: site, admin, outsider, .. } = World::new().await;
    let (role, agent) = (admin.add_role("Sales", &[]).await, admin.add_agent("Quotes", None, |_| {}).await);
    let skill = SkillId(admin.add_skill("returns", Then::Publish).await.subject.id());
    let draft = admin.save(Some(agent), Then::Submit, |agent| agent.category = "A".into()).await.unwrap().draft;
    let deleted = admin.add_agent("Deleted", None, |_| {}).await;
    crate::trash::delete(&admin, deleted).await.unwrap();
    let (ours, system, cx) = (admin.sees().await, admin.agent_named("Sales").await, &outsider.cx().await);

    for subject in [Subject::Agent(agent), Subject::Skill(skill)] {
        site.assert_not_found(drafts::open_for_editing(cx, subject)).await;
        site.assert_not_found(drafts::start(cx, Start::Rollback(subject, 1))).await;
        site.assert_not_found(versions::content(cx, subject, 1)).await;
        site.assert_not_found(versions::list(cx, subject, Paging::first(9))).await;
    }
    let content = ours.agent(agent).unwrap().definition.clone().into();
    let edit = Edit { of: Some((Subject::Agent(agent), "1".into())), content, then: Then::Keep };
    site.assert_not_found(drafts::save(cx, edit)).await;
    for start in [Start::Duplicate(agent, "Copy".into()), Start::RemoveOverlay(system), Start::Reopen(draft)] {
        site.assert_not_found(drafts::start(cx, start)).await;
    }
    site.assert_not_found(drafts::review(cx, draft)).await;
    site.assert_not_found(drafts::submit(cx, draft, 1)).await;
    site.assert_not_found(drafts::withdraw(cx, draft)).await;
    site.assert_not_found(drafts::comment(cx, draft, "Text")).await;
    site.assert_not_found(drafts::send_back(cx, draft, 1, "Text")).await;
    site.assert_not_found(drafts::reject(cx, draft, 1, "Text")).await;
    site.assert_not_found(drafts::publish(cx, draft, 1, &Approval::default())).await;
    site.assert_not_found(drafts::bring_up_to_date(cx, draft, 1, |_| None)).await;
    site.assert_not_found(agents::set_disabled(cx, agent, true)).await;
    site.assert_not_found(trash::delete(cx, agent)).await;
    site.assert_not_found(trash::get(cx, deleted)).await;
    site.assert_not_found(crate::trash::restore(&outsider, deleted, "Ours", None)).await;
    site.assert_not_found(roles::preview(cx, ours.roles().to_vec())).await;
    site.assert_not_found(roles::update(cx, ours.roles().to_vec(), None)).await;
    site.assert_not_found(roles::delete(cx, role)).await;
    site.assert_not_found(skills::export(cx, skill)).await;
    site.assert_not_found(skills::delete(cx, skill)).await;
    site.assert_not_found(async { sample::account_of(cx, cx.user()).await?.enter("contoso") }).await;
    site.assert_not_found(async { sample::account_of(cx, cx.user()).await?.as_staff() }).await;

    let theirs = outsider.sees().await;
    assert_eq!(
        (theirs.agents().len(), theirs.roles().len(), theirs.skills().len(), theirs.people.all().len()),
        (7, 0, 0, 1)
    );
    assert_eq!(drafts::list(cx, Default::default(), Paging::first(9)).await.unwrap().total, 0);
    assert_eq!(sidebar::waiting(cx).await.unwrap().agents, 0);
    assert_eq!(trash::list(cx, Paging::first(9)).await.unwrap().total, 0);
}

#[tokio::test]
async fn a_definition_cannot_refer_to_another_tenant() {
    let World { installation: site, admin, outsider, .. } = World::new().await;
    let (role, parent) = (admin.add_role("Sales", &[]).await, admin.agent_named("Sales").await);
    let skill = admin.add_skill("returns", Then::Publish).await.subject.id();
    let naming = |role: RoleId| {
        let audience = Audience::People([admin.id()].into());
        move |agent: &mut Definition| {
            (agent.name, agent.limits.roles, agent.limits.audience) = ("A".into(), Layer::only([role]), audience);
            agent.limits.skills.bc = Layer::only([skill.to_string()]);
        }
    };
    let refusal = site.refusal(outsider.save(None, Then::Keep, naming(role))).await;
    assert_eq!(refusal, site.refusal(outsider.save(None, Then::Keep, naming(RoleId::generate()))).await);
    assert_eq!(refusal.matches("no longer exists").count(), 3);
    let adopted = outsider.save(None, Then::Keep, |agent| (agent.name, agent.parent) = ("A".into(), Some(parent)));
    assert_eq!(site.refusal(adopted).await, "parent: That parent agent no longer exists. Choose another.");
}
