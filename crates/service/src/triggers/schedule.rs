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

#[cfg(test)]
mod tests {
    use super::*;

    /// Each from the one before, as the server finds them.
    fn firings(cron: &str, from: &str) -> Vec<String> {
        let schedule = Schedule { cron: cron.to_owned(), zone: "Europe/Madrid".to_owned() };
        let next = |at: &Millis| Some(upcoming(&schedule, at + 400, 1).unwrap()[0]);
        let all = std::iter::successors(Some(from.parse::<Timestamp>().unwrap().as_millisecond()), next);
        all.skip(1).take(3).map(|at| Timestamp::from_millisecond(at).unwrap().to_string()).collect()
    }

    #[test]
    fn a_time_of_day_fires_once_when_the_clocks_go_back() {
        let expected = ["2027-10-31T00:30:00Z", "2027-10-31T13:30:00Z", "2027-11-01T01:30:00Z"];
        assert_eq!(firings("30 2,14 * * *", "2027-10-30T20:00:00Z"), expected);
    }

    #[test]
    fn a_time_of_day_that_the_clocks_skip_fires_right_after() {
        let expected = ["2027-03-28T01:00:00Z", "2027-03-29T00:30:00Z", "2027-03-30T00:30:00Z"];
        assert_eq!(firings("30 2 * * *", "2027-03-27T20:00:00Z"), expected);
    }

    #[test]
    fn what_is_no_schedule_is_refused_by_its_field() {
        let refused = |cron: &str, zone: &str| {
            upcoming(&Schedule { cron: cron.to_owned(), zone: zone.to_owned() }, 0, 1).unwrap_err().0.remove(0).field
        };
        for cron in ["", "* * * *", "* * * * * *", "61 * * * *", "*/0 * * * *", "0 0 31 2 *", "é * * * *"] {
            assert_eq!(refused(cron, "UTC"), "cron", "{cron}");
        }
        assert_eq!(refused("0 7 * * *", "Europe/Atlantis"), "zone");
    }
}
