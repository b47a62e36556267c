//! `Usage`: runs, cost and refusals, by day and by agent.

use plure_domain::{AgentId, model::Money};
use plure_service::{
    Millis,
    runs::{self, Outline, Tally},
};

use super::{dollars, parts::grouped, studio};
use crate::prelude::*;

struct Measure {
    label: String,
    of: fn(&Tally) -> i64,
    written: fn(i64) -> String,
    class: &'static str,
}

fn measures() -> [Measure; 3] {
    [
        Measure { label: t!("Runs"), of: |tally| tally.runs, written: grouped, class: "use-calls" },
        Measure {
            label: t!("Cost"),
            of: |tally| tally.cost.0,
            written: |cost| dollars(Money(cost)),
            class: "use-calls",
        },
        Measure { label: t!("Refusals"), of: |tally| tally.refusals, written: grouped, class: "use-refused" },
    ]
}

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let starts: Vec<_> = last_days(&visit, cx.now()).into_iter().map(|(_, start)| start).collect();
    let (agent, first) = (visit.query.parsed("agent"), *starts.first().ok_or(Error::NotFound)?);
    let (usage, outline) = (runs::usage(&cx, agent, first, starts.len()).await?, runs::outline(&cx).await?);
    visit.page(|| {
        let form = Form::filters();
        let agents = LongSelect { name: "agent", label: t!("AI agent"), none: t!("Any"), stored: String::new() };
        let filters = form.bar(agents.among(&form, outline.known().map(|agent| (agent.id, agent.name()))));
        let filters = (usage.total.runs > 0 || agent.is_some()).then_some(filters);
        let figures = if usage.total.runs == 0 {
            let title = t!("No runs in the last {days} days", days = starts.len());
            let text = t!("Runs, cost and refusals show here by day and by agent.");
            empty_state(lu::LuChartColumn, title, text, link_button(t!("Try an agent"), here().new_chat()))
        } else {
            let charts = measures().map(|measure| chart(&measure, &usage.total, &starts, &usage.by_day));
            let page = visit.paging().of(&usage.by_agent);
            html! {
                <div class="usage-charts">{each(charts)}</div>
                {by_agent(&outline, &page.items, &usage.total)}{pager(&page)}
            }
        };
        let lead =
            t!("The last {days} days. Cost is worked out from the models' prices, in US dollars.", days = starts.len());
        studio(&cx, html! { {filters}{results(figures)} }).lead(lead)
    })
}

fn chart(Measure { label, of, written, class }: &Measure, total: &Tally, starts: &[Millis], days: &[Tally]) -> Html {
    let most = days.iter().map(of).max().unwrap_or_default();
    let bar = |(start, day): (&Millis, &Tally)| Bar {
        title: format!("{}: {}", date(*start), written(of(day))),
        parts: vec![(*class, share(of(day), most))],
    };
    let summary = t!("{what} by day. The most in a day: {most}.", what = label, most = written(most));
    html! {
        <div class="card">
            <div class="use-totals">
                <p class="grid"><span>{label.as_str()}</span>" "<b>{written(of(total))}</b></p>
            </div>
            {day_chart(starts.first().copied(), starts.iter().zip(days).map(bar).collect(), summary, None)}
        </div>
    }
}

fn by_agent(outline: &Outline, agents: &[&(AgentId, String, Tally)], total: &Tally) -> Html {
    let row = |(id, name, tally): &&(AgentId, String, Tally)| {
        let name = outline.agent(*id).map_or(name.as_str(), |agent| agent.name());
        let [runs, cost, refusals] = measures().map(|Measure { of, written, class, .. }| {
            html! {
                <div class="usage-share use-chart">
                    <span>{written(of(tally))}</span>
                    <svg viewBox="0 0 100 4" preserveAspectRatio="none" aria-hidden="true">
                        <rect class=class width=share(of(tally), of(total)) height="4"></rect>
                    </svg>
                </div>
            }
        });
        let name = html! { <a class="name" href=here().runs_of(*id)>{name}</a> };
        [name, runs, cost, refusals, grouped(tally.failed).html(), grouped(tally.tokens).html()]
    };
    let [name, runs, cost] = [t!("AI agent"), t!("Runs"), t!("Cost")].map(Column::new);
    let [refusals, failed, tokens] = [t!("Refusals"), t!("Failures"), t!("Tokens")].map(Column::optional);
    table(t!("By agent"), [name, runs, cost, refusals, failed, tokens], agents.iter().map(row))
}
