use plure_domain::{AgentId, agent::Definition, policy::Unavailable};
use plure_service::{
    agents,
    drafts::{self, Then},
};

use crate::{
    checks::{agent_of, only_sections},
    support::{Caller, World, problems},
};

/// Each under the one before it.
async fn line_of(admin: &Caller, names: &[&str]) -> Vec<AgentId> {
    let mut ids = Vec::new();
    for name in names {
        ids.push(admin.add_agent(name, ids.last().copied(), |_| {}).await);
    }
    ids
}

fn under(parent: AgentId) -> impl FnOnce(&mut Definition) {
    move |agent| agent.parent = Some(parent)
}

#[tokio::test]
async fn an_agent_cannot_go_under_itself_or_a_descendant() {
    let World { installation: site, admin, .. } = World::new().await;
    let line = line_of(&admin, &["A", "B", "C"]).await;
    for parent in line.clone() {
        assert_eq!(
            site.refusal(admin.save(Some(line[0]), Then::Keep, under(parent))).await,
            "parent: An agent cannot be placed under itself or under one of its own sub-agents."
        );
    }
}

#[tokio::test]
async fn of_two_opposite_moves_that_race_one_is_refused() {
    let World { installation: _site, admin, reviewer, .. } = World::new().await;
    let (a, b) = (admin.add_agent("A", None, |_| {}).await, admin.add_agent("B", None, |_| {}).await);
    let a_under_b = admin.save(Some(a), Then::Submit, under(b)).await.unwrap();
    let b_under_a = admin.save(Some(b), Then::Submit, under(a)).await.unwrap();
    let refusal = match tokio::join!(admin.approve(a_under_b), reviewer.approve(b_under_a)) {
        (Ok(_), refused) | (refused, Ok(_)) => problems(refused),
        both => panic!("{both:?}"),
    };
    assert!(refusal.to_string().starts_with("parent: An agent cannot be placed under itself"));
    let policy = admin.sees().await;
    assert_eq!(policy.chain(Some(a)).unwrap().len() + policy.chain(Some(b)).unwrap().len(), 3);
}

#[tokio::test]
async fn a_fifth_level_is_refused_whether_added_or_moved_there() {
    let World { installation: site, admin, .. } = World::new().await;
    let (deep, short) = (line_of(&admin, &["A", "B", "C", "D"]).await, line_of(&admin, &["X", "Y"]).await);
    let too_deep = "parent: That would put an agent 4 levels below the root; the limit is 3.";
    let fifth = admin.save(None, Then::Keep, |agent| (agent.name, agent.parent) = ("E".into(), Some(deep[3])));
    assert_eq!(site.refusal(fifth).await, too_deep);
    assert_eq!(site.refusal(admin.save(Some(short[0]), Then::Keep, under(deep[2]))).await, too_deep);

    // It fits when saved, and no longer when approved.
    let moved = admin.save(Some(short[0]), Then::Keep, under(deep[1])).await.unwrap();
    admin.add_agent("Z", Some(short[1]), |_| {}).await;
    assert_eq!(site.refusal(admin.approve(moved)).await, too_deep);
}

#[tokio::test]
async fn a_sub_agent_cannot_be_published_before_its_parent() {
    let World { installation: site, admin, .. } = World::new().await;
    let parent = admin.save(None, Then::Keep, |agent| agent.name = "Parent".into()).await.unwrap();
    let child =
        admin.save(None, Then::Keep, |agent| (agent.name, agent.parent) = ("Child".into(), Some(agent_of(parent))));
    let child = child.await.unwrap();
    assert!(matches!(admin.sees().await.unavailable(agent_of(child)), Some(Unavailable::Unpublished(_))));
    assert_eq!(site.refusal(admin.approve(child)).await, "parent: Publish the parent agent, Parent, first.");
    assert_eq!((admin.approve(parent).await.unwrap(), admin.approve(child).await.unwrap()), (1, 1));
    assert_eq!(admin.sees().await.unavailable(agent_of(child)), None);
}

#[tokio::test]
async fn a_moved_agent_never_has_more_than_its_new_parent() {
    let World { installation: _site, admin, .. } = World::new().await;
    let narrow = admin.add_agent("Narrow", None, only_sections(&["sales"])).await;
    let wide = admin.add_agent("Wide", None, only_sections(&["sales", "finance"])).await;
    let below = admin.add_agent("Below", Some(wide), |_| {}).await;
    let moved = admin.save(Some(wide), Then::Publish, under(narrow)).await.unwrap();
    assert_eq!(admin.sections(below).await, ["sales", "finance"], "a move waits for its preview");

    let diff = drafts::review(&admin.cx().await, moved.draft).await.unwrap().diff.unwrap();
    assert_eq!(diff.agents.iter().map(|(id, _)| *id).collect::<Vec<_>>(), [below, wide]);
    admin.approve(moved).await.unwrap();
    assert_eq!((admin.sections(wide).await, admin.sections(below).await), (vec!["sales"], vec!["sales"]));
}

#[tokio::test]
async fn enabling_a_parent_leaves_off_a_child_that_was_off_on_its_own() {
    let World { installation: site, admin, .. } = World::new().await;
    let (line, cx) = (line_of(&admin, &["A", "B", "C"]).await, admin.cx().await);
    let disabled_by = async |id| match admin.sees().await.unavailable(id) {
        Some(Unavailable::Disabled(at)) => Some(at.id),
        _ => None,
    };
    agents::set_disabled(&cx, line[2], true).await.unwrap();
    agents::set_disabled(&cx, line[0], true).await.unwrap();
    assert_eq!(disabled_by(line[1]).await, Some(line[0]));
    agents::set_disabled(&cx, line[0], false).await.unwrap();
    assert_eq!((disabled_by(line[1]).await, disabled_by(line[2]).await), (None, Some(line[2])));
    assert_eq!(
        site.last_logged(cx.tenant().id, 3).await,
        ["admin agent.disabled C", "admin agent.disabled A", "admin agent.enabled A"]
    );
}
