use plure_domain::{
    area::Level,
    draft::{DraftState, Side},
    layer::Layer,
    people::Standing,
};
use plure_service::{
    Approval, Paging,
    drafts::{self, Saved, Start, Then},
    roles, sidebar, versions,
};

use crate::{
    checks::{agent_of, only_sections},
    support::{Caller, World, problems},
};

async fn propose(admin: &Caller) -> Saved {
    admin.save(None, Then::Submit, |agent| agent.name = "Quotes".into()).await.unwrap()
}

/// The revision and the approval that the review page holds.
async fn read(caller: &Caller, saved: Saved) -> (i32, Approval) {
    let review = drafts::review(&caller.cx().await, saved.draft).await.unwrap();
    (review.revision, Approval::of(&review.diff.unwrap()))
}

#[tokio::test]
async fn a_proposal_goes_back_and_forth_and_each_step_is_logged() {
    let World { installation: site, admin, reviewer, .. } = World::new().await;
    let (saved, cx) = (propose(&admin).await, reviewer.cx().await);
    assert_eq!(sidebar::waiting(&cx).await.unwrap().agents, 1);
    assert!(site.refusal(admin.save(Some(agent_of(saved)), Then::Keep, |_| {})).await.contains("is in review"));
    assert_eq!(site.refusal(drafts::send_back(&cx, saved.draft, 1, " ")).await, "reason: Fill this in.");

    drafts::comment(&cx, saved.draft, "Why everything?").await.unwrap();
    drafts::send_back(&cx, saved.draft, 1, "Sales only.").await.unwrap();
    let review = drafts::review(&admin.cx().await, saved.draft).await.unwrap();
    assert_eq!(
        (review.summary.state, review.notes.last().unwrap().text.as_str()),
        (DraftState::ChangesRequested, "Sales only.")
    );
    admin.save(Some(agent_of(saved)), Then::Submit, only_sections(&["sales"])).await.unwrap();
    reviewer.approve(saved).await.unwrap();

    let history = versions::list(&cx.refreshed().await.unwrap(), saved.subject, Paging::first(5)).await.unwrap().items;
    assert_eq!((history.len(), history[0].author.as_str(), history[0].approver.as_str()), (1, "admin", "reviewer"));
    insta::assert_snapshot!(site.last_logged(cx.tenant().id, 7).await.join("\n"), @r"
    admin draft.saved Quotes
    admin draft.submitted Quotes
    reviewer draft.commented Quotes
    reviewer draft.sent_back Quotes
    admin draft.saved Quotes
    admin draft.submitted Quotes
    reviewer draft.published Quotes
    ");
}

#[tokio::test]
async fn a_rejected_draft_is_closed_until_its_author_takes_it_up_again() {
    let World { installation: site, admin, reviewer, .. } = World::new().await;
    let saved = propose(&admin).await;
    let (revision, approval) = read(&reviewer, saved).await;
    drafts::reject(&reviewer.cx().await, saved.draft, revision, "Not needed.").await.unwrap();
    for cx in [admin.cx().await, reviewer.cx().await] {
        assert!(site.refusal(drafts::publish(&cx, saved.draft, revision, &approval)).await.contains("“Rejected”"));
    }
    let again = admin.start(Start::Reopen(saved.draft)).await.unwrap();
    assert_eq!(admin.approve(again).await.unwrap(), 1);
}

#[tokio::test]
async fn a_draft_that_changed_after_it_was_read_is_not_published() {
    let World { installation: site, admin, reviewer, .. } = World::new().await;
    let (saved, cx) = (propose(&admin).await, reviewer.cx().await);
    let (revision, approval) = read(&reviewer, saved).await;
    drafts::send_back(&cx, saved.draft, revision, "Add instructions.").await.unwrap();
    admin.save(Some(agent_of(saved)), Then::Submit, |agent| agent.instructions = "Unread.".into()).await.unwrap();
    assert_eq!(
        site.refusal(drafts::publish(&cx, saved.draft, revision, &approval)).await,
        "This draft has changed since you read it. Read it again, then decide."
    );
}

#[tokio::test]
async fn gains_must_be_acknowledged_and_be_the_ones_that_were_shown() {
    let World { installation: site, admin, reviewer, .. } = World::new().await;
    let role = admin.add_role("Sales", &[("bc_sales", Level::Read)]).await;
    let saved =
        admin.save(None, Then::Submit, |agent| (agent.name, agent.limits.roles) = ("A".into(), Layer::only([role])));
    let (saved, cx) = (saved.await.unwrap(), reviewer.cx().await);
    let (revision, approval) = read(&reviewer, saved).await;
    let unticked = Approval { acknowledged: false, ..approval.clone() };
    assert!(site.refusal(drafts::publish(&cx, saved.draft, revision, &unticked)).await.starts_with("acknowledged:"));

    let mut wider = admin.sees().await.role(role).unwrap().clone();
    wider.definition.levels.insert("bc_finance".into(), Level::Write);
    assert_eq!(roles::update(&admin.cx().await, vec![wider], None).await.unwrap(), roles::Updated::Saved);
    assert!(site.refusal(drafts::publish(&cx, saved.draft, revision, &approval)).await.starts_with("digest:"));
    assert_eq!(reviewer.approve(saved).await.unwrap(), 1);
}

#[tokio::test]
async fn a_double_click_or_two_reviewers_at_once_publish_one_version() {
    let World { installation: site, admin, reviewer, .. } = World::new().await;
    let second = admin.add_person("second", Standing::Reviewer, &[]).await.cx().await;
    let (saved, first) = (propose(&admin).await, reviewer.cx().await);
    let (revision, approval) = read(&reviewer, saved).await;
    let publish = |cx| drafts::publish(cx, saved.draft, revision, &approval);
    let (winner, refused) = match tokio::join!(publish(&first), publish(&second)) {
        (Ok(_), refused) => (&first, refused),
        (refused, _) => (&second, refused),
    };
    assert!(problems(refused).to_string().contains("“Published”"));
    assert_eq!(site.unchanged_by(publish(winner)).await.unwrap(), (saved.subject, 1));
    assert_eq!(admin.agent(agent_of(saved)).await.version, 1);
}

#[tokio::test]
async fn a_draft_on_an_old_base_is_brought_up_to_date_with_its_conflicts_settled() {
    let World { installation: site, admin, .. } = World::new().await;
    let colleague = admin.add_person("colleague", Standing::Administrator, &[]).await;
    let agent = admin.add_agent("Quotes", None, |_| {}).await;
    let mine = admin
        .save(Some(agent), Then::Keep, |agent| (agent.description, agent.category) = ("Mine".into(), "Sales".into()));
    let mine = mine.await.unwrap();
    let narrowed = Layer::only(["bc_sales"]);
    colleague
        .change_agent(agent, |agent| (agent.description, agent.limits.skills.bc) = ("Theirs".into(), narrowed))
        .await;
    assert!(site.refusal(admin.approve(mine)).await.starts_with("Version 2 was published after"));

    let cx = admin.cx().await;
    let unsettled = drafts::bring_up_to_date(&cx, mine.draft, 2, |_| None);
    assert_eq!(site.refusal(unsettled).await, "description: Both changed this. Choose which to keep.");
    let unseen = drafts::bring_up_to_date(&cx, mine.draft, 1, |_| Some(Side::Mine));
    assert!(site.refusal(unseen).await.starts_with("Yet another version"));
    drafts::bring_up_to_date(&cx, mine.draft, 2, |_| Some(Side::Mine)).await.unwrap();
    assert_eq!(admin.approve(mine).await.unwrap(), 3);
    let published = admin.agent(agent).await.definition;
    assert_eq!((published.description.as_str(), published.category.as_str()), ("Mine", "Sales"));
    assert_eq!(admin.sections(agent).await, ["sales"], "their narrowing is not undone");
}

#[tokio::test]
async fn reviewers_see_only_what_was_submitted_and_members_only_their_own() {
    let World { installation: site, admin, reviewer, member, .. } = World::new().await;
    let (submitted, private) = (propose(&admin).await, admin.add_skill("private", Then::Keep).await);
    for (caller, count) in [(&admin, 2), (&reviewer, 1), (&member, 0)] {
        assert_eq!(drafts::list(&caller.cx().await, Default::default(), Paging::first(9)).await.unwrap().total, count);
    }
    site.assert_not_found(reviewer.approve(private)).await;
    site.assert_not_found(member.approve(submitted)).await;
    site.assert_forbidden(drafts::withdraw(&reviewer.cx().await, submitted.draft)).await;
    site.assert_forbidden(reviewer.save(None, Then::Keep, |agent| agent.name = "Mine".into())).await;
}
