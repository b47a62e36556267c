//! How many calls one person may make, over all of their clients.

use std::num::NonZeroU32;

use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter, clock::Clock};
use plure_domain::{Message, UserId};

use super::Caller;
use crate::{Error, Result};

/// Counted in memory, so by each replica for itself. The default has no limit.
#[derive(Default)]
pub struct RateLimit(Option<(NonZeroU32, DefaultKeyedRateLimiter<UserId>)>);

impl RateLimit {
    /// 0 lifts the limit.
    pub fn per_minute(calls: u32) -> Self {
        Self(NonZeroU32::new(calls).map(|calls| (calls, RateLimiter::keyed(Quota::per_minute(calls)))))
    }

    pub fn admit(&self, caller: &Caller) -> Result<()> {
        let Some((calls, limiter)) = &self.0 else { return Ok(()) };
        limiter.check_key(&caller.person().id).map_err(|denied| {
            let seconds = denied.wait_time_from(limiter.clock().now()).as_secs() + 1;
            let text = format!("The limit is {calls} calls a minute per user. Wait {seconds} s, then call again.");
            Error::TooMany(Message::verbatim(text))
        })
    }
}
