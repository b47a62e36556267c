//! Staff's work on tenants: creating and suspending them, and disabling their agents.

use std::{collections::HashSet, sync::Arc};

use plure_domain::{
    AgentId, TenantId, audit::Action, draft::Subject, invitation::NewInvitation, msg, people::Standing,
    platform::tidy_reason, policy::Policy, tenant::NewTenant, text::Search,
};
use serde_json::json;

use super::{commit_in_tenant, event_in};
use crate::{
    Paged, Paging, StaffContext,
    invitations::{self, Invited},
    policies,
    store::{agent, membership, prelude::*, tenant},
};

#[derive(Clone, Debug)]
pub struct Summary {
    pub id: TenantId,
    pub slug: String,
    pub name: String,
    pub is_sample: bool,
    pub created_at: Millis,
    pub suspension: Option<String>,
    /// False until the first administrator accepts.
    pub has_people: bool,
}

pub struct Details {
    pub tenant: Summary,
    pub policy: Arc<Policy>,
    /// The address invited as first administrator and when that expires, while nobody has joined.
    pub invited: Option<(String, Millis)>,
}

fn summary(
    tenant::Model { id, slug, name, is_sample, created_at, suspension, .. }: tenant::Model,
    has_people: bool,
) -> Summary {
    Summary { id, slug, name, is_sample, created_at, suspension, has_people }
}

/// In the order of their slugs.
pub async fn list(cx: &StaffContext, search: &Search, paging: Paging) -> Result<Paged<Summary>> {
    let (db, all) = (&cx.service.db.reader, tenant::Entity::find().order_by_asc(tenant::Column::Slug));
    let page = if search.is_empty() {
        let (query, page) = paging.narrow(db, all).await?;
        page.holding(query.all(db).await?)
    } else {
        paging.of(all.all(db).await?.into_iter().filter(|row| search.matches(&[&row.name, &row.slug])))
    };
    let anyone = membership::Entity::find()
        .select_only()
        .column(membership::Column::UserId)
        .filter(Expr::cust("memberships.tenant_id = tenants.id"));
    let peopled = tenant::Entity::find()
        .select_only()
        .column(tenant::Column::Id)
        .filter(tenant::Column::Id.is_in(page.items.iter().map(|row| row.id)))
        .filter(Expr::exists(anyone.into_query()));
    let peopled: HashSet<TenantId> = peopled.into_tuple().all(db).await?.into_iter().collect();
    Ok(page.holding(page.items.iter().map(|row| summary(row.clone(), peopled.contains(&row.id))).collect()))
}

/// Every tenant's slug and name, for choosing one.
pub async fn names(cx: &StaffContext) -> Result<Vec<(String, String)>> {
    let all = tenant::Entity::find().select_only().columns([tenant::Column::Slug, tenant::Column::Name]);
    Ok(all.order_by_asc(tenant::Column::Slug).into_tuple().all(&cx.service.db.reader).await?)
}

pub async fn get(cx: &StaffContext, slug: &str) -> Result<Details> {
    // No slug has a NUL, which PostgreSQL would refuse to compare.
    if slug.contains('\0') {
        return Err(Error::NotFound);
    }
    let db = cx.service.db.snapshot().await?;
    let row = tenant::Entity::find().filter(tenant::Column::Slug.eq(slug)).one(&db).await?.ok_or(Error::NotFound)?;
    let policy = policies::current(&cx.service, &db, &row).await?;
    let has_people = !policy.people.all().is_empty();
    let invitation = if has_people { None } else { invitations::of_tenant(row.id).one(&db).await? };
    let invited = invitation.map(|invitation| (invitation.email, invitation.expires_at));
    Ok(Details { tenant: summary(row, has_people), policy, invited })
}

fn as_administrator(invitation: NewInvitation) -> NewInvitation {
    NewInvitation { standing: Standing::Administrator, roles: Default::default(), ..invitation }
}

/// Creates a tenant and invites its first administrator, both or neither. Returns its slug with the invitation.
pub async fn create(
    cx: &StaffContext,
    mut new: NewTenant,
    mut administrator: NewInvitation,
) -> Result<(String, Invited)> {
    let mut problems = new.tidy();
    problems.extend(administrator.tidy());
    problems.or_ok()?;
    let (db, _) = crate::tenants::lock_platform(&cx.service).await?;
    let mut tx = crate::tenants::create(&cx.service, db, cx.actor.clone(), new, false).await?;
    let invited = invitations::create_in(&mut tx, as_administrator(administrator)).await?;
    let slug = tx.tenant.slug.clone();
    let after = json!({"name": tx.tenant.name, "slug": slug, "administrator": invited.email});
    let event = Event::of_tenant(Action::TenantCreated, &tx.tenant).change((), after);
    commit_in_tenant(cx, tx, event).await.map(|()| (slug, invited))
}

/// Replaces the first administrator's invitation. Once someone has joined, who else gets in is the tenant's decision.
pub async fn invite_again(cx: &StaffContext, tenant: TenantId, administrator: NewInvitation) -> Result<Invited> {
    let mut tx = cx.begin_in(tenant).await?;
    let policy = tx.policy().await?;
    if !policy.people.all().is_empty() {
        return Err(Error::refused(msg!("This tenant already has an administrator, who invites everyone else.")));
    }
    invitations::revoke_where(&mut tx, &policy, Condition::all()).await?;
    let invited = invitations::create_in(&mut tx, as_administrator(administrator)).await?;
    let event = event_in(&tx.tenant, Action::Invited, &invited.email);
    commit_in_tenant(cx, tx, event).await.map(|()| invited)
}

/// Nobody can work in the tenant from the next request on. Its people are shown the reason.
pub async fn suspend(cx: &StaffContext, tenant: TenantId, reason: &str) -> Result<()> {
    set_suspension(cx, tenant, Some(tidy_reason(reason)?)).await
}

pub async fn lift_suspension(cx: &StaffContext, tenant: TenantId) -> Result<()> {
    set_suspension(cx, tenant, None).await
}

async fn set_suspension(cx: &StaffContext, tenant: TenantId, reason: Option<String>) -> Result<()> {
    let mut tx = cx.begin_in(tenant).await?;
    if tx.tenant.suspension == reason {
        return Ok(());
    }
    let action = if reason.is_some() { Action::TenantSuspended } else { Action::SuspensionLifted };
    let event =
        Event::of_tenant(action, &tx.tenant).change(json!({"reason": tx.tenant.suspension}), json!({"reason": reason}));
    tenant::ActiveModel { suspension: Set(reason), ..tx.tenant.clone().into() }.update(&tx.db).await?;
    tx.changes_policy();
    tx.record(event.clone());
    commit_in_tenant(cx, tx, event).await
}

/// Disables an agent and its descendants for the whole tenant, which sees the reason and cannot lift it.
pub async fn disable_agent(cx: &StaffContext, tenant: TenantId, agent: AgentId, reason: &str) -> Result<()> {
    set_block(cx, tenant, agent, Some(tidy_reason(reason)?)).await
}

/// The tenant's own switch stays as it is.
pub async fn lift_disable(cx: &StaffContext, tenant: TenantId, agent: AgentId) -> Result<()> {
    set_block(cx, tenant, agent, None).await
}

async fn set_block(cx: &StaffContext, tenant: TenantId, id: AgentId, reason: Option<String>) -> Result<()> {
    let mut tx = cx.begin_in(tenant).await?;
    let policy = tx.policy().await?;
    let agent = policy.agent(id).ok_or(Error::NotFound)?;
    if agent.staff_block == reason {
        return Ok(());
    }
    let action = if reason.is_some() { Action::AgentBlocked } else { Action::AgentUnblocked };
    let (before, after) = (json!({"reason": agent.staff_block}), json!({"reason": reason}));
    crate::agents::update(&mut tx, id, agent::ActiveModel { staff_block: Set(reason), ..Default::default() }).await?;
    tx.record(Event::of_subject(action, Subject::Agent(id), agent.name()).change(&before, &after));
    let event = event_in(&tx.tenant, action, agent.name()).change(before, after);
    commit_in_tenant(cx, tx, event).await
}
