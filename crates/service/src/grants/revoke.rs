//! Ending grants. A grant ends whole, in every tenant that it covers, and nothing brings it back.

use std::collections::{BTreeMap, HashMap};

use plure_domain::{
    GrantId, TenantId,
    audit::{Action, ObjectKind},
    people::Standing,
};
use sea_orm::{DatabaseTransaction, sea_query::LockType};
use serde_json::json;

use super::{live, live_in};
use crate::{
    StaffContext,
    audit::{self, Actor},
    people,
    store::{access_token, authorization_code, grant, grant_tenant, prelude::*, refresh_token, user},
};

const GRANTS_PER_STATEMENT: usize = 1_000;

pub(crate) struct Revocation {
    pub action: Action,
    pub actor: Actor,
    /// Where the actor is at work. In other tenants' logs, only a grant's own person is named.
    pub tenant: Option<TenantId>,
    pub now: Millis,
}

impl Revocation {
    pub fn by(actor: Actor, now: Millis) -> Self {
        Self { action: Action::GrantRevoked, actor, tenant: None, now }
    }

    pub fn within(tx: &Transaction) -> Self {
        Self { tenant: Some(tx.tenant.id), ..Self::by(tx.actor.clone(), tx.now) }
    }

    /// Ends the live grants that fit `which`, records that in each of their tenants, and says how many there were.
    pub async fn apply(&self, db: &DatabaseTransaction, which: Condition) -> Result<usize> {
        self.apply_recording(db, which, Vec::new()).await
    }

    /// Also records `others`, so that all the tenants' chains are locked in one order.
    pub async fn apply_recording(
        &self,
        db: &DatabaseTransaction,
        which: Condition,
        others: Vec<store::audit_row::Model>,
    ) -> Result<usize> {
        // A refresh holds its grant's row too, so no token is issued after these are deleted.
        let found = grant::Entity::find().filter(live(self.now)).filter(which).order_by_asc(grant::Column::Id);
        let grants = found.lock(LockType::NoKeyUpdate).all(db).await?;
        let mut chains = BTreeMap::<_, Vec<_>>::new();
        others.into_iter().for_each(|row| chains.entry(row.tenant_id).or_default().push(row));
        for grants in grants.chunks(GRANTS_PER_STATEMENT) {
            self.end(db, grants.iter().map(|grant| grant.id).collect()).await?;
            for row in self.audit_rows(db, grants).await? {
                chains.entry(row.tenant_id).or_default().push(row);
            }
        }
        for (chain, rows) in chains {
            audit::append(db, chain, rows).await?;
        }
        Ok(grants.len())
    }

    async fn end(&self, db: &DatabaseTransaction, ids: Vec<GrantId>) -> Result<()> {
        let revoked = grant::Entity::update_many().col_expr(grant::Column::RevokedAt, Expr::value(self.now));
        revoked.filter(grant::Column::Id.is_in(ids.clone())).exec(db).await?;
        access_token::Entity::delete_many().filter(access_token::Column::GrantId.is_in(ids.clone())).exec(db).await?;
        refresh_token::Entity::delete_many().filter(refresh_token::Column::GrantId.is_in(ids.clone())).exec(db).await?;
        authorization_code::Entity::delete_many()
            .filter(authorization_code::Column::GrantId.is_in(ids))
            .exec(db)
            .await?;
        Ok(())
    }

    async fn audit_rows(
        &self,
        db: &DatabaseTransaction,
        grants: &[grant::Model],
    ) -> Result<Vec<store::audit_row::Model>> {
        let owners = user::Entity::find().filter(user::Column::Id.is_in(grants.iter().map(|grant| grant.user_id)));
        let owners: HashMap<_, _> = owners.all(db).await?.into_iter().map(|user| (user.id, user.name)).collect();
        let grants: HashMap<_, _> = grants.iter().map(|grant| (grant.id, grant)).collect();
        let covered = grant_tenant::Entity::find().filter(grant_tenant::Column::GrantId.is_in(grants.keys().copied()));
        let server = Actor::server();
        let row = |grant_tenant::Model { grant_id, tenant_id }| {
            let grant = grants[&grant_id];
            let is_known = self.tenant == Some(tenant_id) || self.actor.id == Some(grant.user_id);
            let before = json!({"owner": owners.get(&grant.user_id), "endpoint": grant.resource.0.path()});
            let event = Event::new(self.action, ObjectKind::Client, grant_id.0, &grant.client_name).change(before, ());
            event.into_row(tenant_id, if is_known { &self.actor } else { &server }, self.now)
        };
        Ok(covered.all(db).await?.into_iter().map(row).collect())
    }

    async fn commit_one(&self, db: DatabaseTransaction, id: GrantId, allowed: Condition) -> Result<()> {
        match self.apply(&db, allowed.add(grant::Column::Id.eq(id))).await? {
            0 => Err(Error::NotFound),
            _ => Ok(db.commit().await?),
        }
    }
}

/// One's own, or as an administrator anyone's. The very next call is refused.
pub async fn revoke(cx: &OpContext, id: GrantId) -> Result<()> {
    let tx = cx.begin(Standing::Member).await?;
    let own = (tx.standing != Some(Standing::Administrator)).then(|| grant::Column::UserId.eq(cx.user()));
    let allowed = live_in(tx.tenant.id, tx.now).add_option(own);
    Revocation::within(&tx).commit_one(tx.db, id, allowed).await
}

/// One of the caller's own grants for `/super`.
pub async fn revoke_for_staff(cx: &StaffContext, id: GrantId) -> Result<()> {
    let now = cx.service.now();
    let allowed = live_in(TenantId::PLATFORM, now).add(grant::Column::UserId.eq(cx.actor.id));
    Revocation::by(cx.actor.clone(), now).commit_one(cx.service.db.write().await?, id, allowed).await
}

/// Call it once the memberships have been changed.
pub(crate) async fn revoke_of_deactivated(tx: &Transaction) -> Result<()> {
    let theirs =
        live_in(tx.tenant.id, tx.now).add(grant::Column::UserId.in_subquery(people::deactivated_ids(tx.tenant.id)));
    Revocation::within(tx).apply(&tx.db, theirs).await.map(drop)
}
