//! A draft as its reviewer or its author reads it.

use std::sync::Arc;

use plure_domain::{
    DraftId, Message, Problems,
    access::AccessDiff,
    draft::{Content, DraftState},
    fit::Stage,
    people::Standing,
    policy::Policy,
};

use super::{
    Summary,
    checks::{Rights, obstacles},
    find, proposals,
};
use crate::{
    store::{draft, draft_note, prelude::*},
    versions,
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
            let edit = crate::recent_diffs::Edit::Draft(subject, draft.content.0.clone().into());
            diff =
                cx.service.recent_diffs.of(&policy, edit, || super::subject::diff(&policy, subject, &draft.content.0));
        }
    }

    let rights = Rights::of_reader(cx, &draft);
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
