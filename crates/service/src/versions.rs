//! The numbered, immutable versions of agents and skills.

use plure_domain::{
    DraftId, TenantId,
    draft::{Content, Subject},
    people::Standing,
    policy::Policy,
};

use crate::{
    Paged, Paging,
    store::{draft, prelude::*, version},
};

#[derive(Clone, Debug)]
pub struct Version {
    pub number: i32,
    pub author: String,
    pub approver: String,
    pub published_at: Millis,
    /// The review that led to it, if the caller may open that.
    pub draft: Option<DraftId>,
}

/// A version that the transaction's actor both wrote and approved.
pub(crate) fn row(tx: &Transaction, subject: Subject, number: i32, content: Content) -> Result<version::Model> {
    Ok(version::Model {
        tenant_id: tx.tenant.id,
        subject_id: subject.id(),
        number,
        content: Json(content),
        draft_id: None,
        author_id: tx.user()?,
        approver_id: tx.user()?,
        published_at: tx.now,
    })
}

/// The number of the published version: 0 if there is none yet.
pub(crate) fn current_number(policy: &Policy, subject: Subject) -> Result<i32> {
    match subject {
        Subject::Agent(id) => policy.agent(id).map(|agent| agent.version),
        Subject::Skill(id) => policy.skill(id).map(|skill| skill.version),
        Subject::Import(_) => Some(0),
    }
    .ok_or(Error::NotFound)
}

/// What version `number` says. Version 0 is nothing, or for a system agent the overlay that changes nothing.
pub(crate) async fn load(
    db: &impl ConnectionTrait,
    tenant: TenantId,
    policy: &Policy,
    subject: Subject,
    number: i32,
) -> Result<Option<Content>> {
    if let Subject::Agent(id) = subject
        && let Some(agent) = policy.agent(id).filter(|agent| agent.is_published())
    {
        if number == agent.version {
            return Ok(Some(agent.definition.clone().into()));
        } else if number == 0 && agent.system.is_some() {
            return Ok(Some(agent.blank_overlay().into()));
        }
    }
    Ok(version::Entity::find_by_id((tenant, subject.id(), number)).one(db).await?.map(|row| row.content.0))
}

pub async fn content(cx: &OpContext, subject: Subject, number: i32) -> Result<Option<Content>> {
    let policy = cx.policy().await?;
    if !(0..=current_number(&policy, subject)?).contains(&number) {
        return Err(Error::NotFound);
    }
    load(cx.read(Standing::Reviewer)?, cx.tenant().id, &policy, subject, number).await
}

/// Newest first.
pub async fn list(cx: &OpContext, subject: Subject, paging: Paging) -> Result<Paged<Version>> {
    use version::Column::*;
    // Numbers have no gaps, so the highest is also the count.
    let total = current_number(&*cx.policy().await?, subject)? as usize;
    let paging = paging.within(total);
    let rows: Vec<(i32, plure_domain::UserId, plure_domain::UserId, Millis, Option<plure_domain::DraftId>)> =
        version::Entity::find()
            .select_only()
            .columns([Number, AuthorId, ApproverId, PublishedAt, DraftId])
            .filter(TenantId.eq(cx.tenant().id))
            .filter(SubjectId.eq(subject.id()))
            .order_by_desc(Number)
            .offset(paging.offset() as u64)
            .limit(paging.size as u64)
            .into_tuple()
            .all(cx.read(Standing::Reviewer)?)
            .await?;
    let names = cx.names(rows.iter().flat_map(|row| [row.1, row.2]).collect::<Vec<_>>()).await?;
    let reviews = crate::drafts::visible(cx).filter(draft::Column::Id.is_in(rows.iter().filter_map(|row| row.4)));
    let reviews: Vec<plure_domain::DraftId> =
        reviews.select_only().column(draft::Column::Id).into_tuple().all(cx.read(Standing::Reviewer)?).await?;
    let version = |(number, author, approver, published_at, draft): (_, _, _, _, Option<_>)| Version {
        number,
        author: names.of(author),
        approver: names.of(approver),
        published_at,
        draft: draft.filter(|id| reviews.contains(id)),
    };
    Ok(Paged { items: rows.into_iter().map(version).collect(), paging, total })
}

/// Removes every version and draft of something that is itself being removed for good.
pub(crate) async fn erase(tx: &Transaction, subject: Subject) -> Result<()> {
    let versions = version::Entity::delete_many().filter(version::Column::TenantId.eq(tx.tenant.id));
    versions.filter(version::Column::SubjectId.eq(subject.id())).exec(&tx.db).await?;
    let drafts = draft::Entity::delete_many().filter(draft::Column::TenantId.eq(tx.tenant.id));
    drafts.filter(draft::Column::SubjectId.eq(subject.id())).exec(&tx.db).await?;
    Ok(())
}
