//! The schedule picker. Common schedules are chosen in words; all are stored as cron.

use jiff::{Timestamp, tz::TimeZone};
use plure_domain::{keyed, trigger::Schedule};
use plure_service::{Millis, triggers};

use crate::prelude::*;

const FIRINGS_SHOWN: usize = 5;
/// Every month has these.
const LAST_DAY: u8 = 28;

keyed! {
    pub enum Repeat {
        Daily = "daily" => msg!("Every day"),
        Weekdays = "weekdays" => msg!("Monday to Friday"),
        Weekly = "weekly" => msg!("Every week"),
        Monthly = "monthly" => msg!("Every month"),
        Hourly = "hourly" => msg!("Every hour"),
        Cron = "cron" => msg!("Cron expression"),
    }
}

/// What the picker's fields hold.
struct Picked {
    repeat: Repeat,
    hour: u8,
    minute: u8,
    /// Monday is 1.
    weekday: u8,
    day: u8,
}

impl Picked {
    fn cron(&self) -> Option<String> {
        let Self { hour, minute, weekday, day, .. } = self;
        Some(match self.repeat {
            Repeat::Daily => format!("{minute} {hour} * * *"),
            Repeat::Weekdays => format!("{minute} {hour} * * 1-5"),
            Repeat::Weekly => format!("{minute} {hour} * * {weekday}"),
            Repeat::Monthly => format!("{minute} {hour} {day} * *"),
            Repeat::Hourly => "0 * * * *".to_owned(),
            Repeat::Cron => return None,
        })
    }

    /// The choice that gives this very expression, if there is one.
    fn of(cron: &str) -> Self {
        let field = |place, range: std::ops::RangeInclusive<u8>, otherwise| {
            cron.split(' ')
                .nth(place)
                .and_then(|field| field.parse().ok())
                .filter(|it| range.contains(it))
                .unwrap_or(otherwise)
        };
        let (minute, hour) = (field(0, 0..=59, 0), field(1, 0..=23, 7));
        let (day, weekday) = (field(2, 1..=LAST_DAY, 1), field(4, 1..=7, 1));
        let picked = |repeat| Self { repeat, hour, minute, weekday, day };
        let mut choices = Repeat::ALL.iter().copied().map(picked);
        choices.find(|choice| choice.cron().as_deref() == Some(cron)).unwrap_or_else(|| picked(Repeat::Cron))
    }

    fn time(&self) -> String {
        format!("{:02}:{:02}", self.hour, self.minute)
    }
}

/// `None` for a webhook.
pub fn read(form: &Fields) -> Result<Option<Schedule>> {
    if form.get("start") == "webhook" {
        return Ok(None);
    }
    let repeat = form.choice("repeat")?;
    let time = match form.parsed::<jiff::civil::Time>("time") {
        None if !matches!(repeat, Repeat::Hourly | Repeat::Cron) => {
            return Err(Error::invalid("time", msg!("Give a time, such as 07:00.")));
        }
        time => time.unwrap_or_default(),
    };
    let (hour, minute) = (time.hour().unsigned_abs(), time.minute().unsigned_abs());
    let picked = Picked { repeat, hour, minute, weekday: form.required("weekday")?, day: form.required("day")? };
    let cron = picked.cron().unwrap_or_else(|| form.get("cron").split_whitespace().collect::<Vec<_>>().join(" "));
    Ok(Some(Schedule { cron, zone: form.get("zone").trim().to_owned() }))
}

fn weekday(number: u8) -> String {
    let names = t!("Monday Tuesday Wednesday Thursday Friday Saturday Sunday");
    names.split(' ').nth(usize::from(number) - 1).unwrap_or_default().to_owned()
}

pub fn in_words(Schedule { cron, zone }: &Schedule) -> String {
    let picked = Picked::of(cron);
    let words = match picked.repeat {
        Repeat::Daily => t!("Every day at {time}", time = picked.time()),
        Repeat::Weekdays => t!("Monday to Friday at {time}", time = picked.time()),
        Repeat::Weekly => t!("Every {weekday} at {time}", weekday = weekday(picked.weekday), time = picked.time()),
        Repeat::Monthly => t!("Day {day} of each month at {time}", day = u32::from(picked.day), time = picked.time()),
        Repeat::Hourly => t!("Every hour"),
        Repeat::Cron => cron.clone(),
    };
    format!("{words} ({zone})")
}

/// In the schedule's own zone.
pub fn firing(schedule: &Schedule, at: Millis) -> String {
    let zone = TimeZone::get(&schedule.zone).unwrap_or(TimeZone::UTC);
    let moment = Timestamp::from_millisecond(at).unwrap_or_default().to_zoned_datetime(zone);
    let (day, time) = (weekday(moment.weekday().to_monday_one_offset().unsigned_abs()), moment.strftime("%H:%M"));
    t!("{weekday} {date} at {time}", weekday = day, date = date_of(&moment), time = time.to_string())
}

/// For a live form. The style sheet hides the fields that the choice does not use.
pub fn fields(form: &Form, stored: Option<&Schedule>, is_webhook: bool) -> Html {
    let zone = visit().zone.as_ref().and_then(TimeZone::iana_name).unwrap_or("UTC").to_owned();
    let stored = stored.cloned().unwrap_or(Schedule { cron: "0 7 * * *".to_owned(), zone });
    let picked = Picked::of(&stored.cron);
    let starts = vec![("schedule".to_owned(), t!("On a schedule")), ("webhook".to_owned(), t!("By webhook"))];
    let weekdays = (1..=7).map(|number| (number.to_string(), weekday(number))).collect();
    let days = (1..=LAST_DAY).map(|day| (day.to_string(), day.to_string())).collect();
    let zones = jiff::tz::db().available().map(|name| name.as_str().to_owned());
    let zones = zones.filter(|name| name == "UTC" || name.contains('/') && !name.starts_with("Etc/"));
    let now = form.typed().map_or(Ok(Some(stored.clone())), read).ok().flatten();
    html! {
        <div class="trigger-start stack">
            {form.segments("start", t!("Starts"), if is_webhook { "webhook" } else { "schedule" }, starts)}
            <div class="stack" data-for="schedule">
                <div class="field-row">
                    {form.select("repeat", t!("Repeat"), picked.repeat.key(), options_of::<Repeat>())}
                    <div data-for="weekly">
                        {form.select("weekday", t!("Weekday"), &picked.weekday.to_string(), weekdays)}
                    </div>
                    <div data-for="monthly">
                        {form.select("day", t!("Day of the month"), &picked.day.to_string(), days)}
                    </div>
                    <div data-for="timed">{form.input("time", "time", t!("Time of day"), &picked.time()).live()}</div>
                    <div data-for="cron">
                        {form.text("cron", t!("Cron expression"), &stored.cron).monospace().live()}
                    </div>
                    {form.text("zone", t!("Time zone"), &stored.zone).suggestions("zones").live()}
                </div>
                <datalist id="zones">{each(zones.map(|name| html! { <option value=name></option> }))}</datalist>
                <div id="firings" data-live=true aria-live="polite">{now.as_ref().map(firings)}</div>
                <div class="actions without-scripts">
                    {button(t!("Show the next firings")).refreshing("firings").small()}
                </div>
            </div>
            <p class="hint" data-for="webhook">
                {t!("Another system posts to the trigger's address with its secret. \
                    The body reaches the agent after the task, marked as untrusted data.")}
            </p>
        </div>
    }
}

fn firings(schedule: &Schedule) -> Html {
    match triggers::upcoming(schedule, visit().service().now(), FIRINGS_SHOWN) {
        Ok(firings) => html! {
            <p class="hint" id="firings-title">{t!("Next firings")}</p>
            <ol class="firings" aria-labelledby="firings-title">
                {each(firings.into_iter().map(|at| html! { <li>{firing(schedule, at)}</li> }))}
            </ol>
        },
        // A refused save has said so beside the field.
        Err(_) if !visit().problems().is_empty() => nothing(),
        Err(problems) => {
            each(problems.0.iter().map(|problem| html! { <p class="problem">{say(&problem.message)}</p> }))
        }
    }
}
