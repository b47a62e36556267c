//! What waits or has failed screening: why, what changed, whom it affects, and the decision.

use plure_domain::{
    connection::Server,
    policy::Policy,
    upstream::{Definition, Entry, Finding, Status},
};
use plure_service::{Paging, connections, upstream::AcceptAs};

use super::{seen, server, status_badge};
use crate::{
    access::level_badge,
    connections::frame,
    drafts::{revealed, word_diff},
    prelude::*,
};

type Labelled = (Message, String);

const TOOLS_ON_A_PAGE: usize = 10;
const AGENTS_NAMED: usize = 12;

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let (status, policy) = (connections::get(&cx, visit.param("connection")?).await?, cx.policy().await?);
    let server = server(&policy, &visit)?;
    let page = Paging { size: TOOLS_ON_A_PAGE, ..visit.paging() }.of(server.tools.waiting());
    visit.page(|| {
        let tools = here().server_tools(server.connection.id);
        if page.total == 0 {
            let text = t!("A tool that fails screening, or whose change needs your decision, shows here.");
            let next = link_button(t!("See all its tools"), tools);
            return frame(&status, empty_state(lu::LuShieldCheck, t!("Nothing is waiting"), text, next));
        }
        let new = server.tools.waiting().filter(|(_, entry)| entry.status() == Status::New).count();
        let together = (new > 1).then(|| link(t!("Accept new tools together"), paths::with_query(&tools, [("show", "new")])));
        let body = html! {
            <p class="text-muted">
                {t!("Screening is by rules: it finds hidden characters and known kinds of orders to a model, and can miss others. Read what you accept.")}
                " "{together}
            </p>
            {each(page.items.iter().map(|(name, entry)| tool(&policy, server, name, entry)))}
            {pager(&page)}
        };
        frame(&status, body)
    })
}

pub async fn show_one(cx: OpContext, visit: Visit) -> Result<Reply> {
    cx.require(Standing::Administrator)?;
    let (policy, name) = (cx.policy().await?, visit.param::<String>("tool")?);
    let server = server(&policy, &visit)?;
    let entry = server.tools.entries.get(&name).ok_or(Error::NotFound)?;
    visit.page(|| {
        Page::new(&name, tool(&policy, server, &name, entry))
            .under(t!("Connections"), here().connections())
            .under(server.connection.name(), here().server_tools(server.connection.id))
    })
}

fn tool(policy: &Policy, server: Server, name: &str, entry: &Entry) -> Html {
    let Some(newest) = entry.newest() else { return nothing() };
    let is_offered = entry.offered(server.settings.mode).is_some();
    let state = match (entry.status(), is_offered) {
        (Status::Offered, _) => level_badge(entry.level()),
        (_, true) => t!("The accepted definition is still offered.").html(),
        (_, false) => t!("Not offered").html(),
    };
    let agents = (entry.status() != Status::Removed).then(|| fact(t!("Agents affected"), agents(policy, name)));
    html! {
        <section class="card server-tool" aria-label=name>
            <div class="actions">
                <h2 class="mono break-all">{name}</h2>{status_badge(entry.status())}<span class="hint">{state}</span>
            </div>
            {findings(entry, &newest.findings)}
            <dl class="facts">{parts(entry.waiting().and(entry.accepted.as_deref()), newest)}{agents}</dl>
            {decision(name, entry, newest)}
        </section>
    }
}

fn fact(label: String, value: Html) -> Html {
    html! { <div><dt>{label}</dt><dd>{value}</dd></div> }
}

fn findings(entry: &Entry, all: &[Finding]) -> Option<Html> {
    let line = |Finding { rule, place, excerpt }: &Finding| {
        let excerpt = (!excerpt.is_empty()).then(|| html! { ": “"{excerpt.as_str()}"”" });
        html! { <li>{say(&rule.label())}{excerpt}" ("<code class="break-all">{revealed(place)}</code>")"</li> }
    };
    let title = if entry.waiting().is_some() {
        t!("Screening found this")
    } else {
        t!("Accepted although screening found this")
    };
    (!all.is_empty())
        .then(|| banner(Tone::Warning, html! { <strong>{title}</strong><ul>{each(all.iter().map(line))}</ul> }))
}

/// With an earlier definition, what differs from it; the rest is folded away.
fn parts(earlier: Option<&Definition>, newest: &Definition) -> Html {
    let has_finding_in_json =
        newest.findings.iter().any(|finding| !["title", "description"].contains(&&*finding.place));
    let before = earlier.unwrap_or(newest).parts();
    let part = |(index, ((label, is), (_, was))): (usize, (Labelled, Labelled))| {
        // The first two are prose, and the others JSON.
        let is_json = index >= 2;
        let text = if was == is {
            html! { <div class="text-diff">{revealed(&is)}</div> }
        } else {
            word_diff(&was, &is)
        };
        let text = html! { <div class=is_json.then_some("mono")>{text}</div> };
        let value = match (was == is, earlier) {
            (true, Some(_)) => {
                html! { <details class="unchanged"><summary>{t!("Unchanged")}</summary>{text}</details> }
            }
            (true, None) if is_json && !has_finding_in_json => {
                html! { <details class="unchanged"><summary>{t!("Show")}</summary>{text}</details> }
            }
            _ => text,
        };
        (!was.is_empty() || !is.is_empty()).then(|| fact(say(&label), value))
    };
    each(newest.parts().into_iter().zip(before).enumerate().filter_map(part))
}

fn agents(policy: &Policy, tool: &str) -> Html {
    let all = policy.agents_affected_by(tool);
    let named = all
        .iter()
        .take(AGENTS_NAMED)
        .map(|agent| html! { <li><span>{link(agent.name(), here().agent(agent.id))}</span></li> });
    let more = all.len().checked_sub(AGENTS_NAMED).filter(|more| *more > 0);
    let more = more.map(|count| html! { <li><span>{t!("and {count} more", count = count)}</span></li> });
    html! {
        {if all.is_empty() { t!("None").html() } else { html! { <ul class="items">{each(named)}{more}</ul> } }}
        <p class="hint mt-1">{t!("People whose roles give this server can also call it with no agent.")}</p>
    }
}

fn decision(name: &str, entry: &Entry, newest: &Definition) -> Html {
    if entry.status() == Status::Removed {
        return nothing();
    } else if !newest.can_be_accepted() {
        return html! { <p class="hint">{t!("It cannot be accepted until its server corrects it.")}</p> };
    }
    let form = Form::new("accept").about(name);
    let choice = |label, accept_as: AcceptAs| {
        let is_so = entry.waiting().is_none() && entry.is_read == (accept_as == AcceptAs::Read);
        each((!is_so).then(|| button(label).intent(accept_as.key())))
    };
    form.wrap(html! {
        {form.hidden("tool", seen(name, &newest.digest))}
        <div class="actions">
            {choice(t!("Accept as a write"), AcceptAs::Write)}{choice(t!("Accept as a read"), AcceptAs::Read)}
            <span class="hint">{t!("A read needs only Read in a role, and never waits for approval.")}</span>
        </div>
    })
}
