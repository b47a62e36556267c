//! When a schedule fires.

use croner::parser::{CronParser, FixedTimeRule, Seconds, Year};
use jiff::{Timestamp, tz::TimeZone};
use plure_domain::{Problems, msg, trigger::Schedule};

use crate::Millis;

const CRON_LIMIT: usize = 200;

/// The next `count` firings after `now`, at least one.
///
/// A time of day fires once on the days that the clocks change: right after the hour that is skipped, and in the
/// first of the two that repeat. An interval keeps to real time.
pub fn upcoming(schedule: &Schedule, now: Millis, count: usize) -> Result<Vec<Millis>, Problems> {
    let unknown_zone = |_| Problems::of("zone", msg!("Choose a time zone, such as Europe/Madrid."));
    let zone = TimeZone::get(&schedule.zone).map_err(unknown_zone)?;
    let parser = CronParser::builder().seconds(Seconds::Disallowed).year(Year::Disallowed);
    let parser = parser.fixed_time_rule(FixedTimeRule::NoWildcard).build();
    let is_plain = schedule.cron.len() <= CRON_LIMIT && schedule.cron.is_ascii();
    let cron = is_plain.then(|| parser.parse(&schedule.cron).ok()).flatten().ok_or_else(|| {
        Problems::of("cron", msg!("Write five fields: minute, hour, day, month and weekday, such as 0 7 * * 1-5."))
    })?;
    let now = Timestamp::from_second(now.div_euclid(1_000)).unwrap_or_default().to_zoned_datetime(zone);
    let firings: Vec<_> = cron.iter_after(now).take(count).map(|at| at.timestamp().as_millisecond()).collect();
    if firings.is_empty() { Err(Problems::of("cron", msg!("That day never comes."))) } else { Ok(firings) }
}
