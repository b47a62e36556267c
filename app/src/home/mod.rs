//! A tenant's home page: what waits for the viewer, and what has changed lately.

mod steps;
mod work;

use plure_domain::policy::Policy;
use plure_service::home::{self, Overview};

use crate::{audit, prelude::*};

pub fn screens() -> Vec<Screen> {
    vec![Screen::new("/t/{tenant}", show)]
}

async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let overview = home::overview(&cx).await?;
    let links = audit::Links::load(&cx, &overview.changes).await?;
    let policy = if cx.is(Standing::Reviewer) { Some(cx.policy().await?) } else { None };
    visit.page(|| {
        let body = html! {
            <div class="home">
                <div>
                    {steps::checklist(&overview.steps)}
                    {work::waiting(&cx, policy.as_deref(), &overview)}
                    {changes(&cx, &overview, &links)}
                </div>
                <div>
                    {policy.as_deref().map(|policy| totals(&cx, policy, &overview))}
                    {work::own_drafts(&overview)}
                    {own_access(&cx, &overview)}
                </div>
            </div>
        };
        let primary = match cx.is(Standing::Administrator) {
            true => link_button(t!("New AI agent"), here().new_agent(None)).icon(lu::LuPlus),
            false => link_button(t!("Connect a client"), here().connect()).icon(lu::LuPlug),
        };
        // A new tenant's next step is in its checklist.
        let primary = overview.steps.is_empty().then(|| primary.primary());
        let tenant = &cx.tenant().name;
        let lead = match cx.is(Standing::Reviewer) {
            true => t!("What needs you in {tenant}, and what has changed.", tenant = tenant),
            false => t!("Your proposals, roles and personal memory in {tenant}.", tenant = tenant),
        };
        Page::new(t!("Home"), body).lead(lead).actions(each(primary))
    })
}

fn section(title: String, aside: Option<Html>, body: Html) -> Html {
    html! { <section aria-label=title.clone()><header><h2>{title.clone()}</h2>{aside}</header>{body}</section> }
}

fn changes(cx: &OpContext, overview: &Overview, links: &audit::Links) -> Html {
    let title = if cx.is(Standing::Reviewer) { t!("Changed lately") } else { t!("What you did lately") };
    let is_administrator = cx.is(Standing::Administrator);
    let line = |row| {
        let sentence = audit::sentence(row, links);
        let time = match is_administrator {
            true => link(when(row.at), paths::audit_row(&here().audit(), row.seq)),
            false => when(row.at),
        };
        html! { <li>{audit::sign(row)}<div>{sentence}</div><small>{time}</small></li> }
    };
    let lines = match overview.changes.is_empty() {
        true => html! { <li class="text-muted">{t!("Nothing yet.")}</li> },
        false => each(overview.changes.iter().map(line)),
    };
    let all = is_administrator.then(|| link(t!("See every change"), here().audit()));
    section(title, all, html! { <ul class="feed">{lines}</ul> })
}

fn totals(cx: &OpContext, policy: &Policy, overview: &Overview) -> Html {
    let at = here();
    let mut totals = vec![
        (t!("AI agents"), lu::LuBot, policy.agents().len(), at.agents()),
        (t!("Skills"), lu::LuBookOpen, policy.skills().len(), at.skills()),
        (t!("Roles"), lu::LuShield, policy.roles().len(), at.roles()),
    ];
    if cx.is(Standing::Administrator) {
        totals.push((t!("People"), lu::LuUsers, policy.people.all().len(), at.people()));
        totals.push((t!("Memory"), lu::LuBrain, overview.memory.used, at.memory()));
    }
    let line = |(label, sign, count, href): (String, _, usize, String)| {
        html! { <li>{icon(sign)}<div><a class="name whole-row" href=href>{label}</a></div><span>{count}</span></li> }
    };
    section(t!("In this tenant"), None, html! { <ul class="feed">{each(totals.into_iter().map(line))}</ul> })
}

fn own_access(cx: &OpContext, overview: &Overview) -> Html {
    let roles = match &overview.roles[..] {
        [] if cx.is(Standing::Administrator) => html! {
            {t!("None, so your AI clients can reach nothing here.")}" "
            {link(t!("Choose your roles"), here().person(cx.user()))}
        },
        [] => t!("None, so your AI clients can reach nothing here. Ask an administrator for one.").html(),
        roles => {
            html! { <div class="actions">{each(roles.iter().map(|name| badge(Tone::Neutral, name.as_str())))}</div> }
        }
    };
    let mut facts = vec![(t!("Standing"), say(&cx.standing().label()).html()), (t!("Roles"), roles)];
    if !cx.is(Standing::Administrator) {
        let entries = say(&plural!(overview.memory.used, "{count} entry", "{count} entries"));
        facts.push((t!("Personal memory"), link(entries, here().memory())));
    }
    let explain = || link(t!("Explain it"), here().explain(Some(cx.user()), None, None));
    let body = html! { <div class="card">{properties(facts)}</div> };
    section(t!("Your access"), cx.is(Standing::Reviewer).then(explain), body)
}
