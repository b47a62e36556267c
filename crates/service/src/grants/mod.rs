//! Grants: made by consent or as a personal token, listed as connected clients, and revoked.

mod create;
mod list;
mod revoke;

pub use create::{Choices, NewToken, create_staff_token, create_token};
pub(crate) use create::{Wanted, issue_access_token, open};
pub use list::{Filter, Grant, StartsWith, list, list_for_staff, usable_agents, usable_platform_agents};
pub(crate) use revoke::{Revocation, revoke_of_deactivated};
pub use revoke::{revoke, revoke_for_staff};

use plure_domain::TenantId;

use crate::store::{access_token, authorization_code, client, grant, grant_tenant, prelude::*, refresh_token};

/// The grants that were consented to for `tenant`, and can still be used.
fn live_in(tenant: TenantId, now: Millis) -> Condition {
    let consented = grant_tenant::Entity::find().filter(grant_tenant::Column::TenantId.eq(tenant));
    let ids = consented.select_only().column(grant_tenant::Column::GrantId).into_query();
    live(now).add(grant::Column::Id.in_subquery(ids))
}

pub(crate) fn live(now: Millis) -> Condition {
    Condition::all().add(grant::Column::RevokedAt.is_null()).add(grant::Column::ExpiresAt.gt(now))
}

/// The audit log keeps their story.
pub async fn purge_expired(service: &Service) -> Result<()> {
    let (db, now) = (&service.db.writer, service.now());
    grant::Entity::delete_many().filter(live(now).not()).exec(db).await?;
    access_token::Entity::delete_many().filter(access_token::Column::ExpiresAt.lte(now)).exec(db).await?;
    refresh_token::Entity::delete_many().filter(refresh_token::Column::ExpiresAt.lte(now)).exec(db).await?;
    authorization_code::Entity::delete_many().filter(authorization_code::Column::ExpiresAt.lte(now)).exec(db).await?;
    client::Entity::delete_many().filter(client::Column::ExpiresAt.lte(now)).exec(db).await?;
    crate::copilot::purge_orphans(db).await
}
