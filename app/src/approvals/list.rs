//! The inbox, and what has left it.

use plure_domain::writes::VALID_HOURS;
use plure_service::{
    HOUR, Millis,
    writes::{self, Summary},
};

use super::state_badge;
use crate::{drafts::revealed, prelude::*};

pub async fn show(cx: OpContext, visit: Visit, waiting: bool) -> Result<Reply> {
    let page = writes::list(&cx, waiting, visit.paging()).await?;
    visit.page(|| {
        let tabs = [(t!("Waiting"), here().approvals()), (t!("Decided"), here().decided_approvals())];
        let columns = [
            Column::new(t!("Write")),
            Column::new(t!("Asked by")),
            Column::optional(t!("AI agent")),
            Column::optional(t!("Asked")),
            Column::new(if waiting { t!("Expires") } else { t!("Outcome") }),
        ];
        let body = match page.total {
            0 => none(waiting),
            _ => html! { {table(t!("Writes"), columns, page.items.iter().map(|write| row(write, waiting, cx.now())))}{pager(&page)} },
        };
        let lead = match cx.is(Standing::Administrator) {
            true => t!("Changes that AI clients and runs have asked for. Nothing is changed until you approve."),
            false => t!("Changes that your AI clients have asked for. An administrator decides on each."),
        };
        Page::new(t!("Approvals"), html! { {page_tabs(t!("Writes"), tabs)}{body} }).lead(lead)
    })
}

fn none(waiting: bool) -> Html {
    let (title, text) = match waiting {
        true => (
            t!("Nothing is waiting"),
            t!(
                "A write to a connection that asks for approval waits here for up to {hours} hours.",
                hours = VALID_HOURS
            ),
        ),
        false => (t!("Nothing decided yet"), t!("Writes stay here for 30 days, and in the audit log after that.")),
    };
    empty_state(lu::LuStamp, title, text, nothing())
}

fn row(write: &Summary, waiting: bool, now: Millis) -> [Html; 5] {
    let origin = &write.origin;
    [
        html! {
            <a class="name" href=here().approval(write.id)>{revealed(&say(&write.summary))}</a>
            <small>{origin.connection_name.clone().unwrap_or_else(|| t!("Email"))}</small>
        },
        html! { {write.person_name.as_str()}<small>{origin.client.as_str()}</small> },
        origin.agent_name.clone().unwrap_or_else(|| t!("No agent")).html(),
        when(write.created_at),
        if waiting { time_left(write.expires_at, now) } else { state_badge(write.state) },
    ]
}

pub fn time_left(expires_at: Millis, now: Millis) -> Html {
    let text = match (expires_at - now + HOUR / 2) / HOUR {
        ..=1 => t!("Within the hour"),
        hours => t!("In {hours} h", hours = hours),
    };
    html! { <span title=exact_time(expires_at)>{text}</span> }
}
