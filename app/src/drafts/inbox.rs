//! The review inbox: `Agent Studio` for agents, `Proposed changes` for skills.

use plure_domain::draft::{DraftState, SubjectKind};
use plure_service::drafts::{self, Filter, Summary};

use super::state_badge;
use crate::prelude::*;

const EVERY_STATE: &str = "all";

pub async fn show(cx: OpContext, visit: Visit, kind: SubjectKind) -> Result<Reply> {
    let query = &visit.query;
    let states = match (query.keyed("state"), query.get("state")) {
        (Some(state), _) => vec![state],
        (None, EVERY_STATE) => Vec::new(),
        (None, _) => DraftState::OPEN.to_vec(),
    };
    // A member has no Skills page, so all of their proposals are in Agent Studio.
    let only = (kind == SubjectKind::Skill || cx.is(Standing::Reviewer)).then_some(kind);
    let filter = Filter { states, kind: only, author: query.parsed("author"), subjects: None };
    let (found, authors) = (drafts::list(&cx, filter, visit.paging()).await?, drafts::authors(&cx).await?);
    visit.page(|| {
        let form = Form::filters();
        let states = options_of::<DraftState>().into_iter().chain([(EVERY_STATE.to_owned(), t!("Every state"))]);
        let authors = authors.into_iter().map(|(id, name)| (id.to_string(), name));
        let filters = form.bar(html! {
            {form.select("state", t!("State"), "", any_or(t!("All open"), states))}
            {form.select("author", t!("Author"), "", any_or(t!("Anyone"), authors))}
        });
        let list = match (found.total, query.get("state"), query.get("author")) {
            (0, "", "") => nothing_open(),
            (0, ..) => no_matches(),
            _ => {
                let columns = [
                    Column::new(t!("Name")),
                    Column::new(t!("State")),
                    Column::optional(t!("Author")),
                    Column::optional(t!("Last change")),
                    Column::actions(),
                ];
                table(t!("Drafts"), columns, found.items.iter().map(|draft| row(&cx, draft)))
            }
        };
        let body = html! { {filters}{results(html! { {list}{pager(&found)} })} };
        match kind {
            SubjectKind::Agent | SubjectKind::Import => crate::runs::studio(&cx, body)
                .lead(t!("Drafts and proposals. Nothing here takes effect until it is published.")),
            SubjectKind::Skill => Page::new(t!("Skills"), html! { {skill_tabs(true)}{body} }),
        }
    })
}

fn row(cx: &OpContext, draft: &Summary) -> [Html; 5] {
    let path = here().draft(draft.id);
    let what = match draft.base_version {
        _ if draft.subject.kind() == SubjectKind::Import => say(&SubjectKind::Import.label()),
        0 => t!("First version"),
        version => t!("Change to version {version}", version = version),
    };
    let client = draft.client.as_ref().map(|client| html! { <small>{t!("via {client}", client = client)}</small> });
    let is_mine_to_decide =
        draft.state == DraftState::InReview && draft.author != cx.user() && cx.is(Standing::Reviewer);
    [
        html! { <a class="name" href=path.clone()>{draft.name.as_str()}</a><small>{what}</small> },
        state_badge(draft.state),
        html! { {draft.author_name.as_str()}{client} },
        when(draft.updated_at),
        each(is_mine_to_decide.then(|| link_button(t!("Review"), path).small())),
    ]
}

fn nothing_open() -> Html {
    let earlier = link_button(t!("See earlier proposals"), visit().url_with("state", EVERY_STATE));
    empty_state(
        lu::LuInbox,
        t!("Nothing is waiting"),
        t!("A draft shows here from its first save until it is decided."),
        earlier,
    )
}

pub fn skill_tabs(on_proposals: bool) -> Html {
    let proposals = (t!("Proposed changes").html(), here().inbox(SubjectKind::Skill), on_proposals);
    link_tabs(t!("Skills"), [(t!("All skills").html(), here().skills(), !on_proposals), proposals])
}
