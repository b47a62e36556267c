//! All of a server's tools, and saying which of them only read.

use plure_domain::{
    connection::Server,
    keyed,
    text::Search,
    upstream::{Entry, Status, Tally},
};
use plure_service::{
    connections,
    upstream::{self, AcceptAs},
};

use super::{seen, server, status_badge};
use crate::{access::level_badge, connections::frame, drafts::revealed, prelude::*};

keyed! {
    pub enum Show {
        All = "" => msg!("All tools"),
        Reads = "reads" => msg!("Accepted as reads"),
        Writes = "writes" => msg!("Counted as writes"),
        Claims = "claims" => msg!("Said to only read, not yet accepted"),
        New = "new" => msg!("New and waiting"),
    }
}

fn only_claims_to_read(entry: &Entry) -> bool {
    !entry.is_read && entry.newest().is_some_and(|newest| newest.claims_to_read())
}

/// A change, or what failed screening, is accepted only where its text is in view.
fn can_be_ticked(entry: &Entry) -> bool {
    matches!(entry.status(), Status::Offered | Status::New)
}

impl Show {
    fn includes(self, entry: &Entry) -> bool {
        match self {
            Self::All => true,
            Self::Reads => entry.is_read,
            Self::Writes => !entry.is_read && entry.accepted.is_some(),
            Self::Claims => only_claims_to_read(entry) && can_be_ticked(entry),
            Self::New => entry.status() == Status::New,
        }
    }
}

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let (status, policy) = (connections::get(&cx, visit.param("connection")?).await?, cx.policy().await?);
    let server = server(&policy, &visit)?;
    let (search, shown) = (Search::new(visit.query.get("q")), visit.query.keyed::<Show>("show").unwrap_or_default());
    let is_sought = |(name, entry): &(&String, &Entry)| {
        shown.includes(entry) && search.matches(&[name, entry.newest().map_or("", |newest| &newest.description)])
    };
    let page = visit.paging().of(server.tools.entries.iter().filter(is_sought));
    visit.page(|| {
        let (filters, accept) = (Form::filters(), Form::new("accept"));
        let columns = [
            Column::tight(tick_all("tool")),
            Column::new(t!("Tool")),
            Column::new(t!("Counts as")),
            Column::optional(t!("Status")),
        ];
        let rows = page.items.iter().map(|(name, entry)| row(&accept, server, name, entry));
        let found = accept.wrap(html! {
            {table(t!("Tools"), columns, rows)}
            <div class="actions">
                {button(t!("Accept as writes")).intent(AcceptAs::Write.key())}
                {button(t!("Accept as reads")).intent(AcceptAs::Read.key())}
                <span class="hint">{t!("A read needs only Read in a role, and never waits for approval.")}</span>
            </div>
        });
        let body = match server.tools.entries.is_empty() {
            true => {
                let text = t!(
                    "They are read every 15 minutes, when the server says that they have changed, and when you ask."
                );
                empty_state(lu::LuWrench, t!("No tools yet"), text, accept.wrap(nothing()))
            }
            false => html! {
                {filters.bar(html! {
                    {filters.search("q", t!("Search tools"))}
                    {filters.select("show", t!("Show"), "", options_of::<Show>()).hidden_label()}
                })}
                {results(if page.total == 0 { no_matches() } else { html! { {found}{pager(&page)} } })}
            },
        };
        let read = Form::new("read").wrap(button(t!("Read the tools now")).icon(lu::LuRefreshCw));
        frame(&status, html! { {body}{removed(server)} }).actions(read)
    })
}

fn row(form: &Form, server: Server, name: &str, entry: &Entry) -> [Html; 4] {
    let Some(newest) = entry.newest() else { return [(); 4].map(|()| nothing()) };
    let label = html! { <span class="sr-only">{name}</span> };
    let tick = can_be_ticked(entry).then(|| form.tick("tool", seen(name, &newest.digest), label, false));
    let claim = only_claims_to_read(entry).then(|| html! { <small>{t!("Its server says that it only reads")}</small> });
    let status = entry.status();
    [
        each(tick),
        html! {
            <a class="name mono break-all" href=here().server_tool(server.connection.id, name)>{name}</a>
            <small>{revealed(&newest.summary())}</small>
        },
        match entry.offered(server.settings.mode) {
            Some(_) => html! { {level_badge(entry.level())}{claim} },
            None => html! { <span class="text-muted">{t!("Not offered")}</span> },
        },
        status_badge(status),
    ]
}

fn removed(server: Server) -> Option<Html> {
    let count = server.tools.entries.values().filter(|entry| entry.status() == Status::Removed).count();
    let (form, note) = (
        Form::new("forget"),
        t!("Removed tools are remembered, so that one which comes back changed is not taken for new."),
    );
    let title = t!("Forget the removed tools of {name}?", name = server.connection.name());
    let loss = html! { <p>{t!("One that comes back then counts as new. Agents keep their ticks.")}</p> };
    (count > 0).then(|| {
        html! {
            <div class="actions">{button(t!("Forget removed tools")).small().opening(&form)}<span class="hint">{note}</span></div>
            {form.dialog(title, loss, button(t!("Forget them")).primary().danger())}
        }
    })
}

/// A failure is shown on the overview, as the connection's last error.
pub async fn read(cx: OpContext, visit: Visit) -> Result<Done> {
    let id = visit.param("connection")?;
    let reading = visit.toolbox().read_server(&cx, id).await?;
    let Tally { live, waiting, removed } = &reading.tally;
    Ok(match reading.problem() {
        Some(_) => Done::quietly_to(visit.paths().connection(id)),
        None if reading.tally == Tally::default() => Done::here(&visit, msg!("Read. Nothing has changed.")),
        None => {
            let (live, waiting, removed) = (live.len(), waiting.len(), removed.len());
            let toast = msg!(
                "Read. Live: {live}. Waiting: {waiting}. Removed: {removed}.",
                live = live,
                waiting = waiting,
                removed = removed
            );
            Done::here(&visit, toast)
        }
    })
}

pub async fn forget(cx: OpContext, visit: Visit) -> Result<Done> {
    upstream::forget_removed(&cx, visit.param("connection")?).await?;
    Ok(Done::here(&visit, msg!("The removed tools are forgotten.")))
}
