//! The one way to change a tenant: hold its row, make the change, and commit it together with its audit rows.
//!
//! Holding the row puts a tenant's changes in a line, so that no race can break a tenant-wide rule.
//! The head of the audit chain is locked last. No network call happens in between.

use std::sync::Arc;

use plure_domain::{AgentId, TenantId, UserId, people::Standing, policy::Policy};
use sea_orm::DatabaseTransaction;

use crate::{
    StaffContext,
    audit::{self, Actor},
    calls::Via,
    context::{check_not_suspended, check_standing},
    policies::{self, Rows, Touched},
    store::prelude::*,
};

/// Dropped without [`Self::commit`], it changes nothing.
pub(crate) struct Transaction {
    pub db: DatabaseTransaction,
    /// The row as it was when the lock was taken.
    pub tenant: store::tenant::Model,
    pub now: Millis,
    pub actor: Actor,
    /// The actor's standing under the lock. Staff and the server itself have none.
    pub standing: Option<Standing>,
    via: Option<Via>,
    service: Service,
    policy_changed: bool,
    people_changed: bool,
    touched: Touched,
    events: Vec<Event>,
}

impl OpContext {
    /// The standing is checked again under the lock, so that someone just demoted gets no last change in.
    pub(crate) async fn begin(&self, standing: Standing) -> Result<Transaction> {
        self.require(standing)?;
        let actor = Actor { id: Some(self.user), name: self.user_name.clone(), is_staff: false };
        let mut tx = Transaction::open(&self.service, self.tenant().id, actor).await?;
        check_not_suspended(&tx.tenant.name, tx.tenant.suspension.as_deref())?;
        let membership = store::membership::Entity::find_by_id((tx.tenant.id, self.user)).one(&tx.db).await?;
        let Key(now) = membership.filter(|membership| membership.active).ok_or(Error::NotFound)?.standing;
        check_standing(now, standing)?;
        (tx.standing, tx.via) = (Some(now), self.via.clone());
        Ok(tx)
    }
}

impl StaffContext {
    /// What staff do to a tenant shows in that tenant's audit log.
    pub(crate) async fn begin_in(&self, tenant: TenantId) -> Result<Transaction> {
        Transaction::open(&self.service, tenant, self.actor.clone()).await
    }
}

impl Transaction {
    pub async fn open(service: &Service, tenant: TenantId, actor: Actor) -> Result<Self> {
        Self::within(service, service.db.write().await?, tenant, actor).await
    }

    /// Goes on with a database transaction that is already open, as when it has just created the tenant.
    ///
    /// If `db` is a savepoint, which may yet be undone, say [`Self::changes_people`] whatever the change.
    pub async fn within(service: &Service, db: DatabaseTransaction, tenant: TenantId, actor: Actor) -> Result<Self> {
        // Not FOR UPDATE, which would also block rows that merely refer to the tenant.
        let locked = store::tenant::Entity::find_by_id(tenant).lock(sea_orm::sea_query::LockType::NoKeyUpdate);
        let tenant = locked.one(&db).await?.ok_or(Error::NotFound)?;
        let (service, now) = (service.clone(), service.now());
        let events = Vec::new();
        Ok(Self {
            db,
            tenant,
            now,
            actor,
            standing: None,
            via: None,
            service,
            policy_changed: false,
            people_changed: false,
            touched: Touched::default(),
            events,
        })
    }

    pub fn user(&self) -> Result<UserId> {
        self.actor.id.ok_or_else(|| Error::internal("this operation needs a person"))
    }

    /// The policy before this transaction's changes. Call it before making any.
    pub async fn policy(&self) -> Result<Arc<Policy>> {
        if self.policy_changed {
            return Err(Error::internal("the policy was read after it had been changed"));
        }
        policies::current(&self.service, &self.db, &self.tenant).await
    }

    /// Says that agents, roles, skills or anything else that bears on access has changed.
    pub fn changes_policy(&mut self) {
        (self.policy_changed, self.touched.agents, self.touched.roles) = (true, Rows::Any, true);
    }

    /// Like [`Self::changes_policy`], where no role and no other agent is affected. The next load is then shorter.
    pub fn changes_agents(&mut self, ids: impl IntoIterator<Item = AgentId>) {
        self.policy_changed = true;
        self.touched.agents.add(ids);
    }

    /// Like [`Self::changes_policy`], where no agent is affected.
    pub fn changes_roles(&mut self) {
        (self.policy_changed, self.touched.roles) = (true, true);
    }

    /// Says that memberships, or members' names, have changed.
    pub fn changes_people(&mut self) {
        self.changes_policy();
        (self.people_changed, self.touched.people) = (true, Rows::Any);
    }

    /// Like [`Self::changes_people`], for one person.
    pub fn changes_person(&mut self, id: UserId) {
        (self.policy_changed, self.people_changed) = (true, true);
        self.touched.people.add([id]);
    }

    pub fn sends_mail(&self) -> bool {
        self.service.sends_mail()
    }

    pub fn record(&mut self, event: Event) {
        self.events.push(event);
    }

    pub fn has_recorded(&self) -> bool {
        !self.events.is_empty()
    }

    /// Refuses to commit a change that has recorded nothing.
    pub async fn commit(self) -> Result<()> {
        if self.events.is_empty() {
            return Err(Error::internal("a change without an audit row"));
        }
        if self.policy_changed {
            let revised = store::tenant::ActiveModel {
                id: Set(self.tenant.id),
                revision: Set(self.tenant.revision + 1),
                people_revision: Set(self.tenant.people_revision + i64::from(self.people_changed)),
                ..Default::default()
            };
            revised.update(&self.db).await?;
        }
        let row = |event: Event| {
            let mut row = event.into_row(self.tenant.id, &self.actor, self.now);
            if let Some(Via { client, agent }) = &self.via {
                (row.client, row.agent_id) = (Some(client.clone()), row.agent_id.or(*agent));
            }
            row
        };
        audit::append(&self.db, self.tenant.id, self.events.into_iter().map(row).collect()).await?;
        self.db.commit().await?;
        if self.policy_changed {
            self.service.policies.note(self.tenant.id, self.tenant.revision + 1, self.touched);
        }
        Ok(())
    }

    pub async fn commit_with(mut self, event: Event) -> Result<()> {
        self.record(event);
        self.commit().await
    }
}
