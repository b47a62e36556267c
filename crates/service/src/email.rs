//! Email that an agent sends. It is recorded here before it leaves, and its outcome after.

use std::sync::atomic::Ordering;

use plure_domain::{
    audit::{Action, ObjectKind},
    email::{Email, check_typed_recipients},
    msg,
    people::Standing,
    tools::SEND_EMAIL,
};
use uuid::Uuid;

use crate::{
    DAY,
    calls::CallContext,
    store::{agent_email, prelude::*},
    tenants,
};

/// An email that is well formed, and could have gone when it was checked.
#[derive(Debug)]
pub struct Checked(Email);

impl Checked {
    pub fn subject(&self) -> &str {
        &self.0.subject
    }
}

/// An email that has passed every check and is in the audit log. It counts against the day's limit.
#[derive(Debug)]
pub struct Cleared {
    id: Uuid,
    email: Email,
}

impl Cleared {
    /// Also the start of its `Message-ID`, by which the mail server's log can be matched with ours.
    pub fn id(&self) -> Uuid {
        self.id
    }

    pub fn email(&self) -> &Email {
        &self.email
    }
}

impl Service {
    /// How many emails each tenant's agents may send in any 24 hours.
    pub fn limit_emails_per_day(&self, limit: u64) {
        self.emails_per_day.store(limit, Ordering::Relaxed);
    }
}

/// The checks whose answer can change while an email waits.
async fn check_settings(db: &impl ConnectionTrait, tenant: &store::tenant::Model, email: &Email) -> Result<()> {
    if !tenants::platform(db).await?.email_enabled {
        return Err(Error::Forbidden(msg!("This server has email disabled. Only Plur-e can switch it on.")));
    }
    email.check_domains(&tenant.email_domains.0).map_err(Error::Forbidden)
}

/// So that nobody is asked to approve an email that could not go.
pub async fn check(call: &CallContext, mut email: Email) -> Result<Checked> {
    email.tidy().or_ok()?;
    let db = call.op().read(Standing::Member)?;
    check_settings(db, &tenants::find(db, call.op().tenant().id).await?, &email).await.map(|()| Checked(email))
}

/// The allowed domains also bind mail that an agent has a connected system send.
pub async fn check_recipients(call: &CallContext, lists: &[String]) -> Result<()> {
    let tenant = tenants::find(call.op().read(Standing::Member)?, call.op().tenant().id).await?;
    check_typed_recipients(lists, &tenant.email_domains.0).map_err(Error::Forbidden)
}

/// The tenant's row is held, so that a race cannot pass the limit or a change to the domains.
pub async fn clear(call: &CallContext, Checked(email): Checked) -> Result<Cleared> {
    use agent_email::Column::{At, TenantId};
    call.decide(SEND_EMAIL)?;
    let tx = call.op().begin(Standing::Member).await?;
    check_settings(&tx.db, &tx.tenant, &email).await?;

    let daily_limit = call.op().service.emails_per_day.load(Ordering::Relaxed);
    let expired = agent_email::Entity::delete_many().filter(TenantId.eq(tx.tenant.id)).filter(At.lte(tx.now - DAY));
    expired.exec(&tx.db).await?;
    if agent_email::Entity::find().filter(TenantId.eq(tx.tenant.id)).count(&tx.db).await? >= daily_limit {
        let message =
            msg!("A tenant's agents can send {limit} emails a day, and that is used up.", limit = daily_limit);
        return Err(Error::TooMany(message));
    }
    let id = Uuid::now_v7();
    insert(&tx.db, agent_email::Model { id, tenant_id: tx.tenant.id, at: tx.now }).await?;
    let event = Event::new(Action::EmailHandedOver, ObjectKind::Email, id, &email.subject);
    tx.commit_with(event.detail("to", &email.to).detail("cc", &email.cc).detail("bcc", &email.bcc)).await?;
    Ok(Cleared { id, email })
}

/// For an email that is known not to have left: it no longer counts against the limit.
pub async fn not_sent(call: &CallContext, Cleared { id, .. }: Cleared) -> Result<()> {
    agent_email::Entity::delete_by_id(id).exec(&call.op().service.db.writer).await?;
    Ok(())
}
