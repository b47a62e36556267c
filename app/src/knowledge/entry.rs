//! One entry, as the passages that a model can be given. This is where a reviewer reads a file.

use plure_domain::{KnowledgeId, knowledge::Kind, text::fold};
use plure_service::{
    Paging,
    knowledge::{self, Passage},
};

use super::{page_number, status_badge, summary};
use crate::{drafts::revealed, prelude::*};

const PASSAGES_PER_PAGE: usize = 25;

pub fn url_of_passage(id: KnowledgeId, number: usize) -> String {
    format!("{}?page={}#passage-{number}", here().knowledge_entry(id), number / PASSAGES_PER_PAGE + 1)
}

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let (id, paging) = (visit.param("entry")?, Paging { size: PASSAGES_PER_PAGE, ..visit.paging() });
    let (stored, passages) = (knowledge::get(&cx, id).await?, knowledge::passages(&cx, id, paging).await?);
    visit.page(|| {
        let passage = |(number, passage): (usize, &Passage)| {
            html! {
                <li id=format!("passage-{number}")>
                    {page_number(passage.page).map(|page| html! { <p class="hint mb-1">{page}</p> })}
                    <p class="quote">{revealed(&passage.text)}</p>
                </li>
            }
        };
        let body = match stored.status.remedy() {
            Some(remedy) => banner(Tone::Danger, say(&remedy)),
            None if stored.status.is_pending() => banner(Tone::Info, t!("Its text shows here once it is indexed.")),
            None => html! {
                <ol class="stack" aria-label=t!("Passages")>
                    {each((passages.paging.offset()..).zip(&passages.items).map(passage))}
                </ol>
                {pager(&passages)}
            },
        };
        Page::new(&stored.entry.title, body)
            .status(status_badge(stored.status))
            .lead(summary(&stored))
            .actions(link_button(t!("Download"), here().knowledge_file(id)).icon(lu::LuDownload))
            .under(t!("AI agents"), here().agents())
            .narrow()
    })
}

pub async fn download(cx: OpContext, visit: Visit) -> Result<Reply> {
    let entry = knowledge::get(&cx, visit.param("entry")?).await?.entry;
    let name = fold(&entry.title).replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "-");
    let name = if entry.kind.is_upload() { name } else { format!("{name}.txt") };
    let kind = if entry.kind == Kind::Pdf { "application/pdf" } else { "text/plain; charset=utf-8" };
    Ok(Reply::download(&name, kind, axum::body::Body::from_stream(knowledge::content(&cx, entry.id).await?)))
}
