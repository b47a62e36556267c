//! The card in `Settings` that says how long the log is kept.

use plure_domain::audit::RETENTION_DAYS;
use plure_service::audit;

use crate::prelude::*;

pub struct Retention {
    days: i32,
    can_change: bool,
}

impl Retention {
    pub async fn load(cx: &OpContext) -> Result<Self> {
        Ok(Self { days: audit::retention_days(cx).await?, can_change: cx.is(Standing::Administrator) })
    }

    pub fn card(&self) -> Html {
        let form = Form::new("retention").guarded().read_only(!self.can_change);
        let (least, most) = RETENTION_DAYS.into_inner();
        let hint = t!("From {least} to {most}. Older rows are removed for good.", least = least, most = most);
        let field = form.text("days", t!("Days to keep the audit log"), &self.days.to_string()).hint(hint);
        let (field, step) = match form.typed().and_then(shortened_to) {
            // The focus brings the question into view.
            Some(days) => (field.focused(), confirmation(days)),
            None => (field, html! { <div class="actions">{button(t!("Save the retention"))}</div> }),
        };
        let fields = html! {
            {form.seen(&self.days.to_string())}
            <div class="max-w-sm">{field}</div>
            {self.can_change.then_some(step)}
        };
        card(t!("Audit log"), form.wrap(fields))
    }
}

fn confirmation(days: i32) -> Html {
    let body = html! {
        <p>{t!("Rows older than {days} days will be removed, and cannot be brought back.", days = days)}</p>
        <div class="actions">
            {button(t!("Keep only {days} days", days = days)).danger().sending("confirmed", days)}
            {link_button(t!("Export the log first"), here().audit())}
        </div>
    };
    banner(Tone::Warning, body)
}

fn shortened_to(form: &Fields) -> Option<i32> {
    let (days, seen) = (form.get("days").trim().parse().ok()?, form.seen().parse().ok()?);
    (RETENTION_DAYS.contains(&days) && days < seen).then_some(days)
}

pub async fn save_retention(cx: OpContext, visit: Visit) -> Result<Done> {
    cx.require(Standing::Administrator)?;
    let form = visit.form();
    if shortened_to(form).is_some_and(|days| form.parsed("confirmed") != Some(days)) {
        return Ok(Done::Again);
    }
    audit::set_retention_days(&cx, form.get("days"), form.seen().parse().unwrap_or_default()).await?;
    Ok(Done::here(&visit, msg!("Retention saved.")))
}
