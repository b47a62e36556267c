//! Drafts of agents and skills, from the first save to publication.
//!
//! Every change to a definition takes this path, whatever started it: an edit, a move, a copy or a rollback.

mod at_once;
mod checks;
mod decide;
mod list;
pub mod proposals;
mod review;
mod save;
mod start;
mod subject;
mod write;

pub(crate) use at_once::{Route, put_forward};
pub(crate) use checks::{check_own, check_revision, not_now};
pub use decide::{bring_up_to_date, comment, publish, reject, send_back, submit, withdraw};
pub use list::{Filter, Summary, authors, list};
pub(crate) use list::{count_to_review, to_review};
use plure_domain::{
    DraftId, Message, TenantId,
    audit::Action,
    draft::{DraftState, Subject},
    msg,
    people::Standing,
};
pub use review::{Note, Review, review};
pub use save::{Edit, Editing, Then, open_for_editing, save};
pub(crate) use start::copy_of;
pub use start::{Start, start};
pub(crate) use subject::install;
pub use write::Saved;
pub(crate) use write::{Origin, new_subject, own_open, write};

use crate::store::{draft, draft_note, prelude::*};

fn of_tenant(tenant: TenantId) -> sea_orm::Select<draft::Entity> {
    draft::Entity::find().filter(draft::Column::TenantId.eq(tenant))
}

fn open(tenant: TenantId) -> sea_orm::Select<draft::Entity> {
    of_tenant(tenant).filter(draft::Column::State.is_in(DraftState::OPEN.map(Key)))
}

/// Administrators see every draft, reviewers also what was ever submitted, and everyone their own.
pub(crate) fn visible(cx: &OpContext) -> sea_orm::Select<draft::Entity> {
    let own = draft::Column::AuthorId.eq(cx.user());
    let all = of_tenant(cx.tenant().id);
    match cx.standing() {
        Standing::Administrator => all,
        Standing::Reviewer => all.filter(Condition::any().add(own).add(draft::Column::SubmittedAt.is_not_null())),
        Standing::Member => all.filter(own),
    }
}

pub(crate) async fn find(cx: &OpContext, db: &impl ConnectionTrait, id: DraftId) -> Result<draft::Model> {
    visible(cx).filter(draft::Column::Id.eq(id)).one(db).await?.ok_or(Error::NotFound)
}

impl draft::Model {
    fn subject(&self) -> Subject {
        Subject::new(self.kind.0, self.subject_id)
    }

    fn proposer(&self) -> Option<plure_domain::UserId> {
        self.client.as_ref().map(|_| self.author_id)
    }

    fn event(&self, action: Action) -> Event {
        Event::of_subject(action, self.subject(), &self.name).detail("draft", self.id)
    }

    pub(crate) fn frozen(&self) -> Message {
        msg!("Your draft of {name} is in review, so it cannot be changed. Withdraw it first.", name = &self.name)
    }
}

async fn store_draft(tx: &Transaction, draft: &mut draft::Model) -> Result<()> {
    draft.updated_at = tx.now;
    draft.name = draft.content.0.name().to_owned();
    draft.clone().into_active_model().reset_all().update(&tx.db).await?;
    Ok(())
}

async fn add_note(tx: &Transaction, draft_id: DraftId, state: Option<DraftState>, text: &str) -> Result<()> {
    let (id, author_id, text) = (uuid::Uuid::now_v7(), tx.user()?, text.to_owned());
    insert(&tx.db, draft_note::Model { id, draft_id, author_id, state: state.map(Key), text, at: tx.now }).await
}

/// The one place where a draft changes state.
async fn move_to(tx: &mut Transaction, draft: &mut draft::Model, state: DraftState, reason: &str) -> Result<()> {
    draft.state = Key(state);
    match state {
        DraftState::InReview => (draft.submitted_at, draft.decided_by) = (Some(tx.now), None),
        _ => draft.decided_by = tx.actor.id,
    }
    store_draft(tx, draft).await?;
    if draft.content.0.import().is_some() && !state.is_open() {
        crate::transfer::forget_files(tx, draft.id).await?;
    }
    crate::mail::announce(tx, draft, reason).await?;
    add_note(tx, draft.id, Some(state), reason).await
}

/// Closes the open drafts of something that is being deleted.
pub(crate) async fn withdraw_all(tx: &mut Transaction, subject: Subject) -> Result<()> {
    for mut draft in open(tx.tenant.id).filter(draft::Column::SubjectId.eq(subject.id())).all(&tx.db).await? {
        move_to(tx, &mut draft, DraftState::Withdrawn, "").await?;
        tx.record(draft.event(Action::DraftWithdrawn));
    }
    Ok(())
}

/// The names of the open drafts of agents whose limits pass `test`.
pub(crate) async fn open_agent_drafts(
    tx: &Transaction,
    test: impl Fn(&plure_domain::layer::Limits) -> bool,
) -> Result<Vec<String>> {
    let agents = draft::Column::Kind.ne(Key(plure_domain::draft::SubjectKind::Skill));
    let passes = |draft: &draft::Model| {
        let imported = draft.content.0.import().into_iter().flat_map(|set| &set.agents).map(|change| &change.after);
        let mut all = draft.content.0.agent().into_iter().chain(imported);
        all.any(|agent| test(&agent.limits) || agent.kept.iter().any(|kept| test(&kept.limits)))
    };
    Ok(open(tx.tenant.id)
        .filter(agents)
        .all(&tx.db)
        .await?
        .into_iter()
        .filter(passes)
        .map(|draft| draft.name)
        .collect())
}

/// Refuses to delete `name` while published agents or open drafts list it.
pub(crate) fn check_unused<'a>(
    name: &str,
    agents: impl Iterator<Item = &'a plure_domain::agent::Agent>,
    drafts: &[String],
) -> Result<()> {
    use plure_domain::message::some_names;
    let mut problems = plure_domain::Problems::default();
    let agents: Vec<_> = agents.map(|agent| agent.name()).collect();
    if !agents.is_empty() {
        problems.add(
            "",
            msg!("{name} is listed by {agents}. Take it out there first.", name = name, agents = some_names(agents)),
        );
    }
    if !drafts.is_empty() {
        let drafts = some_names(drafts.iter().map(String::as_str));
        problems.add(
            "",
            msg!("{name} is listed by open drafts of {agents}. Take it out there first.", name = name, agents = drafts),
        );
    }
    Ok(problems.or_ok()?)
}
