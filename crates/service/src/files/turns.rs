//! An import or an export can hold hundreds of megabytes, so they take turns. Take none inside a transaction.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use plure_domain::{TenantId, msg};
use tokio::sync::{Mutex, OwnedMutexGuard, Semaphore, SemaphorePermit};

use crate::{Error, Result};

const AT_ONCE: usize = 2;
const WAIT_LIMIT: Duration = Duration::from_secs(30);

static TURNS: Semaphore = Semaphore::const_new(AT_ONCE);
static QUEUES: parking_lot::Mutex<BTreeMap<TenantId, Arc<Mutex<()>>>> = parking_lot::Mutex::new(BTreeMap::new());

pub type Turn = (OwnedMutexGuard<()>, SemaphorePermit<'static>);

/// A tenant has one at a time, so that its queue stands in nobody else's way.
pub async fn take(tenant: TenantId) -> Result<Turn> {
    let queue = QUEUES.lock().entry(tenant).or_default().clone();
    let taking = async { Ok((queue.lock_owned().await, TURNS.acquire().await.map_err(Error::internal)?)) };
    let busy = |_| Error::TooMany(msg!("Too many imports and exports are under way at once. Try again in a moment."));
    tokio::time::timeout(WAIT_LIMIT, taking).await.map_err(busy)?
}

/// Reads away from the threads that answer requests. The work holds the turn, since it goes on if its caller hangs up.
pub async fn read<T: Send + 'static>(
    tenant: TenantId,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<(T, Turn)> {
    let turn = take(tenant).await?;
    tokio::task::spawn_blocking(move || Ok((work()?, turn))).await.map_err(Error::internal)?
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;
    use crate::transfer::{Files, Source};

    #[tokio::test]
    async fn a_source_holds_its_tenants_one_turn_until_it_is_dropped() {
        let [busy, other] = [(); 2].map(|()| TenantId(uuid::Uuid::now_v7()));
        let read =
            |tenant, text: &'static str| Source::read(tenant, "", move || Files::of_upload("a.yaml", text.as_bytes()));
        let source = read(busy, "name: A").await.unwrap();
        assert!(take(busy).now_or_never().is_none());
        assert!(matches!(read(other, "").await, Err(Error::Invalid(_))));
        assert_eq!(TURNS.available_permits(), AT_ONCE - 1);
        drop(source);
        assert!(take(busy).now_or_never().is_some());
    }
}
