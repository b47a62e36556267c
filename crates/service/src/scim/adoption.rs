//! When a directory names someone whom the tenant has already.
//!
//! An address is weak evidence: a newcomer may have claimed it falsely, and a leaver's may be given to someone else.

use plure_domain::{
    people::Standing,
    policy::Policy,
    scim::{UNIQUENESS, fault},
};

use crate::{
    people,
    sign_on::{identities, managed},
    store::{identity, membership, prelude::*, scim_leaver, scim_user, user},
};

async fn is_active(tx: &Transaction, user: &user::Model) -> Result<bool> {
    Ok(membership::Entity::find_by_id((tx.tenant.id, user.id)).one(&tx.db).await?.is_some_and(|it| it.active))
}

async fn identity_of(tx: &Transaction, user: &user::Model) -> Result<Option<identity::Model>> {
    Ok(identities(tx.tenant.id).filter(identity::Column::UserId.eq(user.id)).one(&tx.db).await?)
}

fn is_a_leavers() -> Error {
    let detail = "This is the address of someone who was deactivated, under another externalId. If it is the same \
        person, an administrator must reactivate them first. Otherwise use another address.";
    fault(UNIQUENESS, detail).into()
}

/// Makes `user`, who has its address, fit to be the person behind the new `row`.
pub async fn adopt(tx: &mut Transaction, policy: &Policy, user: &user::Model, row: &scim_user::Model) -> Result<()> {
    let leaver = scim_leaver::Entity::find_by_id((tx.tenant.id, user.id)).one(&tx.db).await?;
    if !is_active(tx, user).await? && leaver.is_none_or(|leaver| Some(leaver.external_id) != row.external_id) {
        return Err(is_a_leavers());
    }
    scim_leaver::Entity::delete_by_id((tx.tenant.id, user.id)).exec(&tx.db).await?;
    let is_them = |it: identity::Model| row.external_id.iter().chain([&row.email]).any(|id| it.known_as.0.contains(id));
    if user.managed_by != tx.tenant.id || identity_of(tx, user).await?.is_some_and(is_them) {
        return Ok(());
    }
    // Whoever has held the account loses it, with all that a deactivation ends. The right person is linked anew.
    managed::forget_identity(tx, user.id).await?;
    people::adjust(tx, policy, &[user.id].into(), |_, state| {
        (state.active, state.roles, state.standing) = Default::default();
    })
    .await
}

/// For a change to what says who may claim the account.
pub async fn redirect(
    tx: &mut Transaction,
    policy: &Policy,
    user: &user::Model,
    [old, new]: [&scim_user::Model; 2],
) -> Result<()> {
    let is_renamed = old.external_id != new.external_id;
    if is_renamed && !is_active(tx, user).await? {
        return Err(is_a_leavers());
    }
    let is_unclaimed = user.managed_by == tx.tenant.id && identity_of(tx, user).await?.is_none();
    if is_unclaimed && (is_renamed || old.email != new.email) {
        people::adjust(tx, policy, &[user.id].into(), |_, state| state.standing = Standing::Member).await?;
    }
    Ok(())
}

/// So that only the same person can be provisioned back.
pub async fn note_leaver(tx: &Transaction, row: scim_user::Model) -> Result<()> {
    let scim_user::Model { tenant_id, user_id, external_id: Some(external_id), .. } = row else { return Ok(()) };
    insert(&tx.db, scim_leaver::Model { tenant_id, user_id, external_id }).await
}
