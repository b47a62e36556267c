//! How many calls one person may make, and how many streams they may hold, over all of their clients.

use std::{collections::HashMap, num::NonZeroU32, sync::Arc};

use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter, clock::Clock};
use parking_lot::Mutex;
use plure_domain::{Message, UserId};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Caller;
use crate::{Error, Result};

/// Each open stream costs a query every second.
const STREAMS_LIMIT: usize = 100;

/// Counted in memory, so by each replica for itself. The default has no limit on calls.
#[derive(Default)]
pub struct RateLimit {
    calls: Option<(NonZeroU32, DefaultKeyedRateLimiter<UserId>)>,
    streams: Mutex<HashMap<UserId, Arc<Semaphore>>>,
}

impl RateLimit {
    /// 0 lifts the limit.
    pub fn per_minute(calls: u32) -> Self {
        let calls = NonZeroU32::new(calls).map(|calls| (calls, RateLimiter::keyed(Quota::per_minute(calls))));
        Self { calls, ..Self::default() }
    }

    /// The stream counts until the permit is dropped.
    pub fn admit_stream(&self, caller: &Caller) -> Result<OwnedSemaphorePermit> {
        let mut streams = self.streams.lock();
        let own = streams.entry(caller.person().id).or_insert_with(|| Arc::new(Semaphore::new(STREAMS_LIMIT)));
        own.clone().try_acquire_owned().map_err(|_| {
            Error::TooMany(Message::verbatim(format!("The limit is {STREAMS_LIMIT} open streams per user. Close one.")))
        })
    }

    pub fn admit(&self, caller: &Caller) -> Result<()> {
        let Some((calls, limiter)) = &self.calls else { return Ok(()) };
        limiter.check_key(&caller.person().id).map_err(|denied| {
            let seconds = denied.wait_time_from(limiter.clock().now()).as_secs() + 1;
            let text = format!("The limit is {calls} calls a minute per user. Wait {seconds} s, then call again.");
            Error::TooMany(Message::verbatim(text))
        })
    }
}
