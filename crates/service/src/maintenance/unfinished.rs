//! Work that was under way when a backup was made. The outside world may since have seen its effects.

use plure_domain::{TenantId, msg, run::Stop, writes::WriteState};

use crate::{
    Location,
    audit::Actor,
    jobs, runs,
    store::{Database, held_write, job, prelude::*, run, tenant},
    writes,
};

#[derive(Debug, Default, PartialEq)]
pub struct Unfinished {
    pub runs: u64,
    pub writes: u64,
    pub mails: u64,
}

pub async fn unfinished(location: &Location) -> Result<Unfinished> {
    let database = Database::unmigrated(location).await?;
    let runs = run::Entity::find().filter(runs::is_under_way()).count(&database.reader).await;
    let waiting = held_write::Entity::find().filter(held_write::Column::State.eq(Key(WriteState::Waiting)));
    let writes = waiting.count(&database.reader).await;
    let mails = job::Entity::find().count(&database.reader).await;
    database.close().await?;
    Ok(Unfinished { runs: runs?, writes: writes?, mails: mails? })
}

/// Each tenant's audit log records its runs and writes.
pub async fn cancel_unfinished(service: &Service) -> Result<()> {
    let tenants = tenant::Entity::find().select_only().column(tenant::Column::Id).into_tuple::<TenantId>();
    for tenant in tenants.all(&service.db.reader).await? {
        let mut tx = Transaction::open(service, tenant, Actor::server()).await?;
        runs::stop_where(&mut tx, Condition::all(), Stop::Cancelled, &Actor::server().name).await?;
        let reason = msg!("The server was restored from a backup. Check whether it was done before asking again.");
        writes::cancel_where(&mut tx, Condition::all(), reason).await?;
        if tx.has_recorded() {
            tx.commit().await?;
        }
    }
    jobs::drop_all(service).await
}
