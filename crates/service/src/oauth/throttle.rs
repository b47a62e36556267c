//! Anyone may introduce a client, so each address may do it only so often.

use std::{net::IpAddr, num::NonZeroU32};

use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use plure_domain::msg;

use crate::{Error, Result, context::subscriber};

/// Each replica counts for itself.
pub struct Throttle(Option<(NonZeroU32, DefaultKeyedRateLimiter<IpAddr>)>);

impl Throttle {
    /// 0 lifts the limit.
    pub fn per_hour(limit: u32) -> Self {
        Self(NonZeroU32::new(limit).map(|limit| (limit, RateLimiter::keyed(Quota::per_hour(limit)))))
    }

    pub(super) fn count(&self, from: IpAddr) -> Result<()> {
        let Some((limit, limiter)) = &self.0 else { return Ok(()) };
        limiter.check_key(&subscriber(from)).map_err(|_| {
            Error::TooMany(msg!(
                "One address may register {limit} clients an hour. Try again later.",
                limit = limit.get()
            ))
        })?;
        limiter.retain_recent();
        Ok(())
    }
}
