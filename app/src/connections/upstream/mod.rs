//! What is particular to other MCP servers.

mod form;
mod quarantine;
mod sign_in;
mod tools;

pub use form::{fields, posted};
use plure_domain::{
    agent::Agent,
    area::Endpoint,
    connection::{
        Connection, Server,
        upstream::{Auth, Mode},
    },
    message::some_names,
    policy::Policy,
    upstream::Status,
};
use plure_service::upstream::{self, Seen, readings, sign_ins};

use crate::prelude::*;

pub fn screens() -> Vec<Screen> {
    vec![
        Screen::new("/t/{tenant}/connections/{connection}/tools", tools::show)
            .action("accept", accept)
            .action("read", tools::read)
            .action("forget", tools::forget),
        Screen::new("/t/{tenant}/connections/{connection}/tools/{tool}", quarantine::show_one).action("accept", accept),
        Screen::new("/t/{tenant}/connections/{connection}/quarantine", quarantine::show).action("accept", accept),
        Screen::new("/t/{tenant}/connections/{connection}/sign-in", sign_in::show)
            .action("sign_in", sign_in::begin)
            .action("sign_out", sign_in::end),
        Screen::new(plure_tools::CALLBACK_PATH, sign_in::callback),
    ]
}

/// Those between `Overview` and `Settings`, each with its path.
pub fn tabs(connection: &Connection) -> Vec<(String, String)> {
    vec![(t!("Tools"), here().server_tools(connection.id)), (t!("Quarantine"), here().quarantine(connection.id))]
}

fn server<'a>(policy: &'a Policy, visit: &Visit) -> Result<Server<'a>> {
    policy.connections.server(visit.param("connection")?).ok_or(Error::NotFound)
}

fn status_badge(status: Status) -> Html {
    let tone = match status {
        Status::Offered => Tone::Success,
        Status::New | Status::Changed => Tone::Warning,
        Status::Failed => Tone::Danger,
        Status::Removed => Tone::Neutral,
    };
    badge(tone, say(&status.label()))
}

fn meaning(mode: Mode) -> String {
    match mode {
        Mode::Dynamic => t!(
            "Changes go live once they pass screening. A changed write waits, and a changed read counts as a write again."
        ),
        Mode::Pinned => t!("Every change waits. The accepted definition stays offered while its arguments still fit."),
    }
}

/// What the overview shows under the facts.
pub async fn panels(cx: &OpContext, visit: &Visit, connection: &Connection) -> Result<Html> {
    let (policy, id) = (cx.policy().await?, connection.id);
    let (server, read_at) = (server(&policy, visit)?, readings::last_read_at(cx, id).await?);
    let sign_ins = match server.settings.auth.is_oauth() {
        true => Some((sign_ins::state(cx, id).await?, sign_ins::count(cx, id).await?)),
        false => None,
    };
    Ok(visit.render(|| {
        let (settings, at) = (server.settings, here());
        let (offered, waiting) = (server.offered().count(), server.tools.waiting().count());
        let reads = server.offered().filter(|(_, entry, _)| entry.is_read).count();
        let offered = html! {
            {link(say(&plural!(offered, "{count} tool", "{count} tools")), at.server_tools(id))}
            <small class="block">{t!("Reads: {reads}. Writes: {writes}.", reads = reads, writes = offered - reads)}</small>
        };
        let facts = [
            (t!("Offered"), offered),
            (t!("Names start with"), html! { <code>{format!("{}_", settings.prefix)}</code> }),
            (t!("Last read"), when_or_never(read_at)),
            (t!("Roles with access"), roles(&policy, server)),
            (t!("Credential"), say(&settings.auth.label()).html()),
        ];
        let waiting = (waiting > 0).then(|| {
            let text = say(&plural!(waiting, "{count} tool waits for your decision.", "{count} tools wait for your decision."));
            banner(Tone::Warning, html! { {text}" "{link(t!("Open the quarantine"), at.quarantine(id))} })
        });
        let mode = html! { <p class="text-muted">{badge(Tone::Neutral, say(&settings.mode.label()))}" "{meaning(settings.mode)}</p> };
        let sign_in = sign_ins.map(|(state, count)| sign_in::panel(&state, (settings.auth == Auth::PersonalOAuth).then_some(count)));
        html! { {waiting}{sign_in}{card(t!("Tools"), html! { {properties(facts)}{mode} })} }
    }))
}

fn roles(policy: &Policy, server: Server) -> Html {
    let area = server.area();
    let giving = policy.roles().iter().filter(|role| role.definition.levels.contains_key(&*area.key));
    let names: Vec<_> = giving.map(|role| role.name()).collect();
    let text = if names.is_empty() { t!("None yet: give one a level") } else { say(&some_names(names)) };
    link(text, here().scopes_of(Endpoint::Mcp))
}

/// A box's value. With the digest, what is accepted is what was on the page.
fn seen(name: &str, digest: &str) -> String {
    format!("{name}:{digest}")
}

async fn accept(cx: OpContext, visit: Visit) -> Result<Done> {
    cx.require(Standing::Administrator)?;
    let tools = visit.form().all("tool").iter().filter_map(|value| value.split_once(':'));
    let tools: Vec<_> = tools.map(|(name, digest)| Seen { name: name.to_owned(), digest: digest.to_owned() }).collect();
    let accept_as = visit.form().keyed("intent").unwrap_or_default();
    upstream::accept(&cx, visit.param("connection")?, &tools, accept_as).await?;
    let toast = match accept_as {
        upstream::AcceptAs::Read => {
            plural!(tools.len(), "Accepted {count} tool as a read.", "Accepted {count} tools as reads.")
        }
        upstream::AcceptAs::Write => {
            plural!(tools.len(), "Accepted {count} tool as a write.", "Accepted {count} tools as writes.")
        }
    };
    Ok(Done::to(visit.url_with("page", ""), toast))
}

/// For the list of connections.
pub fn in_quarantine(policy: &Policy, connection: &Connection) -> Option<Html> {
    let count = policy.connections.server(connection.id)?.tools.waiting().count();
    let text = t!("{count} in quarantine", count = count);
    (count > 0).then(|| html! { " · "{link(text, here().quarantine(connection.id))} })
}

/// For an agent's own page.
pub fn changing_tools(cx: &OpContext, policy: &Policy, agent: &Agent) -> Option<Html> {
    let servers = policy.dynamic_servers_of(agent);
    let name = |(index, server): (usize, &Server)| {
        let (name, path) = (server.connection.name(), here().server_tools(server.connection.id));
        html! { {(index > 0).then_some(", ")}{if cx.is(Standing::Administrator) { link(name, path) } else { name.html() }} }
    };
    let text = t!("This agent's tools can change without a new version, because it uses dynamic MCP servers:");
    (!servers.is_empty()).then(|| banner(Tone::Info, html! { {text}" "{each(servers.iter().enumerate().map(name))} }))
}
