//! A tenant's people, as its administrators see and change them.

pub mod import;

mod change;
mod file;

use std::collections::BTreeSet;

use plure_domain::{
    Problems, RoleId, TenantId, UserId, msg,
    people::{People, Person, Standing},
    policy::Policy,
    text::Search,
};
use sea_orm::sea_query::SelectStatement;
use serde_json::json;

use crate::{
    Paged, Paging, invitations,
    secrets::digest,
    store::{membership, prelude::*, user},
};

pub(crate) use change::adjust;
pub use change::{Bulk, change_all, edit};
pub use file::export;

pub(crate) const IDS_PER_STATEMENT: usize = 5_000;

#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub search: String,
    pub standing: Option<Standing>,
    pub role: Option<RoleId>,
    /// Lists those who were deactivated, instead of the active.
    pub deactivated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Counts {
    pub active: usize,
    pub invited: usize,
    pub deactivated: usize,
}

#[derive(Clone, Debug)]
pub struct Member {
    pub person: Person,
    pub active: bool,
    pub joined_at: Millis,
}

impl Member {
    /// Changes whenever what an administrator can edit does, so that a stale tab is noticed.
    pub fn seen(&self) -> String {
        digest(&json!([self.person.standing, self.person.roles, self.active]).to_string())
    }
}

/// Gives `take` those who pass the filter, in alphabetical order.
async fn filtered<T>(cx: &OpContext, filter: &Filter, take: impl FnOnce(Vec<&Person>) -> T) -> Result<T> {
    let db = cx.read(Standing::Administrator)?;
    let people = match filter.deactivated {
        true => People::new(deactivated(db, cx.tenant().id).await?).into(),
        false => cx.policy().await?.people.clone(),
    };
    let passes = |person: &&Person| {
        filter.standing.is_none_or(|standing| person.standing == standing)
            && filter.role.is_none_or(|role| person.roles.contains(&role))
    };
    Ok(take(people.matching(&Search::new(&filter.search)).filter(passes).collect()))
}

pub async fn list(cx: &OpContext, filter: &Filter, paging: Paging) -> Result<Paged<Person>> {
    let one_page = |people: Vec<&Person>| {
        let page = paging.of(people);
        page.holding(page.items.iter().copied().cloned().collect())
    };
    filtered(cx, filter, one_page).await
}

/// Those of [`list`], on all of its pages.
pub async fn matching(cx: &OpContext, filter: &Filter) -> Result<BTreeSet<UserId>> {
    filtered(cx, filter, |people| people.iter().map(|person| person.id).collect()).await
}

pub async fn counts(cx: &OpContext) -> Result<Counts> {
    let (db, tenant) = (cx.read(Standing::Administrator)?, cx.tenant().id);
    let active = cx.policy().await?.people.all().len();
    let invited = invitations::of_tenant(tenant).count(db).await?;
    let deactivated = memberships_ended_in(tenant).count(db).await?;
    Ok(Counts { active, invited: invited as usize, deactivated: deactivated as usize })
}

pub async fn get(cx: &OpContext, id: UserId) -> Result<Member> {
    find(cx.read(Standing::Administrator)?, cx.tenant().id, id).await
}

pub(crate) async fn find(db: &impl ConnectionTrait, tenant: TenantId, id: UserId) -> Result<Member> {
    let row = membership::Entity::find_by_id((tenant, id)).one(db).await?.ok_or(Error::NotFound)?;
    let user = user::Entity::find_by_id(id).one(db).await?.ok_or(Error::NotFound)?;
    let person = Person { id, name: user.name, email: user.email, standing: row.standing.0, roles: row.roles.0 };
    Ok(Member { person, active: row.active, joined_at: row.joined_at })
}

async fn deactivated(db: &impl ConnectionTrait, tenant: TenantId) -> Result<Vec<Person>> {
    crate::policies::members(db, tenant, false).await
}

pub(crate) fn check_roles(policy: &Policy, roles: &BTreeSet<RoleId>) -> Problems {
    match roles.iter().all(|id| policy.role(*id).is_some()) {
        true => Problems::default(),
        false => Problems::of("roles", msg!("Something ticked here no longer exists. Untick it.")),
    }
}

/// Those of `roles` that have not been deleted.
pub(crate) fn existing(policy: &Policy, roles: &BTreeSet<RoleId>) -> BTreeSet<RoleId> {
    roles.iter().copied().filter(|id| policy.role(*id).is_some()).collect()
}

/// A standing and roles for the audit log, where names outlive what they name.
pub(crate) fn terms(policy: Option<&Policy>, standing: Standing, roles: &BTreeSet<RoleId>) -> serde_json::Value {
    let names: BTreeSet<_> = roles.iter().filter_map(|id| Some(policy?.role(*id)?.name())).collect();
    json!({"standing": standing, "roles": names})
}

/// A subquery, for ending what they hold.
pub(crate) fn deactivated_ids(tenant: TenantId) -> SelectStatement {
    memberships_ended_in(tenant).select_only().column(membership::Column::UserId).into_query()
}

fn memberships_ended_in(tenant: TenantId) -> sea_orm::Select<membership::Entity> {
    membership::Entity::find()
        .filter(membership::Column::TenantId.eq(tenant))
        .filter(membership::Column::Active.eq(false))
}
