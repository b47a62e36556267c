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
        let has_any = !authors.is_empty();
        let has_choice = authors.len() > 1 || !query.get("author").is_empty();
        let authors = any_or(t!("Anyone"), authors.into_iter().map(|(id, name)| (id.to_string(), name)));
        let filters = has_any.then(|| {
            form.bar(html! {
                {form.select("state", t!("State"), "", any_or(t!("All open"), states))}
                {each(has_choice.then(|| form.select("author", t!("Author"), "", authors)))}
            })
        });
        let list = match (found.total, query.get("state"), query.get("author")) {
            _ if !has_any => none_yet(&cx, kind),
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
        let page = match kind {
            SubjectKind::Agent | SubjectKind::Import => crate::runs::studio(&cx, body),
            SubjectKind::Skill => crate::skills::page(body),
        };
        page.lead(t!("Drafts and proposals. Nothing here takes effect until it is published."))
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

fn none_yet(cx: &OpContext, kind: SubjectKind) -> Html {
    let text = match cx.standing() {
        Standing::Administrator => t!("A draft shows here from its first save until it is decided."),
        Standing::Reviewer => t!("A proposal shows here once its author submits it."),
        Standing::Member => t!("If your roles allow it, ask your AI client to propose an agent or a skill."),
    };
    let first = match kind {
        SubjectKind::Skill => link_button(t!("New skill"), here().new_skill()),
        _ => link_button(t!("New AI agent"), here().new_agent(None)),
    };
    let first = cx.is(Standing::Administrator).then(|| first.icon(lu::LuPlus));
    empty_state(lu::LuInbox, t!("No proposals yet"), text, each(first))
}
