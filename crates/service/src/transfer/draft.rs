//! An import as a draft: uploading it, and planning it again with answers or after the tenant has moved on.

use plure_domain::{
    DraftId,
    draft::{Content, DraftState, Subject},
    import::ChangeSet,
    msg,
    people::Standing,
    policy::Policy,
};
use uuid::Uuid;

use super::{Choices, Files, Source, obstacles, plan};
use crate::{
    drafts::{self, Origin},
    knowledge,
    store::{draft, import_source, prelude::*},
};

const NAME_LIMIT: usize = 100;

/// Saves the plan of a zip, or of one agent's file, as the caller's draft.
pub async fn upload(cx: &OpContext, file_name: &str, bytes: Vec<u8>) -> Result<DraftId> {
    let db = cx.read(Standing::Administrator)?;
    let (name, seed) = (file_name.to_owned(), Uuid::now_v7());
    let source = Source::read(cx.tenant().id, "file", move || Files::of_upload(&name, &bytes)).await?;
    // Planned before the tenant is locked. Whatever changes meanwhile is found when it is submitted or published.
    let set = plan(db, cx.tenant().id, &*cx.policy().await?, &source, &Choices::default(), seed).await?;
    if set.is_empty() && set.missing.is_empty() {
        return Err(Error::invalid("file", msg!("These files say what the tenant already has.")));
    }
    let name = file_name.chars().filter(|c| !c.is_control()).take(NAME_LIMIT).collect();
    let (entries, archive) = (source.knowledge_new_in(&set), source.files.into_zip().await?);
    let content = Content::Import(Box::new(ChangeSet { name, ..set }));

    let mut tx = cx.begin(Standing::Administrator).await?;
    let policy = tx.policy().await?;
    let draft = drafts::write(&mut tx, &policy, Subject::Import(seed), None, content, Origin::default()).await?;
    knowledge::store_in(&mut tx, &entries).await?;
    keep_files(&tx, draft.id, String::new(), archive).await?;
    tx.commit().await.map(|()| draft.id)
}

/// Plans one's own open import against the tenant as it is now. That raises its revision, so that an approval of the
/// earlier plan no longer holds. One that is in review cannot be given new answers.
pub async fn plan_again(cx: &OpContext, id: DraftId, revision: i32, choices: Option<Choices>) -> Result<()> {
    let db = cx.read(Standing::Administrator)?;
    let seen = drafts::find(cx, db, id).await?;
    let check = |draft: &draft::Model| {
        drafts::check_own(cx, draft)?;
        drafts::check_revision(draft, revision)?;
        match draft.state.0 {
            DraftState::InReview if choices.is_some() => Err(Error::refused(draft.frozen())),
            state if state.is_open() => Ok(()),
            state => Err(Error::refused(drafts::not_now(state))),
        }
    };
    let earlier = seen.content.0.import().ok_or(Error::NotFound)?;
    check(&seen)?;
    let archive = import_source::Entity::find_by_id(id).one(db).await?.ok_or(Error::NotFound)?.archive;
    let source = Source::read(cx.tenant().id, "", move || Files::unzip(&archive)).await?;
    let answers = choices.clone().unwrap_or_else(|| Choices::given_in(earlier));
    let set = plan(db, cx.tenant().id, &*cx.policy().await?, &source, &answers, seen.subject_id).await?;
    let entries = source.knowledge_new_in(&set);
    let content = Content::Import(Box::new(ChangeSet { name: earlier.name.clone(), ..set }));

    let mut tx = cx.begin(Standing::Administrator).await?;
    let (policy, mine) = (tx.policy().await?, drafts::find(cx, &tx.db, id).await?);
    check(&mine)?;
    knowledge::store_in(&mut tx, &entries).await?;
    drafts::write(&mut tx, &policy, Subject::Import(mine.subject_id), Some(mine), content, Origin::default()).await?;
    tx.commit().await
}

impl Choices {
    fn given_in(set: &ChangeSet) -> Self {
        let answered = set.missing.iter().filter_map(|missing| {
            Some(super::Choice { kind: missing.kind, name: missing.name.clone(), answer: missing.answer.clone()? })
        });
        Self { each: answered.collect(), leave_out_the_rest: false }
    }
}

/// `digest` names the request that it came in, if it came through the API.
pub async fn keep_files(tx: &Transaction, draft_id: DraftId, digest: String, archive: Vec<u8>) -> Result<()> {
    insert(&tx.db, import_source::Model { draft_id, digest, archive }).await
}

pub async fn forget_files(tx: &Transaction, draft: DraftId) -> Result<()> {
    import_source::Entity::delete_by_id(draft).exec(&tx.db).await?;
    Ok(())
}

/// The import that the same request has already put in review, if it can still be published.
pub async fn waiting_twin(
    db: &impl ConnectionTrait,
    tenant: plure_domain::TenantId,
    policy: &Policy,
    digest: &str,
) -> Result<Option<DraftId>> {
    let same = import_source::Entity::find().filter(import_source::Column::Digest.eq(digest));
    let same = same.select_only().column(import_source::Column::DraftId).into_query();
    let waiting = draft::Entity::find()
        .filter(draft::Column::TenantId.eq(tenant))
        .filter(draft::Column::State.eq(Key(DraftState::InReview)))
        .filter(draft::Column::Id.in_subquery(same));
    for draft in waiting.all(db).await? {
        if let Some(set) = draft.content.0.import()
            && obstacles(db, tenant, policy, set).await?.is_empty()
        {
            return Ok(Some(draft.id));
        }
    }
    Ok(None)
}
