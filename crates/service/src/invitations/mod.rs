//! Invitations. Membership starts when one is accepted.
//!
//! Nothing that the inviter sees depends on whether the address has an account. Only a link's hash is stored:
//! with a mail server, the link is made as the mail is sent, and the inviter never sees it.

mod accept;
mod open;

pub use accept::{Offer, accept, accept_as_new, offer};
pub(crate) use open::revoke_where;
pub use open::{Invitation, links_file, list, matching, resend, revoke};
use plure_domain::{
    InvitationId, TenantId,
    audit::{Action, ObjectKind},
    invitation::{Delivery, NewInvitation, VALID_DAYS},
    msg,
    people::Standing,
    policy::Policy,
    text::fold,
};

use crate::{
    DAY,
    jobs::{self, Task},
    people,
    secrets::{digest, random_token},
    store::{invitation, invitation_link, membership, prelude::*, user},
};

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
    let rows = store_all(tx, policy.as_deref(), vec![new]).await?;
    Ok(send(tx, rows).await?.remove(0))
}

/// Stores invitations that have been checked, and queues their mails. Without a mail server they have no link yet.
pub(crate) async fn create_all(tx: &mut Transaction, policy: &Policy, all: Vec<NewInvitation>) -> Result<()> {
    let rows = store_all(tx, Some(policy), all).await?;
    if tx.sends_mail() {
        send(tx, rows).await?;
    }
    Ok(())
}

fn first_delivery(tx: &Transaction) -> Delivery {
    if tx.sends_mail() { Delivery::Queued } else { Delivery::ByLink }
}

/// `policy` names their roles.
async fn store_all(
    tx: &mut Transaction,
    policy: Option<&Policy>,
    all: Vec<NewInvitation>,
) -> Result<Vec<invitation::Model>> {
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
            delivery: Key(first_delivery(tx)),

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
    insert_all(&tx.db, rows.clone()).await.map(|()| rows)
}

/// Queues their mails or, without a mail server, makes their links.
async fn send(tx: &Transaction, rows: Vec<invitation::Model>) -> Result<Vec<Invited>> {
    let (mut invited, mut mails, mut links) = (Vec::new(), Vec::new(), Vec::new());
    for invitation::Model { id, email, .. } in rows {
        let token = (!tx.sends_mail()).then(random_token);
        match &token {
            Some(token) => links.push(invitation_link::Model { token_hash: digest(token), invitation_id: id }),
            None => mails.push(Task::Invitation { id }),
        }
        invited.push(Invited { email, token });
    }
    insert_all(&tx.db, links).await?;
    jobs::add(&tx.db, tx.now, mails).await.map(|()| invited)
}

pub(crate) async fn new_link(db: &impl ConnectionTrait, invitation_id: InvitationId) -> Result<String> {
    let token = random_token();
    insert(db, invitation_link::Model { token_hash: digest(&token), invitation_id }).await.map(|()| token)
}
