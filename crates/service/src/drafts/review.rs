//! From a saved draft to a decision.

use std::sync::Arc;

use plure_domain::{
    DraftId, Keyed, Message, Problems,
    access::AccessDiff,
    audit::Action,
    draft::{COMMENT_LIMIT, Content, DraftState, Side, Subject, merge},
    fit::Stage,
    msg,
    people::Standing,
    policy::Policy,
};

use super::{Summary, add_note, find, move_to, proposals, store_draft, subject};
use crate::{
    Approval,
    store::{draft, draft_note, prelude::*, version},
    transfer, versions,
};

/// All that someone needs in order to decide on a draft, or to follow their own.
pub struct Review {
    pub summary: Summary,
    pub revision: i32,
    pub content: Content,
    /// The version that the draft started from.
    pub base: Option<Content>,
    /// The published version and its number, if that is no longer the base.
    pub newer: Option<(i32, Content)>,
    /// For an open draft of an agent, shown to those who may read the whole tenant.
    pub diff: Option<Arc<AccessDiff>>,
    /// What would stop its publication today.
    pub obstacles: Problems,
    /// Why the caller cannot publish it, if they cannot.
    pub cannot_publish: Option<Message>,
    pub can_decide: bool,
    pub can_withdraw: bool,
    pub notes: Vec<Note>,
    /// Names the ids in the contents. For a member it holds nothing else, so it decides nothing.
    pub named: Arc<Policy>,
}

pub struct Note {
    pub author: String,
    /// The state to which it moved the draft; `None` for a comment.
    pub state: Option<DraftState>,
    pub text: String,
    pub at: Millis,
}

/// The review policy, for one person and one draft.
struct Rights {
    own: bool,
    standing: Standing,
    two_person: bool,
    state: DraftState,
}

impl Rights {
    fn of(tx: &Transaction, draft: &draft::Model) -> Self {
        let (own, standing) = (tx.actor.id == Some(draft.author_id), tx.standing.unwrap_or_default());
        Self { own, standing, two_person: tx.tenant.two_person, state: draft.state.0 }
    }

    fn cannot_decide(&self) -> Option<Message> {
        if self.state != DraftState::InReview {
            Some(not_now(self.state))
        } else if self.own {
            Some(msg!("Someone else must review your own proposal."))
        } else {
            (self.standing < Standing::Reviewer)
                .then_some(msg!("This is for the tenant's administrators and reviewers."))
        }
    }

    fn cannot_publish(&self) -> Option<Message> {
        if !(self.own && self.standing == Standing::Administrator && self.state.is_open()) {
            return self.cannot_decide();
        }
        self.two_person.then_some(msg!("The two-person rule is on, so someone else must publish your work."))
    }

    fn can_withdraw(&self) -> bool {
        self.state.is_open() && (self.own || self.standing == Standing::Administrator)
    }
}

fn not_now(state: DraftState) -> Message {
    msg!("That cannot be done now: this draft's state is “{state}”.", state = state.label())
}

fn refuse(reason: Option<Message>) -> Result<()> {
    reason.map_or(Ok(()), |reason| Err(Error::refused(reason)))
}

pub(crate) fn check_revision(draft: &draft::Model, viewed: i32) -> Result<()> {
    let changed = msg!("This draft has changed since you read it. Read it again, then decide.");
    refuse((draft.revision != viewed).then_some(changed))
}

/// What stands between an open draft and `stage`. Only the published version's ticks are exempt from today's limits.
pub(super) async fn obstacles(
    db: &impl ConnectionTrait,
    policy: &Policy,
    draft: &draft::Model,
    stage: Stage,
) -> Result<Problems> {
    if let Some(set) = draft.content.0.import() {
        return transfer::obstacles(db, draft.tenant_id, policy, set).await;
    }
    let version = versions::current_number(policy, draft.subject())?;
    if version != draft.base_version {
        let message = msg!(
            "Version {version} was published after this draft was started. Its author must bring it up to date.",
            version = version
        );
        return Ok(Problems::of("", message));
    }
    let published = versions::load(db, draft.tenant_id, policy, draft.subject(), version).await?;
    if published.as_ref() == Some(&draft.content.0) {
        return Ok(Problems::of("", msg!("Nothing here differs from the published version.")));
    }
    subject::check(policy, draft.subject(), &mut draft.content.0.clone(), None, draft.proposer(), stage)
}

pub async fn review(cx: &OpContext, id: DraftId) -> Result<Review> {
    let (db, policy) = (cx.read(Standing::Member)?, cx.unchecked_policy().await?);
    let draft = find(cx, db, id).await?;
    let (subject, state) = (draft.subject(), draft.state.0);
    let base = versions::load(db, draft.tenant_id, &policy, subject, draft.base_version).await?;

    let (mut newer, mut diff, mut in_the_way) = (None, None, Problems::default());
    if state.is_open() {
        let version = versions::current_number(&policy, subject)?;
        in_the_way = obstacles(db, &policy, &draft, Stage::Publishing).await?;
        let has_a_place =
            in_the_way.on("parent").next().is_none() && (draft.content.0.import().is_none() || in_the_way.is_empty());
        if version != draft.base_version && !proposals::is_hidden(&policy, cx.user(), subject) {
            newer =
                versions::load(db, draft.tenant_id, &policy, subject, version).await?.map(|content| (version, content));
        } else if version == draft.base_version && cx.is(Standing::Reviewer) && has_a_place {
            diff = cx.service.recent_diffs.of(&policy, subject, &draft.content.0);
        }
    }

    let rights = Rights {
        own: draft.author_id == cx.user(),
        standing: cx.standing(),
        two_person: cx.tenant().two_person,
        state,
    };
    let draft::Model { name, author_id: author, base_version, updated_at, revision, content, client, .. } = draft;
    let shown = [Some(&content.0), base.as_ref(), newer.as_ref().map(|(_, content)| content)];
    let named = match cx.standing() {
        Standing::Member => Arc::new(proposals::excerpt(&policy, cx.user(), shown.into_iter().flatten())),
        _ => content.0.import().map(|set| Arc::new(set.outcome(&policy).after)).unwrap_or(policy),
    };
    let author_name = cx.names([author]).await?.of(author);
    Ok(Review {
        summary: Summary { id, subject, name, author, author_name, state, base_version, updated_at, client },
        named,
        revision,
        content: content.0,
        base,
        newer,
        diff,
        obstacles: in_the_way,
        cannot_publish: rights.cannot_publish(),
        can_decide: rights.cannot_decide().is_none(),
        can_withdraw: rights.can_withdraw(),
        notes: notes(cx, id).await?,
    })
}

/// Oldest first. The caller has found the draft among those that they may see.
pub(super) async fn notes(cx: &OpContext, id: DraftId) -> Result<Vec<Note>> {
    let notes = draft_note::Entity::find().filter(draft_note::Column::DraftId.eq(id));
    let notes = notes.order_by_asc(draft_note::Column::Id).all(cx.read(Standing::Member)?).await?;
    let names = cx.names(notes.iter().map(|note| note.author_id).collect::<Vec<_>>()).await?;
    let note = |draft_note::Model { author_id, state, text, at, .. }| Note {
        author: names.of(author_id),
        state: state.map(|state| state.0),
        text,
        at,
    };
    Ok(notes.into_iter().map(note).collect())
}

async fn begin(cx: &OpContext, standing: Standing, id: DraftId) -> Result<(Transaction, draft::Model)> {
    let tx = cx.begin(standing).await?;
    let draft = find(cx, &tx.db, id).await?;
    Ok((tx, draft))
}

pub(crate) fn check_own(cx: &OpContext, draft: &draft::Model) -> Result<()> {
    (draft.author_id == cx.user()).then_some(()).ok_or(Error::Forbidden(msg!("Only the draft's author can do this.")))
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
    problems.check_text(field, &mut text, COMMENT_LIMIT);
    problems.check_filled(field, &text);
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

/// Applies the review policy and today's checks, and returns the diff that publishing would cause.
pub(super) async fn check_publishable(
    tx: &Transaction,
    policy: &Policy,
    draft: &draft::Model,
) -> Result<Option<AccessDiff>> {
    refuse(Rights::of(tx, draft).cannot_publish())?;
    match versions::current_number(policy, draft.subject()) {
        Ok(_) => obstacles(&tx.db, policy, draft, Stage::Publishing).await?,
        // Created in this very transaction.
        Err(_) => {
            let content = &mut draft.content.0.clone();
            subject::check(policy, draft.subject(), content, None, draft.proposer(), Stage::Publishing)?
        }
    }
    .or_ok()?;
    Ok(subject::diff(policy, draft.subject(), &draft.content.0))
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
