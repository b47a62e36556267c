//! An agent's use and its refusals over the last days, with ways into the log.

use plure_domain::{
    AgentId,
    audit::{Action, Outcome},
};
use plure_service::{
    Millis,
    audit::{Cursor, Filter, Log, Row, Tally},
};

use super::{Links, call::Call, detail::text_of};
use crate::{drafts::revealed, prelude::*};

const TOOLS_SHOWN: usize = 15;
const REFUSALS_SHOWN: usize = 10;

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let (log, policy, id): (_, _, AgentId) = (Log::of_tenant(&cx)?, cx.policy().await?, visit.param("agent")?);
    let (agent, days) = (policy.agent(id).ok_or(Error::NotFound)?, last_days(&visit, cx.now()));
    let starts: Vec<_> = days.iter().map(|(_, start)| *start).collect();
    let activity = log.activity(id, &starts).await?;
    let (actions, outcome) = (vec![Action::ToolCalled], Some(Outcome::Refused));
    let refused = Filter { agent: Some(id), actions, outcome, from: starts.first().copied(), ..Filter::default() };
    let refused = log.page(&refused, Cursor::Latest, REFUSALS_SHOWN).await?.rows;
    let links = Links::load(&cx, &refused).await?;
    visit.page(|| {
        let calls = [("agent", id.to_string()), ("action", Action::ToolCalled.key().to_owned())];
        let since = days.first().map(|(day, _)| day.to_string()).unwrap_or_default();
        let in_log = |more: &[(&'static str, &str)]| {
            let calls = calls.iter().map(|(name, value)| (*name, value.as_str()));
            paths::with_query(&here().audit(), calls.chain([("from", since.as_str())]).chain(more.iter().copied()))
        };
        let body = if activity.total.calls == 0 {
            let text = t!("Calls show here once an AI client works with this agent active.");
            let title = t!("No calls in the last {days} days", days = days.len());
            empty_state(lu::LuActivity, title, text, link_button(t!("Connect a client"), here().connect()))
        } else {
            html! {
                <div class="card">{totals(activity.total, &in_log)}{chart(&starts, &activity.by_period)}</div>
                {tools(&activity.by_tool, &in_log)}
                {refusals(&refused, &links, in_log(&[("outcome", Outcome::Refused.key())]))}
            }
        };
        let lead =
            t!("Tool calls with this agent active in the last {days} days. Sub-agents count apart.", days = days.len());
        crate::agents::tab_page(&cx, &policy, agent, html! { <p class="text-muted">{lead}</p>{body} })
    })
}

type InLog<'a> = &'a dyn Fn(&[(&'static str, &str)]) -> String;

fn totals(total: Tally, in_log: InLog) -> Html {
    let figures = [
        (t!("Calls"), total.calls, ""),
        (t!("Refusals"), total.refused, Outcome::Refused.key()),
        (t!("Failures"), total.failed, Outcome::Failed.key()),
    ];
    let figure = |(label, count, outcome): (String, u32, &str)| {
        html! { <a href=in_log(&[("outcome", outcome)]) data-outcome=outcome><span>{label}</span>" "<b>{count}</b></a> }
    };
    html! { <div class="use-totals">{each(figures.map(figure))}</div> }
}

/// A bar a day, with what was refused at its foot.
fn chart(starts: &[Millis], days: &[Tally]) -> Html {
    let most = days.iter().map(|day| day.calls).max().unwrap_or_default();
    let bar = |(start, day): (&Millis, &Tally)| {
        let (date, calls, refused) = (date(*start), day.calls, day.refused);
        let height = |count: u32| share(count.into(), most.into());
        Bar {
            title: t!("{date}. Calls: {calls}. Refusals: {refused}.", date = date, calls = calls, refused = refused),
            parts: vec![("use-calls", height(calls)), ("use-refused", height(refused))],
        }
    };
    let summary = t!("Calls by day. The busiest day had {count}.", count = most);
    day_chart(starts.first().copied(), starts.iter().zip(days).map(bar).collect(), summary.clone(), Some(summary))
}

fn tools(by_tool: &[(String, Tally)], in_log: InLog) -> Html {
    let row = |(tool, tally): &(String, Tally)| {
        let [calls, refused, failed] = [tally.calls, tally.refused, tally.failed].map(|count| count.to_string().html());
        [html! { <a href=in_log(&[("tool", tool)])><code>{revealed(tool)}</code></a> }, calls, refused, failed]
    };
    let columns = [t!("Tool"), t!("Calls"), t!("Refusals"), t!("Failures")].map(Column::new);
    let more = (by_tool.len() > TOOLS_SHOWN).then(|| {
        let text = t!("The {count} most called of {total} tools.", count = TOOLS_SHOWN, total = by_tool.len());
        html! { <p class="hint">{text}</p> }
    });
    html! {
        <h2 class="mt-2">{t!("By tool")}</h2>
        <div class="use-tools">{table(t!("By tool"), columns, by_tool.iter().take(TOOLS_SHOWN).map(row))}</div>
        {more}
    }
}

fn refusals(rows: &[Row], links: &Links, all: String) -> Option<Html> {
    let line = |row: &Row| {
        let call = Call::of(row, links)?;
        let explain = call.explainer().map(|path| link_button(t!("Explain"), path).small());
        Some(html! {
            <li>
                <div>
                    <strong><bdi>{row.actor_name.as_str()}</bdi></strong>" · "<code>{revealed(&row.object_name)}</code>
                    <small lang="en">{call.reason().map(text_of)}</small>
                </div>
                {each(explain)}
                <small>{link(when(row.at), paths::audit_row(&here().audit(), row.seq))}</small>
            </li>
        })
    };
    (!rows.is_empty()).then(|| {
        html! {
            <h2 class="mt-2">{t!("Latest refusals")}</h2>
            <ul class="feed use-refusals">{each(rows.iter().filter_map(line))}</ul>
            <p>{link(t!("See every refusal in the audit log"), all)}</p>
        }
    })
}
