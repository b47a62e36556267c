//! Keeps one tenant's flood from slowing the others.
//!
//! A tenant with a crowd of requests in hand is let in a few at a time, for as long as a tenant without one is at work
//! too. Alone it has the whole server, and two crowds share it in the order of their arrival.
//!
//! A request waits before anything is checked, so it cannot bring along access that has ended meanwhile. Its tenant is
//! therefore the one that its credential proved a moment ago. One that is new or false does not wait: nobody could
//! tell it from another tenant's.

use std::{
    cell::Cell,
    collections::HashMap,
    future::poll_fn,
    hash::{BuildHasher, RandomState},
    pin::pin,
    sync::Arc,
    time::Duration,
};

use parking_lot::Mutex;
use plure_domain::TenantId;
use tokio::{sync::Semaphore, task::block_in_place, time::Instant};

/// More requests than this at once are a crowd.
const CROWD: usize = 4;
/// How long a tenant counts as crowded after it last was.
const CROWDED_FOR: Duration = Duration::from_secs(1);
/// How long a calm tenant counts as at work, and a credential as proved, after its last request.
const REMEMBERED_FOR: Duration = Duration::from_secs(10);
/// A crowded tenant's places for every two cores.
const PLACES: u32 = 4;

tokio::task_local! {
    static CHARGED: Cell<Option<TenantId>>;
}

/// Says whose work the present request is, once its credential has proved that.
pub(crate) fn charge(tenant: TenantId) {
    _ = CHARGED.try_with(|charged| charged.set(Some(tenant)));
}

#[derive(Clone, Copy)]
pub struct Kind {
    is_heavy: bool,
    /// After this a request is taken to be waiting for another system, and the next is let in.
    turn: Duration,
}

impl Kind {
    /// Over MCP. Calls cost little, and those that go together share a commit.
    pub const CALL: Self = Self { is_heavy: false, turn: Duration::from_millis(2) };
    pub const OTHER: Self = Self { is_heavy: true, turn: Duration::from_millis(100) };
}

/// Counted in memory, so by each replica for itself.
pub struct Turns {
    hasher: RandomState,
    traffic: Mutex<Traffic>,
}

#[derive(Default)]
struct Traffic {
    places: usize,
    credentials: HashMap<u64, Proved>,
    lanes: HashMap<TenantId, Lane>,
    /// The last two, since one of them may be the tenant that has just begun to flood.
    calm: [Option<(TenantId, Instant)>; 2],
}

struct Proved {
    tenant: TenantId,
    at: Instant,
    /// Only the first of a credential's requests stands in its tenant's queue, so a colleague is not behind them all.
    line: Arc<tokio::sync::Mutex<()>>,
}

struct Lane {
    /// Each request in hand holds a clone, which is how they are counted.
    places: Arc<Semaphore>,
    crowded_at: Option<Instant>,
}

struct Arrival {
    places: Arc<Semaphore>,
    /// If it has to wait.
    line: Option<Arc<tokio::sync::Mutex<()>>>,
}

impl Turns {
    pub fn for_cores(cores: usize) -> Self {
        let traffic = Traffic { places: PLACES as usize * cores.div_ceil(2), ..Default::default() };
        Self { hasher: RandomState::new(), traffic: Mutex::new(traffic) }
    }

    /// Does a request's `work` when its turn has come. It needs a runtime with several threads.
    pub async fn take<T>(&self, credential: &str, kind: Kind, work: impl Future<Output = T>) -> T {
        let credential = self.hasher.hash_one(credential);
        let arrival = self.traffic.lock().arrive(credential);
        let mut work = pin!(CHARGED.scope(Cell::new(None), async { (work.await, CHARGED.with(Cell::get)) }));
        let mut early = None;
        if let Some(Arrival { places, line: Some(line) }) = &arrival {
            let first = line.lock().await;
            let _place = places.acquire_many(if kind.is_heavy { PLACES } else { 1 }).await;
            drop(first);
            // A long stretch of work would leave the runtime's thread, and the sockets that it watches, unattended.
            let step = poll_fn(|cx| match kind.is_heavy {
                true => block_in_place(|| work.as_mut().poll(cx)),
                false => work.as_mut().poll(cx),
            });
            early = tokio::time::timeout(kind.turn, step).await.ok();
        }
        let (answer, charged) = match early {
            Some(done) => done,
            None => work.await,
        };
        if let Some(tenant) = charged {
            self.traffic.lock().prove(credential, tenant);
        }
        answer
    }
}

impl Traffic {
    fn arrive(&mut self, credential: u64) -> Option<Arrival> {
        let now = Instant::now();
        let Proved { tenant, line, .. } =
            self.credentials.get(&credential).filter(|it| now - it.at < REMEMBERED_FOR)?;
        let new = || Lane { places: Arc::new(Semaphore::new(self.places)), crowded_at: None };
        let lane = self.lanes.entry(*tenant).or_insert_with(new);
        if Arc::strong_count(&lane.places) > CROWD {
            lane.crowded_at = Some(now);
        }
        let is_in_the_way = self.calm.iter().flatten().any(|(calm, at)| calm != tenant && now - *at < REMEMBERED_FOR);
        Some(Arrival {
            places: lane.places.clone(),
            line: (lane.is_crowded(now) && is_in_the_way).then(|| line.clone()),
        })
    }

    fn prove(&mut self, credential: u64, tenant: TenantId) {
        let now = Instant::now();
        // Before the table would grow.
        if self.credentials.len() == self.credentials.capacity() {
            self.credentials.retain(|_, proved| now - proved.at < REMEMBERED_FOR);
            self.credentials.reserve(self.credentials.len());
        }
        let proved =
            self.credentials.entry(credential).or_insert_with(|| Proved { tenant, at: now, line: Arc::default() });
        (proved.tenant, proved.at) = (tenant, now);
        if !self.lanes.get(&tenant).is_some_and(|lane| lane.is_crowded(now)) {
            let other = self.calm.into_iter().flatten().find(|(calm, _)| *calm != tenant);
            self.calm = [Some((tenant, now)), other];
        }
    }
}

impl Lane {
    fn is_crowded(&self, now: Instant) -> bool {
        self.crowded_at.is_some_and(|at| now - at < CROWDED_FOR)
    }
}

#[cfg(test)]
mod tests {
    use futures_util::{FutureExt, future::join_all};

    use super::*;

    /// The first letter of a credential says whose it is.
    async fn knowing(credentials: &[&str]) -> Turns {
        let turns = Turns::for_cores(2);
        for credential in credentials {
            let tenant = TenantId(uuid::Uuid::from_u128(credential.as_bytes()[0].into()));
            turns.take(credential, Kind::OTHER, async { charge(tenant) }).await;
        }
        turns
    }

    /// How many of 20 requests that never end are let in at first.
    fn let_in(turns: &Turns, credentials: &[&str]) -> usize {
        let started = Cell::new(0);
        let work = || async {
            started.update(|count| count + 1);
            std::future::pending::<()>().await;
        };
        join_all(credentials.iter().cycle().take(20).map(|each| turns.take(each, Kind::OTHER, work()))).now_or_never();
        started.get()
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn a_crowd_waits_only_while_another_tenant_is_at_work() {
        assert_eq!(let_in(&knowing(&["a1", "a2"]).await, &["a1", "a2"]), 20);
        let turns = knowing(&["b", "a1", "a2"]).await;
        // A request that proves nothing, such as one for a missing page, is no way out.
        turns.take("a1", Kind::OTHER, async {}).await;
        assert_eq!(let_in(&turns, &["a1", "a2"]), CROWD + 1);
        assert_eq!(let_in(&turns, &["unknown"]), 20);
    }

    #[tokio::test]
    async fn slow_requests_give_up_their_turns_and_a_colleague_does_not_wait_for_them_all() {
        let (turns, all, order) =
            (knowing(&["b", "a1", "a2"]).await, tokio::sync::Barrier::new(29), Mutex::new(vec![]));
        let (all, order) = (&all, &order);
        let request = |credential: &'static str| {
            turns.take(credential, Kind::CALL, async move {
                order.lock().push(credential);
                all.wait().await
            })
        };
        join_all(["a1"; 28].into_iter().chain(["a2"]).map(request)).await;
        assert!(order.lock().iter().position(|credential| *credential == "a2").unwrap() <= CROWD + 2 * PLACES as usize);
    }
}
