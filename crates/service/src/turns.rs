//! Keeps one tenant's flood from slowing the others.
//!
//! A tenant with a crowd of requests in hand is let in a few at a time, for as long as a tenant without one is at work
//! too. Alone it has the whole server, and two crowds share it in the order of their arrival.
//!
//! A request waits before anything is checked, so it cannot bring along access that has ended meanwhile. Its tenant is
//! therefore that of the last request with the same credential. One that is new or false does not wait: nobody could
//! tell it from another tenant's.

use std::{
    cell::Cell,
    collections::HashMap,
    hash::{BuildHasher, Hash, RandomState},
    pin::pin,
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use plure_domain::TenantId;
use tokio::sync::Semaphore;

/// More requests than this at once are a crowd.
const CROWD: usize = 4;
/// How long a tenant counts as crowded after it last was.
const CROWDED_FOR: Duration = Duration::from_secs(1);
/// How long a calm tenant counts as at work after its last request.
const AT_WORK_FOR: Duration = Duration::from_secs(10);
/// Past this many, credentials are learnt anew.
const CREDENTIALS_KEPT: usize = 50_000;

tokio::task_local! {
    static CHARGED: Cell<Option<TenantId>>;
}

/// Says whose work the present request is, once its credential has proved that.
pub(crate) fn charge(tenant: TenantId) {
    _ = CHARGED.try_with(|charged| charged.set(Some(tenant)));
}

#[derive(Clone, Copy)]
pub enum Kind {
    /// Over MCP.
    Call,
    Other,
}

fn tune(name: &str, default: u64) -> u64 {
    std::env::var(name).ok().and_then(|v| v.parse().ok()).unwrap_or(default)
} // TUNE
static TUNED: std::sync::LazyLock<[u64; 3]> =
    std::sync::LazyLock::new(|| [tune("T_CALL", 2), tune("T_LEASE", 2), tune("T_OTHER", 4)]); // TUNE

/// A crowded tenant's places for every two cores.
const PLACES: usize = 4;

impl Kind {
    /// Calls cost little, and those that go together share a commit.
    fn places(self) -> u32 {
        match self {
            Self::Call => TUNED[0] as u32,
            Self::Other => TUNED[2] as u32,
        }
    }

    /// After this a request is taken to be waiting for another system, and the next is let in.
    fn turn(self) -> Duration {
        Duration::from_millis(match self {
            Self::Call => TUNED[1],
            Self::Other => 100,
        })
    }
}

/// Counted in memory, so by each replica for itself.
pub struct Turns {
    places: usize,
    hasher: RandomState,
    traffic: Mutex<Traffic>,
}

#[derive(Default)]
struct Traffic {
    tenants: HashMap<u64, TenantId>,
    lanes: HashMap<TenantId, Lane>,
    last_calm: Option<(TenantId, Instant)>,
}

struct Lane {
    /// Each request in hand holds a clone, which is how they are counted.
    places: Arc<Semaphore>,
    crowded_at: Option<Instant>,
}

impl Turns {
    pub fn for_cores(cores: usize) -> Self {
        Self { places: PLACES * cores.div_ceil(2), hasher: RandomState::new(), traffic: Mutex::default() }
    }

    /// Does a request's `work` when its turn has come.
    pub async fn take<T>(&self, credential: impl Hash, kind: Kind, work: impl Future<Output = T>) -> T {
        let credential = self.hasher.hash_one(credential);
        let arrival = self.traffic.lock().arrive(credential, self.places);
        let mut work = pin!(CHARGED.scope(Cell::new(None), async { (work.await, CHARGED.with(Cell::get)) }));
        let mut early = None;
        if let Some(Arrival { places, must_wait: true, .. }) = &arrival {
            let _place = places.acquire_many(kind.places()).await;
            early = tokio::time::timeout(kind.turn(), &mut work).await.ok();
        }
        let (answer, charged) = match early {
            Some(done) => done,
            None => work.await,
        };
        if charged != arrival.map(|arrival| arrival.tenant) {
            self.traffic.lock().learn(credential, charged);
        }
        answer
    }
}

struct Arrival {
    tenant: TenantId,
    places: Arc<Semaphore>,
    must_wait: bool,
}

impl Traffic {
    fn arrive(&mut self, credential: u64, places: usize) -> Option<Arrival> {
        let (tenant, now) = (*self.tenants.get(&credential)?, Instant::now());
        let new = || Lane { places: Arc::new(Semaphore::new(places)), crowded_at: None };
        let lane = self.lanes.entry(tenant).or_insert_with(new);
        if Arc::strong_count(&lane.places) > CROWD {
            lane.crowded_at = Some(now);
        }
        if lane.crowded_at.is_none_or(|at| now - at > CROWDED_FOR) {
            self.last_calm = Some((tenant, now));
        }
        let must_wait = self.last_calm.is_some_and(|(calm, at)| calm != tenant && now - at < AT_WORK_FOR);
        Some(Arrival { tenant, places: lane.places.clone(), must_wait })
    }

    fn learn(&mut self, credential: u64, tenant: Option<TenantId>) {
        if self.tenants.len() >= CREDENTIALS_KEPT {
            self.tenants.clear();
        }
        match tenant {
            Some(tenant) => self.tenants.insert(credential, tenant),
            None => self.tenants.remove(&credential),
        };
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use futures_util::{FutureExt, future::join_all};

    use super::*;

    fn tenant(number: u128) -> TenantId {
        TenantId(uuid::Uuid::from_u128(number))
    }

    async fn introduce(turns: &Turns, credential: &str, number: u128) {
        turns.take(credential, Kind::Other, async { charge(tenant(number)) }).await;
    }

    /// How many of 20 requests that never end are let in at first, when they take turns among `credentials`.
    fn let_in(turns: &Turns, credentials: &[&str]) -> usize {
        let started = AtomicUsize::new(0);
        let work = || async {
            started.fetch_add(1, Ordering::Relaxed);
            std::future::pending::<()>().await;
        };
        join_all(credentials.iter().cycle().take(20).map(|each| turns.take(*each, Kind::Other, work()))).now_or_never();
        started.into_inner()
    }

    #[tokio::test]
    async fn a_crowd_waits_only_while_another_tenant_is_at_work() {
        let turns = Turns::for_cores(2);
        for (credential, number) in [("a", 1), ("b", 1), ("calm", 2)] {
            introduce(&turns, credential, number).await;
        }
        assert_eq!(let_in(&turns, &["a", "b"]), 20);
        introduce(&turns, "calm", 2).await;
        assert_eq!(let_in(&turns, &["a", "b"]), 1);
        assert_eq!(let_in(&turns, &["unknown"]), 20);
    }

    #[tokio::test]
    async fn a_request_that_waits_on_another_system_gives_up_its_turn() {
        let (turns, all) = (Turns::for_cores(2), tokio::sync::Barrier::new(20));
        for (credential, number) in [("a", 1), ("calm", 2)] {
            introduce(&turns, credential, number).await;
        }
        let_in(&turns, &["a"]);
        introduce(&turns, "calm", 2).await;
        let met = join_all((0..20).map(|_| turns.take("a", Kind::Call, all.wait()))).await;
        assert_eq!(met.iter().filter(|each| each.is_leader()).count(), 1);
    }

    #[tokio::test]
    async fn a_credential_that_has_ended_no_longer_counts_against_its_tenant() {
        let turns = Turns::for_cores(2);
        introduce(&turns, "a", 1).await;
        turns.take("a", Kind::Other, async {}).await;
        assert!(turns.traffic.lock().tenants.is_empty());
    }
}
