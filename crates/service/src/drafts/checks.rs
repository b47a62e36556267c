//! Who may take a draft further, and what stands in its way.

use plure_domain::{
    Keyed, Message, Problems, access::AccessDiff, draft::DraftState, fit::Stage, msg, people::Standing, policy::Policy,
};

use super::subject;
use crate::{
    store::{draft, prelude::*},
    transfer, versions,
};

/// The review policy, for one person and one draft.
pub(super) struct Rights {
    own: bool,
    standing: Standing,
    two_person: bool,
    state: DraftState,
}

impl Rights {
    pub fn of_reader(cx: &OpContext, draft: &draft::Model) -> Self {
        let (own, two_person) = (cx.user() == draft.author_id, cx.tenant().two_person);
        Self { own, standing: cx.standing(), two_person, state: draft.state.0 }
    }

    /// As they are under the tenant's lock.
    pub fn of(tx: &Transaction, draft: &draft::Model) -> Self {
        let (own, standing) = (tx.actor.id == Some(draft.author_id), tx.standing.unwrap_or_default());
        Self { own, standing, two_person: tx.tenant.two_person, state: draft.state.0 }
    }

    pub fn cannot_decide(&self) -> Option<Message> {
        if self.state != DraftState::InReview {
            Some(not_now(self.state))
        } else if self.own {
            Some(msg!("Someone else must review your own proposal."))
        } else {
            (self.standing < Standing::Reviewer)
                .then_some(msg!("This is for the tenant's administrators and reviewers."))
        }
    }

    pub fn cannot_publish(&self) -> Option<Message> {
        if !(self.own && self.standing == Standing::Administrator && self.state.is_open()) {
            return self.cannot_decide();
        }
        self.two_person.then_some(msg!("The two-person rule is on, so someone else must publish your work."))
    }

    pub fn can_withdraw(&self) -> bool {
        self.state.is_open() && (self.own || self.standing == Standing::Administrator)
    }
}

pub(crate) fn not_now(state: DraftState) -> Message {
    msg!("That cannot be done now: this draft's state is “{state}”.", state = state.label())
}

pub(super) fn refuse(reason: Option<Message>) -> Result<()> {
    reason.map_or(Ok(()), |reason| Err(Error::refused(reason)))
}

pub(crate) fn check_revision(draft: &draft::Model, viewed: i32) -> Result<()> {
    let changed = msg!("This draft has changed since you read it. Read it again, then decide.");
    refuse((draft.revision != viewed).then_some(changed))
}

pub(crate) fn check_own(cx: &OpContext, draft: &draft::Model) -> Result<()> {
    (draft.author_id == cx.user()).then_some(()).ok_or(Error::Forbidden(msg!("Only the draft's author can do this.")))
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
