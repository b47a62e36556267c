//! Storing a draft. Each author has at most one open draft of each agent or skill.

use plure_domain::{
    AgentId, DraftId, SkillId, TenantId, UserId,
    audit::Action,
    draft::{Content, DraftState, OPEN_DRAFTS_LIMIT, Subject},
    msg,
    policy::Policy,
};

use super::{open, store_draft, subject};
use crate::{
    store::{draft, prelude::*},
    versions,
};

#[derive(Clone, Copy, Debug)]
pub struct Saved {
    pub subject: Subject,
    pub draft: DraftId,
    pub state: DraftState,
    /// The published version, after this save.
    pub version: i32,
}

impl Saved {
    pub(super) fn of(draft: &draft::Model) -> Self {
        let state = draft.state.0;
        let version = draft.base_version + i32::from(state == DraftState::Published);
        Self { subject: draft.subject(), draft: draft.id, state, version }
    }
}

pub(crate) async fn own_open(
    db: &impl ConnectionTrait,
    tenant: TenantId,
    author: UserId,
    subject: Subject,
) -> Result<Option<draft::Model>> {
    Ok(open(tenant)
        .filter(draft::Column::SubjectId.eq(subject.id()))
        .filter(draft::Column::AuthorId.eq(author))
        .one(db)
        .await?)
}

pub(crate) fn new_subject(content: &Content) -> Subject {
    match content {
        Content::Agent(_) => Subject::Agent(AgentId::generate()),
        Content::Skill(_) => Subject::Skill(SkillId::generate()),
        Content::Import(_) => Subject::Import(uuid::Uuid::now_v7()),
    }
}

/// Where a draft comes from. What is `None` stays as it is; a new draft starts from the published version.
#[derive(Default)]
pub(crate) struct Origin {
    pub base_version: Option<i32>,
    pub client: Option<String>,
}

/// Stores `content` in the author's draft, or in a new one, and creates its subject if that is new too.
pub(crate) async fn write(
    tx: &mut Transaction,
    policy: &Policy,
    subject: Subject,
    mine: Option<draft::Model>,
    content: Content,
    Origin { base_version, client }: Origin,
) -> Result<draft::Model> {
    crate::knowledge::check_stored(tx, content.agent().map_or(&[], |agent| &agent.knowledge)).await?;
    let version = versions::current_number(policy, subject).ok();
    match version {
        // An import holds no place in the tenant until it is published.
        _ if content.import().is_some() => {}
        None => subject::create(tx, subject, &content).await?,
        Some(_) if !subject::is_published(policy, subject) => subject::install(tx, subject, &content, 0).await?,
        Some(_) => {}
    }
    let before = mine.as_ref().map(|draft| draft.content.0.clone());
    let draft = match mine {
        Some(mut draft) => {
            (draft.content, draft.revision) = (Json(content), draft.revision + 1);
            draft.base_version = base_version.unwrap_or(draft.base_version);
            draft.client = client.or(draft.client);
            store_draft(tx, &mut draft).await?;
            draft
        }
        None => {
            let author_id = tx.user()?;
            if open(tx.tenant.id).filter(draft::Column::AuthorId.eq(author_id)).count(&tx.db).await?
                >= OPEN_DRAFTS_LIMIT
            {
                let message = msg!(
                    "You have {limit} open drafts, which is the limit. Publish or withdraw one first.",
                    limit = OPEN_DRAFTS_LIMIT
                );
                return Err(Error::refused(message));
            }
            let draft = draft::Model {
                id: DraftId::generate(),
                tenant_id: tx.tenant.id,
                kind: Key(subject.kind()),
                subject_id: subject.id(),
                name: content.name().to_owned(),
                author_id,
                state: Key(DraftState::Draft),
                revision: 1,
                base_version: base_version.or(version).unwrap_or(0),
                content: Json(content),
                updated_at: tx.now,
                submitted_at: None,
                decided_by: None,
                client,
            };
            insert(&tx.db, draft.clone()).await?;
            draft
        }
    };
    let event = draft.event(Action::DraftSaved);
    tx.record(match draft.content.0.import() {
        // Each part's before and after is recorded when it is published.
        Some(set) => event.detail("changes", set.len()),
        None => event.change(before, &draft.content.0),
    });
    Ok(draft)
}
