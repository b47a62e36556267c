//! The log, latest first.

use plure_service::audit::{self, Cursor, Filter, Row};

use super::{
    Chain, Links, Reader,
    call::Call,
    filters::{self, Offers},
    sentence, sign,
};
use crate::prelude::*;

pub(super) async fn show<R: Reader>(reader: R, visit: Visit) -> Result<Reply> {
    let (chain, filter) = (reader.open()?, filters::read(&visit));
    let cursor = (visit.query.parsed("before").map(Cursor::Before)).or(visit.query.parsed("after").map(Cursor::After));
    let page = chain.log.page(&filter, cursor.unwrap_or_default(), visit.paging().size).await?;
    let (links, offers) = (chain.links(&page.rows).await?, Offers::load(&chain, &visit, &filter).await?);
    visit.page(|| {
        let lead = match chain.tenant {
            Some(_) => t!("Who did what in this tenant, and when. Nobody can edit a row."),
            None => t!("What Plur-e staff did on the platform, and changes of password. Nobody can edit a row."),
        };
        let frame = |body| Page::new(t!("Audit log"), body).lead(lead);
        if page.rows.is_empty() && filter == Filter::default() && cursor.is_none() {
            let text = t!("Each change appears here as it is made.");
            return frame(empty_state(lu::LuScrollText, t!("Nothing recorded yet"), text, nothing()));
        }
        let list = match page.rows.is_empty() {
            true => no_matches(),
            false => html! { {rows(&chain, &page.rows, &links)}{steps(&chain, &page)} },
        };
        let is_backwards = filter.from.zip(filter.until).is_some_and(|(from, until)| until <= from);
        let backwards = is_backwards.then(|| banner(Tone::Warning, t!("The last day is before the first.")));
        let body = html! { {offers.bar(&filter, links.policy.as_deref())}{results(html! { {backwards}{list} })} };
        frame(body).actions(exports(&chain, &filter))
    })
}

/// `path` with the filters that are in force.
fn filtered(path: &str, more: Option<(&str, String)>) -> String {
    let query = more.into_iter().fold(filters::in_force(), |query, (name, value)| query.with(name, value));
    paths::with_query(path, query.pairs())
}

fn exports(chain: &Chain, filter: &Filter) -> Html {
    let file = |label, extension| link_button(label, filtered(&paths::audit_file(&chain.path, extension), None));
    let label = if *filter == Filter::default() { t!("Export") } else { t!("Export the matches") };
    html! {
        <div id="exports" data-live=true>
            <button type="button" class="button" popovertarget="formats">{icon(lu::LuDownload)}{label}</button>
            <div id="formats" popover="auto" class="menu">
                {file(t!("Export as CSV"), "csv")}{file(t!("Export as JSON Lines"), "jsonl")}
            </div>
        </div>
    }
}

fn rows(chain: &Chain, rows: &[Row], links: &Links) -> Html {
    let row = |row: &Row| {
        let client =
            row.client.as_ref().map(|client| html! { " "<small>{t!("via {client}", client = client)}</small> });
        let call = Call::of(row, links);
        let agent = call.as_ref().and_then(Call::agent_name);
        let agent = agent.map(|agent| html! { <small>" · "<bdi>{agent}</bdi></small> });
        let why = call.as_ref().and_then(Call::explainer);
        let why = why.map(|path| html! { <small>" · "{link(t!("Explain"), path)}</small> });
        let label = t!("Details of row {number}", number = row.seq);
        [
            html! { <div class="log-line">{sign(row)}<div>{sentence(row, links)}{client}{agent}{why}</div></div> },
            exact_time(row.at).html(),
            link_button(label, paths::audit_row(&chain.path, row.seq))
                .small()
                .quiet()
                .only_icon(lu::LuChevronRight)
                .html(),
        ]
    };
    let columns = [Column::new(t!("What happened")), Column::new(t!("When")), Column::actions()];
    html! { <div class="log">{table(t!("Audit log"), columns, rows.iter().map(row))}</div> }
}

fn steps(chain: &Chain, page: &audit::Page) -> Option<Html> {
    let step = |label, cursor: Cursor| {
        let place = match cursor {
            Cursor::Latest => None,
            Cursor::Before(seq) => Some(("before", seq.to_string())),
            Cursor::After(seq) => Some(("after", seq.to_string())),
        };
        link_button(label, filtered(&chain.path, place)).small()
    };
    let steps =
        [(t!("Latest"), page.newer.and(Some(Cursor::Latest))), (t!("Newer"), page.newer), (t!("Older"), page.older)];
    let steps = each(steps.into_iter().filter_map(|(label, cursor)| Some(step(label, cursor?))));
    page.newer.or(page.older).map(|_| html! { <nav class="pager" aria-label=t!("Pages")>{steps}</nav> })
}
