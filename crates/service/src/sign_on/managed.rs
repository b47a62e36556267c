//! Accounts that a tenant's provider or directory makes.
//!
//! Nobody has checked that the tenant owns such an address. So the account stands apart from those that people own:
//! it has no password, belongs to that tenant alone, and neither blocks nor reveals another with the same address.

use plure_domain::{
    UserId,
    audit::{Action, ObjectKind},
    people::Standing,
    policy::Policy,
};

use crate::{
    accounts, invitations,
    store::{identity, invitation, membership, prelude::*, user},
    tenants,
};

/// Among the tenant's own people, active or not.
pub async fn member_by_email(tx: &Transaction, email: &str) -> Result<Option<user::Model>> {
    if email.contains('\0') {
        return Ok(None);
    }
    for user in user::Entity::find().filter(user::Column::Email.eq(email)).all(&tx.db).await? {
        if membership::Entity::find_by_id((tx.tenant.id, user.id)).one(&tx.db).await?.is_some() {
            return Ok(Some(user));
        }
    }
    Ok(None)
}

/// A member with no roles. An invitation to the address is revoked, not honoured: it may be for someone else.
pub async fn create(
    tx: &mut Transaction,
    policy: &Policy,
    name: String,
    email: String,
    active: bool,
) -> Result<user::Model> {
    withdraw_invitation(tx, policy, &email).await?;
    let user = user::Model { managed_by: tx.tenant.id, ..accounts::new_row(name, email, tx.now) };
    insert(&tx.db, user.clone()).await?;
    insert(&tx.db, membership::Model { active, ..tenants::membership(tx, user.id, Standing::Member) }).await?;
    let event = Event::new(Action::PersonProvisioned, ObjectKind::Person, user.id.0, &user.name);
    tx.record(event.detail("email", &user.email));
    tx.changes_person(user.id);
    Ok(user)
}

/// Or accepting it would give the tenant two people with one address.
pub async fn withdraw_invitation(tx: &mut Transaction, policy: &Policy, email: &str) -> Result<()> {
    invitations::revoke_where(tx, policy, Condition::all().add(invitation::Column::Email.eq(email))).await
}

/// Returns whether they had one.
pub async fn forget_identity(tx: &Transaction, user: UserId) -> Result<bool> {
    let theirs = identity::Entity::delete_many().filter(identity::Column::TenantId.eq(tx.tenant.id));
    Ok(theirs.filter(identity::Column::UserId.eq(user)).exec(&tx.db).await?.rows_affected > 0)
}
