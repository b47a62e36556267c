//! Invitations. Membership starts when one is accepted.
//!
//! Nothing that the inviter sees depends on whether the address has an account. Only a link's hash is stored:
//! with a mail server, the link is made as the mail is sent, and the inviter never sees it.

mod accept;

use std::collections::BTreeSet;

pub use accept::{Offer, accept, accept_as_new, offer};
use plure_domain::{
    InvitationId, RoleId, TenantId,
    audit::{Action, ObjectKind},
    invitation::{Delivery, NewInvitation, VALID_DAYS},
    msg,
    people::Standing,
    policy::Policy,
    text::{Search, fold},
};
use sea_orm::sea_query::LikeExpr;

use crate::{
    DAY, Paged, Paging,
    jobs::{self, Task},
    people::{self, Filter},
    secrets::{digest, random_token},
    store::{invitation, invitation_link, membership, prelude::*, user},
};

#[derive(Clone, Debug)]
pub struct Invitation {
    pub id: InvitationId,
    pub email: String,
    pub name: String,
    pub standing: Standing,
    pub roles: BTreeSet<RoleId>,
    pub inviter: String,
    pub delivery: Delivery,
    pub expires_at: Millis,
}

#[derive(Clone, Debug)]
pub struct Invited {
    pub email: String,
    /// The token of the link to pass on, where there is no mail server. It cannot be read again.
    pub token: Option<String>,
}

pub(crate) fn of_tenant(tenant: TenantId) -> sea_orm::Select<invitation::Entity> {
    invitation::Entity::find().filter(invitation::Column::TenantId.eq(tenant))
}

fn event(action: Action, row: &invitation::Model) -> Event {
    Event::new(action, ObjectKind::Invitation, row.id.0, &row.email)
}

pub async fn list(cx: &OpContext, filter: &Filter, paging: Paging) -> Result<Paged<Invitation>> {
    let db = cx.read(Standing::Administrator)?;
    let mut query = of_tenant(cx.tenant().id).order_by_asc(invitation::Column::Email);
    for word in Search::new(&filter.search).words() {
        // No address or name has a NUL, which PostgreSQL refuses, or a line break: either way nothing matches.
        let word = word.replace('!', "!!").replace('%', "!%").replace('_', "!_").replace('\0', "\n");
        query = query.filter(invitation::Column::Folded.like(LikeExpr::new(format!("%{word}%")).escape('!')));
    }
    let query = query
        .apply_if(filter.standing, |query, standing| query.filter(invitation::Column::Standing.eq(Key(standing))))
        .apply_if(filter.role, |query, role| query.filter(invitation::Column::Roles.contains(role.to_string())));
    let (query, page) = paging.narrow(db, query).await?;
    let shown = |row: invitation::Model| Invitation {
        id: row.id,
        email: row.email,
        name: row.name,
        standing: row.standing.0,
        roles: row.roles.0,
        inviter: row.inviter_name,
        delivery: row.delivery.0,
        expires_at: row.expires_at,
    };
    Ok(page.holding(query.all(db).await?.into_iter().map(shown).collect()))
}

pub async fn invite(cx: &OpContext, new: NewInvitation) -> Result<Invited> {
    let mut tx = cx.begin(Standing::Administrator).await?;
    let invited = create_in(&mut tx, new).await?;
    tx.commit().await.map(|()| invited)
}

/// Invites as the transaction's actor, in place of any earlier invitation to that address.
/// The policy is read only if `new` has roles.
pub(crate) async fn create_in(tx: &mut Transaction, mut new: NewInvitation) -> Result<Invited> {
    let mut problems = new.tidy();
    let policy = if new.roles.is_empty() { None } else { Some(tx.policy().await?) };
    if let Some(policy) = &policy {
        problems.extend(people::check_roles(policy, &new.roles));
    }
    problems.or_ok()?;
    let account =
        user::Entity::find().select_only().column(user::Column::Id).filter(user::Column::Email.eq(&new.email));
    let member = membership::Entity::find()
        .filter(membership::Column::TenantId.eq(tx.tenant.id))
        .filter(membership::Column::UserId.in_subquery(account.into_query()));
    if let Some(member) = member.one(&tx.db).await? {
        let message = match member.active {
            true => msg!("{email} already belongs to this tenant.", email = new.email),
            false => msg!("{email} was deactivated here. Reactivate them instead.", email = new.email),
        };
        return Err(Error::invalid("email", message));
    }
    let email = new.email.clone();
    let ids = create_all(tx, policy.as_deref(), vec![new]).await?;
    let token = if tx.sends_mail() { None } else { Some(new_link(&tx.db, ids[0]).await?) };
    Ok(Invited { email, token })
}

/// Stores invitations that have been checked, and queues their mails. `policy` names their roles.
pub(crate) async fn create_all(
    tx: &mut Transaction,
    policy: Option<&Policy>,
    all: Vec<NewInvitation>,
) -> Result<Vec<InvitationId>> {
    let mut rows = Vec::new();
    for NewInvitation { email, name, standing, roles, language } in all {
        let terms = people::terms(policy, standing, &roles);
        let row = invitation::Model {
            id: InvitationId::generate(),
            tenant_id: tx.tenant.id,
            folded: fold(&format!("{name} {email}")),
            email,
            name,
            standing: Key(standing),
            roles: Json(roles),
            language: Key(language),
            invited_by: tx.actor.id.filter(|_| tx.standing.is_some()),
            inviter_name: tx.actor.name.clone(),
            delivery: Key(if tx.sends_mail() { Delivery::Queued } else { Delivery::ByLink }),
            created_at: tx.now,
            expires_at: tx.now + VALID_DAYS * DAY,
        };
        tx.record(event(Action::Invited, &row).change((), terms));
        rows.push(row);
    }
    for rows in rows.chunks(people::IDS_PER_STATEMENT) {
        let earlier = invitation::Column::Email.is_in(rows.iter().map(|row| &row.email));
        let of_tenant = invitation::Column::TenantId.eq(tx.tenant.id);
        invitation::Entity::delete_many().filter(of_tenant).filter(earlier).exec(&tx.db).await?;
    }
    let ids: Vec<_> = rows.iter().map(|row| row.id).collect();
    insert_all(&tx.db, rows).await?;
    if tx.sends_mail() {
        jobs::add(&tx.db, tx.now, ids.iter().map(|id| Task::Invitation { id: *id }).collect()).await?;
    }
    Ok(ids)
}

pub(crate) async fn new_link(db: &impl ConnectionTrait, invitation_id: InvitationId) -> Result<String> {
    let token = random_token();
    insert(db, invitation_link::Model { token_hash: digest(&token), invitation_id }).await.map(|()| token)
}

async fn find(tx: &Transaction, id: InvitationId) -> Result<invitation::Model> {
    of_tenant(tx.tenant.id).filter(invitation::Column::Id.eq(id)).one(&tx.db).await?.ok_or(Error::NotFound)
}

/// Invites again on the same terms. The earlier link stops working.
pub async fn resend(cx: &OpContext, id: InvitationId) -> Result<Invited> {
    let mut tx = cx.begin(Standing::Administrator).await?;
    let (row, policy) = (find(&tx, id).await?, tx.policy().await?);
    let (standing, language, roles) = (row.standing.0, row.language.0, people::existing(&policy, &row.roles.0));
    let invited =
        create_in(&mut tx, NewInvitation { email: row.email, name: row.name, standing, roles, language }).await?;
    tx.commit().await.map(|()| invited)
}

pub async fn revoke(cx: &OpContext, id: InvitationId) -> Result<()> {
    let mut tx = cx.begin(Standing::Administrator).await?;
    let policy = tx.policy().await?;
    match revoke_where(&mut tx, &policy, Condition::all().add(invitation::Column::Id.eq(id))).await? {
        0 => Err(Error::NotFound),
        _ => tx.commit().await,
    }
}

/// Returns how many there were.
pub(crate) async fn revoke_where(tx: &mut Transaction, policy: &Policy, which: Condition) -> Result<usize> {
    let which = Condition::all().add(invitation::Column::TenantId.eq(tx.tenant.id)).add(which);
    let rows = invitation::Entity::find().filter(which.clone()).all(&tx.db).await?;
    for row in &rows {
        let terms = people::terms(Some(policy), row.standing.0, &row.roles.0);
        tx.record(event(Action::InvitationRevoked, row).change(terms, ()));
    }
    invitation::Entity::delete_many().filter(which).exec(&tx.db).await?;
    Ok(rows.len())
}
