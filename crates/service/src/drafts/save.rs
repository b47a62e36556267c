//! Opening a definition in an editor, and saving what was typed.

use plure_domain::{
    AgentId, TenantId,
    draft::{Content, DraftState, Subject},
    fit::Stage,
    people::Standing,
    policy::Policy,
};

use super::{
    Origin, Saved, Summary, checks, decide, find, list::summaries, new_subject, of_tenant, own_open, subject, write,
};
use crate::{
    store::{draft, prelude::*},
    versions,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Then {
    Keep,
    Submit,
    /// Publishes at once if no access changes. Otherwise the draft is kept, for its author to see the diff first.
    Publish,
}

pub struct Edit {
    /// What is being edited, with [`Editing::seen`] from when it was opened. `None` creates something new.
    pub of: Option<(Subject, String)>,
    pub content: Content,
    pub then: Then,
}

/// What an editor opens.
pub struct Editing {
    /// The caller's open draft if there is one, else what is published, else the draft saved last.
    pub content: Content,
    /// Names that state, so that a save from a tab that has not seen a later one can be refused.
    pub seen: String,
    pub mine: Option<Summary>,
    /// Other people's open drafts, as far as the caller may see them.
    pub others: Vec<Summary>,
}

fn seen(mine: Option<&draft::Model>, version: i32) -> String {
    mine.map_or_else(|| version.to_string(), |draft| format!("{}.{}", draft.id, draft.revision))
}

/// What a new draft of `subject` starts from.
async fn starting_point(
    db: &impl ConnectionTrait,
    tenant: TenantId,
    policy: &Policy,
    subject: Subject,
) -> Result<Content> {
    let version = versions::current_number(policy, subject)?;
    if let Some(agent) = policy.agent(AgentId(subject.id())) {
        return Ok(agent.definition.clone().into());
    }
    if let Some(published) = versions::load(db, tenant, policy, subject, version).await? {
        return Ok(published);
    }
    let latest =
        of_tenant(tenant).filter(draft::Column::SubjectId.eq(subject.id())).order_by_desc(draft::Column::UpdatedAt);
    Ok(latest.one(db).await?.ok_or(Error::NotFound)?.content.0)
}

pub async fn open_for_editing(cx: &OpContext, subject: Subject) -> Result<Editing> {
    let (db, policy, tenant) = (cx.read(Standing::Reviewer)?, cx.policy().await?, cx.tenant().id);
    let version = versions::current_number(&policy, subject)?;
    let drafts = super::visible(cx)
        .filter(draft::Column::SubjectId.eq(subject.id()))
        .filter(draft::Column::State.is_in(DraftState::OPEN.map(Key)));
    let (mine, others): (Vec<_>, _) =
        summaries(cx, drafts).await?.into_iter().partition(|draft| draft.author == cx.user());
    let stored = match mine.first() {
        Some(summary) => Some(find(cx, db, summary.id).await?),
        None => None,
    };
    let seen = seen(stored.as_ref(), version);
    let content = match stored {
        Some(draft) => draft.content.0,
        None => starting_point(db, tenant, &policy, subject).await?,
    };
    Ok(Editing { content, seen, mine: mine.into_iter().next(), others })
}

pub async fn save(cx: &OpContext, Edit { of, mut content, then }: Edit) -> Result<Saved> {
    let mut tx = cx.begin(Standing::Administrator).await?;
    let policy = tx.policy().await?;
    let (subject, mine, earlier) = match &of {
        None => (new_subject(&content), None, None),
        Some((subject, was_seen)) => {
            let version = versions::current_number(&policy, *subject)?;
            let mine = own_open(&tx.db, tx.tenant.id, cx.user(), *subject).await?;
            if let Some(frozen) = mine.as_ref().filter(|draft| !draft.state.0.is_editable()) {
                return Err(Error::refused(frozen.frozen()));
            }
            if *was_seen != seen(mine.as_ref(), version) {
                return Err(Error::stale());
            }
            let earlier = match &mine {
                Some(draft) => draft.content.0.clone(),
                None => starting_point(&tx.db, tx.tenant.id, &policy, *subject).await?,
            };
            (*subject, mine, Some(earlier))
        }
    };
    let proposer = mine.as_ref().and_then(draft::Model::proposer);
    subject::check(&policy, subject, &mut content, earlier.as_ref(), proposer, Stage::Saving)?.or_ok()?;

    let mut draft = write(&mut tx, &policy, subject, mine, content, Origin::default()).await?;
    match then {
        Then::Keep => {}
        Then::Submit => decide::submit_in(&mut tx, &policy, &mut draft).await?,
        Then::Publish => {
            if checks::check_publishable(&tx, &policy, &draft).await?.is_none_or(|diff| diff.is_empty()) {
                decide::publish_in(&mut tx, &policy, &mut draft).await?;
            }
        }
    }
    tx.commit().await?;
    Ok(Saved::of(&draft))
}
