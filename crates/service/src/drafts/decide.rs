//! From a saved draft to a decision.

use plure_domain::{
    DraftId, Problems,
    audit::Action,
    draft::{COMMENT_LIMIT, DraftState, Side, Subject, merge},
    fit::Stage,
    msg,
    people::Standing,
    policy::Policy,
};

use super::{
    add_note,
    checks::{Rights, check_own, check_publishable, check_revision, not_now, obstacles, refuse},
    find, move_to, proposals, store_draft, subject,
};
use crate::{
    Approval,
    store::{draft, prelude::*, version},
    transfer, versions,
};

async fn begin(cx: &OpContext, standing: Standing, id: DraftId) -> Result<(Transaction, draft::Model)> {
    let tx = cx.begin(standing).await?;
    let draft = find(cx, &tx.db, id).await?;
    Ok((tx, draft))
}

pub async fn submit(cx: &OpContext, id: DraftId, revision: i32) -> Result<()> {
    let (mut tx, mut draft) = begin(cx, Standing::Member, id).await?;
    check_own(cx, &draft)?;
    check_revision(&draft, revision)?;
    if draft.state.0 == DraftState::InReview {
        return Ok(());
    }
    let policy = tx.policy().await?;
    submit_in(&mut tx, &policy, &mut draft).await?;
    tx.commit().await
}

pub(super) async fn submit_in(tx: &mut Transaction, policy: &Policy, draft: &mut draft::Model) -> Result<()> {
    refuse((!draft.state.0.is_editable()).then(|| not_now(draft.state.0)))?;
    if versions::current_number(policy, draft.subject()).is_ok() {
        obstacles(&tx.db, policy, draft, Stage::Submitting).await?.or_ok()?;
    }
    move_to(tx, draft, DraftState::InReview, "").await?;
    tx.record(draft.event(Action::DraftSubmitted));
    Ok(())
}

pub async fn withdraw(cx: &OpContext, id: DraftId) -> Result<()> {
    let (mut tx, mut draft) = begin(cx, Standing::Member, id).await?;
    refuse((!draft.state.0.is_open()).then(|| not_now(draft.state.0)))?;
    if !Rights::of(&tx, &draft).can_withdraw() {
        check_own(cx, &draft)?;
    }
    move_to(&mut tx, &mut draft, DraftState::Withdrawn, "").await?;
    proposals::give_up_place(&mut tx, &draft).await?;
    tx.commit_with(draft.event(Action::DraftWithdrawn)).await
}

fn tidy_note(field: &str, text: &str) -> Result<String> {
    let (mut text, mut problems) = (text.trim().to_owned(), Problems::default());
    problems.check_prose(field, &mut text, COMMENT_LIMIT);
    Ok(problems.or_ok().map(|()| text)?)
}

pub async fn comment(cx: &OpContext, id: DraftId, text: &str) -> Result<()> {
    let (tx, draft) = begin(cx, Standing::Member, id).await?;
    let text = tidy_note("comment", text)?;
    add_note(&tx, id, None, &text).await?;
    tx.commit_with(draft.event(Action::DraftCommented).detail("comment", text)).await
}

pub async fn send_back(cx: &OpContext, id: DraftId, revision: i32, reason: &str) -> Result<()> {
    decline(cx, id, revision, reason, DraftState::ChangesRequested, Action::DraftSentBack).await
}

pub async fn reject(cx: &OpContext, id: DraftId, revision: i32, reason: &str) -> Result<()> {
    decline(cx, id, revision, reason, DraftState::Rejected, Action::DraftRejected).await
}

async fn decline(
    cx: &OpContext,
    id: DraftId,
    revision: i32,
    reason: &str,
    state: DraftState,
    action: Action,
) -> Result<()> {
    let (mut tx, mut draft) = begin(cx, Standing::Reviewer, id).await?;
    refuse(Rights::of(&tx, &draft).cannot_decide())?;
    check_revision(&draft, revision)?;
    let reason = tidy_note("reason", reason)?;
    move_to(&mut tx, &mut draft, state, &reason).await?;
    proposals::give_up_place(&mut tx, &draft).await?;
    tx.commit_with(draft.event(action).detail("reason", reason)).await
}

/// Publishes the revision that was viewed, if it gives exactly the gains that were shown. Returns the new version.
pub async fn publish(cx: &OpContext, id: DraftId, revision: i32, approval: &Approval) -> Result<(Subject, i32)> {
    let (mut tx, mut draft) = begin(cx, Standing::Reviewer, id).await?;
    let published = (draft.subject(), draft.base_version + 1);
    check_revision(&draft, revision)?;
    // The second half of a double click.
    if draft.state.0 == DraftState::Published && draft.decided_by == Some(cx.user()) {
        return Ok(published);
    }
    let policy = tx.policy().await?;
    if let Some(diff) = check_publishable(&tx, &policy, &draft).await? {
        approval.check(&diff)?;
    }
    publish_in(&mut tx, &policy, &mut draft).await?;
    tx.commit().await?;
    Ok(published)
}

pub(super) async fn publish_in(tx: &mut Transaction, policy: &Policy, draft: &mut draft::Model) -> Result<()> {
    if let Some(set) = draft.content.0.import() {
        transfer::install(tx, draft, set).await?;
        tx.record(draft.event(Action::Published).detail("changes", set.len()));
        return move_to(tx, draft, DraftState::Published, "").await;
    }
    let (subject, number, content) = (draft.subject(), draft.base_version + 1, draft.content.0.clone());
    let before = versions::load(&tx.db, tx.tenant.id, policy, subject, draft.base_version).await?;
    subject::install(tx, subject, &content, number).await?;
    tx.record(draft.event(Action::Published).detail("version", number).change(before, &content));
    let row = versions::row(tx, subject, number, content)?;
    insert(&tx.db, version::Model { draft_id: Some(draft.id), author_id: draft.author_id, ..row }).await?;
    move_to(tx, draft, DraftState::Published, "").await
}

/// Rebases one's own draft on `version`, the published one. `choose` settles the fields that both have changed.
pub async fn bring_up_to_date(
    cx: &OpContext,
    id: DraftId,
    version: i32,
    choose: impl Fn(&str) -> Option<Side>,
) -> Result<()> {
    let (tx, mut draft) = begin(cx, Standing::Member, id).await?;
    check_own(cx, &draft)?;
    refuse((!draft.state.0.is_open()).then(|| not_now(draft.state.0)))?;
    let (policy, subject) = (tx.policy().await?, draft.subject());
    if proposals::is_hidden(&policy, cx.user(), subject) {
        return Err(Error::NotFound);
    }
    let moved_on = msg!("Yet another version has been published. Look at the differences again.");
    refuse((versions::current_number(&policy, subject)? != version).then_some(moved_on))?;
    if draft.base_version == version {
        return Ok(());
    }

    let base = versions::load(&tx.db, tx.tenant.id, &policy, subject, draft.base_version).await?;
    let theirs = versions::load(&tx.db, tx.tenant.id, &policy, subject, version).await?.ok_or(Error::NotFound)?;
    let merged = merge(base.as_ref(), &draft.content.0, &theirs, choose).map_err(|conflicts| {
        let mut problems = Problems::default();
        conflicts.iter().for_each(|field| problems.add(field, msg!("Both changed this. Choose which to keep.")));
        problems
    })?;
    let event = draft.event(Action::DraftUpdated).change(&draft.content.0, &merged);
    (draft.content, draft.base_version, draft.revision) = (Json(merged), version, draft.revision + 1);
    store_draft(&tx, &mut draft).await?;
    tx.commit_with(event).await
}
