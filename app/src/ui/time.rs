//! Times, in the viewer's zone and language. Until the zone is known they are in UTC, and say so.

use jiff::{Timestamp, ZonedDateTime, tz::TimeZone};
use plure_service::{DAY, HOUR, MINUTE, Millis};

use crate::prelude::*;

fn zoned(at: Millis) -> ZonedDateTime {
    Timestamp::from_millisecond(at).unwrap_or_default().to_zoned_datetime(visit().zone.clone().unwrap_or(TimeZone::UTC))
}

pub fn date(at: Millis) -> String {
    date_of(&zoned(at))
}

pub fn date_of(moment: &ZonedDateTime) -> String {
    let months = t!("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec");
    let month = months.split(' ').nth(moment.month() as usize - 1).unwrap_or_default();
    format!("{} {month} {}", moment.day(), moment.year())
}

pub fn exact_time(at: Millis) -> String {
    let zone = if visit().zone.is_some() { "" } else { " UTC" };
    format!("{}, {}{zone}", date(at), zoned(at).strftime("%H:%M:%S"))
}

/// How long ago, or the date after a week. The exact time is in its tooltip.
pub fn when(at: Millis) -> Html {
    let text = match visit().service().now() - at {
        age if !(-MINUTE..7 * DAY).contains(&age) => date(at),
        age if age < MINUTE => t!("just now"),
        age if age < HOUR => t!("{count} min ago", count = age / MINUTE),
        age if age < DAY => t!("{count} h ago", count = age / HOUR),
        age => say(&plural!(age / DAY, "{count} day ago", "{count} days ago")),
    };
    html! { <time datetime=zoned(at).timestamp().to_string() title=exact_time(at)>{text}</time> }
}

pub fn when_or_never(at: Option<Millis>) -> Html {
    at.map_or_else(|| html! { <span class="text-muted">{t!("Never")}</span> }, when)
}
