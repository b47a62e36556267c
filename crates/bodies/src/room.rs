//! The memory that large bodies may take: in the whole process, and of that each tenant's share.

use std::{
    collections::BTreeMap,
    sync::{Arc, LazyLock},
    time::Duration,
};

use parking_lot::Mutex;
use plure_domain::TenantId;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::{Refusal, VALUES_LIMIT};

/// Whatever one tenant holds, there is room for another's largest file.
const WHOLE: usize = 192 << 20;
const TENANTS_SHARE: usize = 128 << 20;
const STRANGERS_SHARE: usize = 12 << 20;
/// About what a small object or a form's field takes once parsed.
const BYTES_PER_VALUE: usize = 400;
const WAIT_LIMIT: Duration = Duration::from_secs(20);

static PROCESS: LazyLock<Arc<Semaphore>> = LazyLock::new(|| Semaphore::new(WHOLE).into());
static SHARES: Mutex<BTreeMap<Option<TenantId>, Arc<Semaphore>>> = Mutex::new(BTreeMap::new());

/// It is given back when dropped. A small body's is empty.
#[derive(Debug, Default)]
pub struct Room {
    /// Of its sender's share, then of the whole.
    held: Vec<OwnedSemaphorePermit>,
    values: usize,
}

impl Room {
    pub(crate) async fn wait_for(bytes: usize, sender: Option<TenantId>) -> Result<Self, Refusal> {
        let size = if sender.is_some() { TENANTS_SHARE } else { STRANGERS_SHARE };
        let share = SHARES.lock().entry(sender).or_insert_with(|| Semaphore::new(size).into()).clone();
        let taking = async {
            // The share first, so that a tenant's queue stands in nobody else's way.
            let own = share.acquire_many_owned(bytes as u32).await.ok()?;
            Some(vec![own, PROCESS.clone().acquire_many_owned(bytes as u32).await.ok()?])
        };
        let held = tokio::time::timeout(WAIT_LIMIT, taking).await.ok().flatten().ok_or(Refusal::NoRoom)?;
        Ok(Self { held, values: 0 })
    }

    /// Call it before parsing them. It does not wait, since those it would wait for could be waiting for it.
    pub fn add_values(&mut self, count: usize) -> Result<(), Refusal> {
        self.values += count;
        if self.values > VALUES_LIMIT {
            return Err(Refusal::TooManyValues);
        }
        for held in &mut self.held {
            let more = (self.values * BYTES_PER_VALUE).saturating_sub(held.num_permits());
            held.merge(held.semaphore().clone().try_acquire_many_owned(more as u32).map_err(|_| Refusal::NoRoom)?);
        }
        Ok(())
    }
}
