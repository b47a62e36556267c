//! What Plur-e staff do. Every operation takes a [`StaffContext`].
//!
//! All of it is recorded in the platform's audit chain, and what touches a tenant in that tenant's too.
//! Locks are taken in one order: the platform's row, tenants' rows by id, then the heads of the chains by id.

pub mod agents;
pub mod clones;
pub mod models;
pub mod switches;
pub mod system_agents;
pub mod tenants;

use plure_domain::{
    TenantId,
    audit::{Action, ObjectKind},
};
use sea_orm::DatabaseTransaction;

use crate::{
    StaffContext, audit,
    store::{platform, prelude::*, tenant},
};

fn platform_event(action: Action, id: impl Into<Option<uuid::Uuid>>, name: &str) -> Event {
    Event::new(action, ObjectKind::Platform, id, name)
}

/// How the platform's chain names something of one tenant.
fn event_in(tenant: &tenant::Model, action: Action, name: &str) -> Event {
    Event::new(action, ObjectKind::Tenant, tenant.id.0, &format!("{name} ({})", tenant.name))
}

async fn record(cx: &StaffContext, db: &DatabaseTransaction, chain: TenantId, events: Vec<Event>) -> Result<()> {
    let now = cx.service.now();
    audit::append(db, chain, events.into_iter().map(|event| event.into_row(chain, &cx.actor, now)).collect()).await
}

/// Commits a change to one tenant, with `event` in the platform's chain.
async fn commit_in_tenant(cx: &StaffContext, tx: Transaction, event: Event) -> Result<()> {
    record(cx, &tx.db, TenantId::PLATFORM, vec![event]).await?;
    tx.commit().await
}

/// A change to the platform itself. Dropped without [`Self::commit`], it changes nothing.
struct Change<'a> {
    cx: &'a StaffContext,
    db: DatabaseTransaction,
    /// Written back by the commit.
    row: platform::Model,
}

impl<'a> Change<'a> {
    async fn begin(cx: &'a StaffContext) -> Result<Self> {
        let (db, row) = crate::tenants::lock_platform(&cx.service).await?;
        Ok(Self { cx, db, row })
    }

    /// Raises the platform's revision, so that the very next call on any replica sees the change.
    async fn commit(self, events: Vec<Event>, in_tenants: Vec<(TenantId, Vec<Event>)>) -> Result<()> {
        let Self { cx, db, row } = self;
        platform::Model { revision: row.revision + 1, ..row }.into_active_model().reset_all().update(&db).await?;
        for (chain, events) in [(TenantId::PLATFORM, events)].into_iter().chain(in_tenants) {
            record(cx, &db, chain, events).await?;
        }
        Ok(db.commit().await?)
    }

    async fn commit_with(self, event: Event) -> Result<()> {
        self.commit(vec![event], Vec::new()).await
    }
}
