//! Writing a draft. Each author has at most one open draft of each agent or skill.

use plure_domain::{
    AgentId, DraftId, SkillId, TenantId, UserId,
    agent::Definition,
    audit::Action,
    draft::{Content, DraftState, OPEN_DRAFTS_LIMIT, Subject},
    fit::Stage,
    msg,
    people::Standing,
    policy::{Policy, Unavailable},
};

use super::{Summary, find, list::summaries, of_tenant, open, review, store_draft, subject};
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

#[derive(Clone, Copy, Debug)]
pub struct Saved {
    pub subject: Subject,
    pub draft: DraftId,
    pub state: DraftState,
    /// The published version, after this save.
    pub version: i32,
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
        Then::Submit => review::submit_in(&mut tx, &policy, &mut draft).await?,
        Then::Publish => {
            if review::check_publishable(&tx, &policy, &draft).await?.is_none_or(|diff| diff.is_empty()) {
                review::publish_in(&mut tx, &policy, &mut draft).await?;
            }
        }
    }
    tx.commit().await?;
    Ok(saved(&draft))
}

/// Ways to begin a draft other than by typing it. Each passes today's checks when it is submitted or published.
pub enum Start {
    /// From an old version. An agent keeps its current parent.
    Rollback(Subject, i32),
    /// A new, ordinary agent of this name, with the same parent and limits.
    Duplicate(AgentId, String),
    RemoveOverlay(AgentId),
    /// From one's own rejected or withdrawn draft.
    Reopen(DraftId),
}

pub async fn start(cx: &OpContext, start: Start) -> Result<Saved> {
    let mut tx = cx.begin(Standing::Administrator).await?;
    let policy = tx.policy().await?;
    let based_on = match &start {
        Start::Duplicate(id, _) => policy.agent(*id).and_then(|original| original.system.clone()),
        _ => None,
    };
    let (subject, content, origin) = match start {
        Start::Rollback(subject, number) => {
            // An agent in the trash still has its versions.
            versions::current_number(&policy, subject)?;
            let old = versions::load(&tx.db, tx.tenant.id, &policy, subject, number).await?.ok_or(Error::NotFound)?;
            let content = match (old, policy.agent(AgentId(subject.id()))) {
                (Content::Agent(old), Some(now)) => now.rolled_back_to(*old).into(),
                (other, _) => other,
            };
            (subject, content, Origin::default())
        }
        Start::Duplicate(id, name) => {
            let mut content = copy_of(&policy, id, &name)?.into();
            let (subject, original) = (new_subject(&content), Content::clone(&content));
            subject::check(&policy, subject, &mut content, Some(&original), None, Stage::Saving)?.or_ok()?;
            (subject, content, Origin::default())
        }
        Start::RemoveOverlay(id) => {
            let agent = policy.agent(id).filter(|agent| agent.system.is_some()).ok_or(Error::NotFound)?;
            (Subject::Agent(id), agent.blank_overlay().into(), Origin::default())
        }
        Start::Reopen(id) => {
            let closed = find(cx, &tx.db, id).await?;
            if closed.author_id != cx.user() || !matches!(closed.state.0, DraftState::Rejected | DraftState::Withdrawn)
            {
                return Err(Error::Forbidden(msg!("Only its author can take up a rejected or withdrawn draft again.")));
            }
            if closed.content.0.import().is_some() {
                return Err(Error::refused(msg!("A closed import cannot be taken up again. Import its files anew.")));
            }
            let (mut subject, mut content) = (closed.subject(), closed.content.0.clone());
            match versions::current_number(&policy, subject) {
                // Closing a proposal for something new gave up its place in the tenant.
                Err(_) if closed.client.is_some() && closed.base_version == 0 => subject = new_subject(&content),
                found => _ = found?,
            }
            // Until its first publication a draft also places its subject in the tenant, so it must fit today.
            if !subject::is_published(&policy, subject) {
                let (earlier, proposer) = (Some(&closed.content.0), closed.proposer());
                subject::check(&policy, subject, &mut content, earlier, proposer, Stage::Saving)?.or_ok()?;
            }
            (subject, content, Origin { base_version: Some(closed.base_version), client: closed.client })
        }
    };
    if let Some(mine) = own_open(&tx.db, tx.tenant.id, cx.user(), subject).await? {
        let message = msg!("You already have an open draft of {name}. Publish or withdraw it first.", name = mine.name);
        return Err(Error::refused(message));
    }
    let draft = write(&mut tx, &policy, subject, None, content, origin).await?;
    if let Some(system) = based_on {
        crate::agents::note_based_on(&mut tx, AgentId(subject.id()), &system.key).await?;
    }
    tx.commit().await?;
    Ok(saved(&draft))
}

pub(crate) fn copy_of(policy: &Policy, id: AgentId, name: &str) -> Result<Definition> {
    let agent = policy.agent(id).ok_or(Error::NotFound)?;
    if let Some(Unavailable::Blocked(blocked)) = policy.unavailable(id) {
        let message = msg!("Plur-e has disabled {name}, so this agent cannot be duplicated.", name = blocked.name());
        return Err(Error::refused(message));
    }
    Ok(agent.copy_named(name))
}

pub(super) fn new_subject(content: &Content) -> Subject {
    match content {
        Content::Agent(_) => Subject::Agent(AgentId::generate()),
        Content::Skill(_) => Subject::Skill(SkillId::generate()),
        Content::Import(_) => Subject::Import(uuid::Uuid::now_v7()),
    }
}

fn saved(draft: &draft::Model) -> Saved {
    let state = draft.state.0;
    let version = draft.base_version + i32::from(state == DraftState::Published);
    Saved { subject: draft.subject(), draft: draft.id, state, version }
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
