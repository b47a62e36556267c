//! The viewer's latest days, and a chart with a bar for each.

use jiff::{Timestamp, civil::Date, tz::TimeZone};
use plure_service::Millis;

use crate::prelude::*;

const DAYS: usize = 30;

pub fn start_of(visit: &Visit, day: Date) -> Option<Millis> {
    Some(day.to_zoned_datetime(visit.zone.clone().unwrap_or(TimeZone::UTC)).ok()?.timestamp().as_millisecond())
}

/// The viewer's days, oldest first, each with its start.
pub fn last_days(visit: &Visit, now: Millis) -> Vec<(Date, Millis)> {
    let zone = visit.zone.clone().unwrap_or(TimeZone::UTC);
    let today = Timestamp::from_millisecond(now).unwrap_or_default().to_zoned_datetime(zone).date();
    let days = std::iter::successors(Some(today), |day| day.yesterday().ok()).take(DAYS);
    let mut days: Vec<_> = days.filter_map(|day| Some((day, start_of(visit, day)?))).collect();
    days.reverse();
    days
}

/// In percent. What is not nothing stays visible, however small.
pub fn share(value: i64, of: i64) -> i64 {
    if value == 0 { 0 } else { (i128::from(value) * 100 / i128::from(of.max(1))).max(2) as i64 }
}

pub struct Bar {
    pub title: String,
    /// Drawn one over the other, each with its class and its [`share`] of the height.
    pub parts: Vec<(&'static str, i64)>,
}

/// From the day that starts at `first` until today. `summary` is for those who cannot see it.
pub fn day_chart(first: Option<Millis>, bars: Vec<Bar>, summary: String, caption: Option<String>) -> Html {
    let view = format!("0 0 {} 100", bars.len() * 10);
    let bar = |(place, Bar { title, parts }): (usize, Bar)| {
        let part = |(class, height): (&'static str, i64)| {
            html! { <rect class=class x={place * 10 + 1} y={100 - height} width="8" height=height></rect> }
        };
        html! { <g>{leptos::svg::title().child(title)}{part(("use-day", 100))}{each(parts.into_iter().map(part))}</g> }
    };
    html! {
        <figure class="use-chart">
            <svg viewBox=view preserveAspectRatio="none" role="img" aria-label=summary>
                {each(bars.into_iter().enumerate().map(bar))}
            </svg>
            <figcaption><span>{first.map(date)}</span><span>{caption}</span><span>{t!("Today")}</span></figcaption>
        </figure>
    }
}
