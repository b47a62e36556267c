//! The `Knowledge` tab. It is a page of its own, since each upload must be saved to the draft as it arrives.

use plure_domain::{
    AgentId,
    draft::Subject,
    knowledge::{ENTRIES_LIMIT, Entry},
};
use plure_service::{
    drafts,
    knowledge::{self, Stored},
};

use super::{forms, search, status_badge, summary};
use crate::{drafts::notices, prelude::*};

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let (id, policy) = (visit.param::<AgentId>("agent")?, cx.policy().await?);
    let editing = drafts::open_for_editing(&cx, Subject::Agent(id)).await?;
    let (agent, opened) = policy.agent(id).zip(editing.content.agent()).ok_or(Error::NotFound)?;
    let may_edit = cx.is(Standing::Administrator) && editing.mine.as_ref().is_none_or(|own| own.state.is_editable());
    let (stored, found) = (knowledge::list(&cx, &opened.knowledge).await?, search::run(&cx, &visit, opened).await?);
    let writing = forms::Writing::load(&cx, &visit, &opened.knowledge).await?.filter(|_| may_edit);
    visit.page(|| {
        let published = if agent.is_published() { &agent.definition.knowledge[..] } else { &[] };
        let main = match &writing {
            Some(writing) => writing.card(),
            None => html! {
                <div class="knowledge">
                    <div class="stack">{list(&stored, published, may_edit)}{may_edit.then(forms::upload_card)}</div>
                    {(!stored.is_empty()).then(|| search::card_of(&found))}
                </div>
                {each(stored.iter().filter(|_| may_edit).map(|stored| forms::removal(&stored.entry)))}
            },
        };
        let is_full = (stored.len() >= ENTRIES_LIMIT)
            .then(|| t!("An agent can have at most {limit} knowledge entries.", limit = ENTRIES_LIMIT));
        let add = link_button(t!("Write an entry"), forms::url_for("new")).icon(lu::LuPlus).unless(is_full);
        let review =
            editing.mine.as_ref().map(|own| link_button(t!("Review and publish"), here().draft(own.id)).primary());
        let actions = [Some(add), review].into_iter().flatten().filter(|_| may_edit && writing.is_none());
        let body = html! {
            {notices(&editing, agent.version)}
            <p class="text-muted">
                {t!("What a model can look up while this agent is active. Its sub-agents do not inherit it.")}" "
                {badge(Tone::Neutral, t!("{count} of {limit}", count = stored.len(), limit = ENTRIES_LIMIT))}
            </p>
            {main}
        };
        crate::agents::tab_page(&cx, &policy, agent, body).actions(each(actions))
    })
}

fn list(stored: &[Stored], published: &[Entry], may_edit: bool) -> Html {
    if stored.is_empty() {
        let text =
            t!("Add policies, manuals or answers to common questions. The model searches them and names its source.");
        return empty_state(lu::LuLibrary, t!("No knowledge yet"), text, nothing());
    }
    let row = |stored: &Stored| {
        let entry = &stored.entry;
        let edit = link_button(t!("Edit"), forms::url_for(entry.id)).icon(lu::LuPencil);
        let download = link_button(t!("Download"), here().knowledge_file(entry.id)).icon(lu::LuDownload);
        let remove = button(t!("Remove")).icon(lu::LuTrash2).danger().opening(&forms::removal_form(entry));
        let items = [if entry.kind.is_upload() { download } else { edit }, remove];
        [
            html! {
                <a class="name" href=here().knowledge_entry(entry.id)>{entry.title.as_str()}</a>" "
                {(!published.contains(entry)).then(|| badge(Tone::Warning, t!("Not published")))}
                <p class="hint">{summary(stored)}</p>
            },
            html! {
                {status_badge(stored.status)}
                {stored.status.remedy().map(|remedy| html! { <p class="hint">{say(&remedy)}</p> })}
            },
            each((stored.passages > 0).then(|| stored.passages.to_string())),
            each(may_edit.then(|| menu(entry.id, t!("Actions for {name}", name = &entry.title), items))),
        ]
    };
    let columns =
        [Column::new(t!("Entry")), Column::new(t!("Status")), Column::optional(t!("Passages")), Column::actions()];
    let is_indexing = stored.iter().any(|stored| stored.status.is_pending());
    let reload = is_indexing.then(|| link_button(t!("Check again"), visit().url()).small().without_scripts());
    html! {
        <div id="entries" class="stack" data-live=true data-polls=is_indexing>
            {table(t!("Knowledge"), columns, stored.iter().map(row))}
            {reload.map(|reload| html! { <div class="without-scripts">{reload}</div> })}
        </div>
    }
}
