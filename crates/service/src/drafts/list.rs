//! The review inbox.

use plure_domain::{
    DraftId, UserId,
    draft::{DraftState, Subject, SubjectKind},
    people::Standing,
};

use super::{of_tenant, visible};
use crate::{
    Paged, Paging,
    store::{draft, prelude::*},
};

#[derive(Clone, Debug)]
pub struct Summary {
    pub id: DraftId,
    pub subject: Subject,
    pub name: String,
    pub author: UserId,
    pub author_name: String,
    pub state: DraftState,
    pub base_version: i32,
    pub updated_at: Millis,
    /// The AI client through which it was proposed.
    pub client: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// Empty for every state.
    pub states: Vec<DraftState>,
    pub kind: Option<SubjectKind>,
    pub author: Option<UserId>,
    pub subjects: Option<Vec<Subject>>,
}

pub(super) async fn summaries(cx: &OpContext, query: sea_orm::Select<draft::Entity>) -> Result<Vec<Summary>> {
    use draft::Column::*;
    let columns =
        query.select_only().columns([Id, Kind, SubjectId, Name, AuthorId, State, BaseVersion, UpdatedAt, Client]);
    let summary = |(id, Key(kind), subject_id, name, author, Key(state), base_version, updated_at, client)| {
        let subject = Subject::new(kind, subject_id);
        Summary { id, subject, name, author, author_name: String::new(), state, base_version, updated_at, client }
    };
    let mut all: Vec<_> =
        columns.into_tuple().all(cx.read(Standing::Member)?).await?.into_iter().map(summary).collect();
    let names = cx.names(all.iter().map(|draft| draft.author).collect::<Vec<_>>()).await?;
    all.iter_mut().for_each(|draft| draft.author_name = names.of(draft.author));
    Ok(all)
}

/// The drafts that the caller may see, latest first. Until it is submitted, someone else's proposal is listed only
/// with its agent or skill.
pub async fn list(cx: &OpContext, filter: Filter, paging: Paging) -> Result<Paged<Summary>> {
    use draft::Column::*;
    let states = Some(filter.states).filter(|states| !states.is_empty());
    let in_inbox = Condition::any().add(Client.is_null()).add(SubmittedAt.is_not_null()).add(AuthorId.eq(cx.user()));
    let query = visible(cx)
        .apply_if(filter.subjects.is_none().then_some(in_inbox), |query, condition| query.filter(condition))
        .apply_if(states, |query, states| query.filter(State.is_in(states.into_iter().map(Key))))
        .apply_if(filter.kind, |query, kind| query.filter(Kind.is_in(listed_with(kind))))
        .apply_if(filter.author, |query, author| query.filter(AuthorId.eq(author)))
        .apply_if(filter.subjects, |query, subjects| {
            query.filter(SubjectId.is_in(subjects.into_iter().map(Subject::id)))
        })
        .order_by_desc(UpdatedAt)
        .order_by_desc(Id);
    let (query, page) = paging.narrow(cx.read(Standing::Member)?, query).await?;
    Ok(page.holding(summaries(cx, query).await?))
}

/// Imports wait with the agents.
fn listed_with(kind: SubjectKind) -> impl Iterator<Item = Key<SubjectKind>> {
    [kind].into_iter().chain((kind == SubjectKind::Agent).then_some(SubjectKind::Import)).map(Key)
}

/// Who wrote the drafts that the caller may see, in alphabetical order.
pub async fn authors(cx: &OpContext) -> Result<Vec<(UserId, String)>> {
    let ids = visible(cx).select_only().column(draft::Column::AuthorId).distinct();
    let ids: Vec<UserId> = ids.into_tuple().all(cx.read(Standing::Member)?).await?;
    let names = cx.names(ids.clone()).await?;
    let mut authors: Vec<_> = ids.into_iter().map(|id| (id, names.of(id))).collect();
    authors.sort_by_cached_key(|(_, name)| plure_domain::text::fold(name));
    Ok(authors)
}

fn for_callers_decision(cx: &OpContext) -> sea_orm::Select<draft::Entity> {
    let in_review = of_tenant(cx.tenant().id).filter(draft::Column::State.eq(Key(DraftState::InReview)));
    in_review.filter(draft::Column::AuthorId.ne(cx.user()))
}

/// Others' proposals on which the caller could decide, latest first.
pub(crate) async fn to_review(cx: &OpContext, paging: Paging) -> Result<Paged<Summary>> {
    let Ok(db) = cx.read(Standing::Reviewer) else { return Ok(paging.of([])) };
    let (query, page) = paging.narrow(db, for_callers_decision(cx)).await?;
    let latest = query.order_by_desc(draft::Column::UpdatedAt).order_by_desc(draft::Column::Id);
    Ok(page.holding(if page.total == 0 { Vec::new() } else { summaries(cx, latest).await? }))
}

/// How many of each kind [`to_review`] has.
pub(crate) async fn count_to_review(cx: &OpContext) -> Result<Vec<(Key<SubjectKind>, i64)>> {
    use draft::Column::{Id, Kind};
    let Ok(db) = cx.read(Standing::Reviewer) else { return Ok(Vec::new()) };
    let counts = for_callers_decision(cx).select_only().column(Kind).column_as(Id.count(), "count").group_by(Kind);
    Ok(counts.into_tuple().all(db).await?)
}
