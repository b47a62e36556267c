//! The memory that large bodies may take: in the whole process, each tenant's share of that, and each person's.

use std::{
    collections::BTreeMap,
    sync::{Arc, LazyLock},
    time::Duration,
};

use parking_lot::Mutex;
use plure_domain::{TenantId, UserId};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::{Refusal, VALUES_LIMIT};

/// Whatever one tenant holds, there is room for another's largest file.
const WHOLE: usize = 192 << 20;
const TENANTS_SHARE: usize = 128 << 20;
/// Two of the largest files, or a body of the most values.
const PERSONS_SHARE: usize = 104 << 20;
const STRANGERS_SHARE: usize = 12 << 20;
/// About what a small object or a form's field takes once parsed.
const BYTES_PER_VALUE: usize = 400;
const WAIT_LIMIT: Duration = Duration::from_secs(20);

static PROCESS: LazyLock<Arc<Semaphore>> = LazyLock::new(|| Semaphore::new(WHOLE).into());
static SHARES: Mutex<BTreeMap<Option<Sender>, Arc<Semaphore>>> = Mutex::new(BTreeMap::new());

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sender {
    /// For staff, the platform.
    pub tenant: TenantId,
    /// None for what only an administrator can set up, such as a directory.
    pub person: Option<UserId>,
}

impl From<TenantId> for Sender {
    fn from(tenant: TenantId) -> Self {
        Self { tenant, person: None }
    }
}

fn share(of: Option<Sender>) -> Arc<Semaphore> {
    let size = of.map_or(STRANGERS_SHARE, |sender| if sender.person.is_some() { PERSONS_SHARE } else { TENANTS_SHARE });
    SHARES.lock().entry(of).or_insert_with(|| Semaphore::new(size).into()).clone()
}

/// It is given back when dropped. A small body's is empty.
#[derive(Debug, Default)]
pub struct Room {
    /// Of its sender's shares, then of the whole.
    held: Vec<OwnedSemaphorePermit>,
    values: usize,
}

impl Room {
    pub(crate) async fn wait_for(bytes: usize, sender: Option<Sender>) -> Result<Self, Refusal> {
        let tenants = sender.filter(|sender| sender.person.is_some()).map(|sender| share(Some(sender.tenant.into())));
        let taking = async {
            let mut held = Vec::new();
            // The smallest first, so that a sender's queue stands in nobody else's way.
            for pool in [Some(share(sender)), tenants, Some(PROCESS.clone())].into_iter().flatten() {
                held.push(pool.acquire_many_owned(bytes as u32).await.ok()?);
            }
            Some(held)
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
