//! The drafts and requests that concern the viewer.

use plure_domain::{draft::SubjectKind, policy::Policy};
use plure_service::{drafts::Summary, home::Overview};

use super::section;
use crate::{drafts::state_badge, prelude::*};

pub fn waiting(cx: &OpContext, policy: Option<&Policy>, overview: &Overview) -> Html {
    let Overview { to_review, sent_back, off_asked_by, writes, .. } = overview;
    let total = to_review.total + sent_back.total + usize::from(off_asked_by.is_some());
    let tools = policy.filter(|_| cx.is(Standing::Administrator)).map(in_quarantine).unwrap_or_default();
    if total == 0 && *writes == 0 && tools.is_empty() {
        let text = match cx.is(Standing::Reviewer) {
            true => t!("Nothing waits for you. Proposals appear here when someone submits them."),
            false => t!("Nothing waits for you. If a reviewer sends a proposal of yours back, it appears here."),
        };
        let list =
            html! { <ul class="feed"><li class="text-muted">{icon(lu::LuCircleCheck)}<div>{text}</div></li></ul> };
        return section(t!("Waiting for you"), None, list);
    }
    let request = off_asked_by.as_ref().map(|name| {
        let note = t!("{name} has asked to turn the rule off.", name = name);
        errand(lu::LuSettings, &t!("Two-person rule"), here().settings(), note)
    });
    let writes = (*writes > 0).then(|| {
        let count =
            plural!(*writes, "{count} write is waiting for approval.", "{count} writes are waiting for approval.");
        errand(lu::LuStamp, &t!("Approvals"), here().approvals(), say(&count))
    });
    let returned = sent_back.items.iter().map(|draft| line(draft, t!("A reviewer has sent your proposal back.")));
    let proposed = to_review.items.iter().map(|draft| {
        let name = &draft.author_name;
        let note = match (draft.subject.kind(), draft.base_version) {
            (SubjectKind::Agent, 0) => t!("{name} proposes an agent.", name = name),
            (SubjectKind::Skill, 0) => t!("{name} proposes a skill.", name = name),
            (SubjectKind::Import, _) => t!("{name} proposes an import.", name = name),
            _ => t!("{name} proposes a change.", name = name),
        };
        line(draft, note)
    });
    let more = to_review.total + sent_back.total - to_review.items.len() - sent_back.items.len();
    let more = (more > 0).then(|| link(t!("{count} more", count = more), here().studio()));
    section(
        t!("Waiting for you"),
        more,
        html! { <ul class="feed">{writes}{request}{each(returned)}{each(proposed)}{each(tools)}</ul> },
    )
}

fn errand(sign: icondata_core::Icon, title: &str, path: String, note: String) -> Html {
    html! { <li>{icon(sign)}<div><a class="name whole-row" href=path>{title}</a><p class="hint">{note}</p></div></li> }
}

fn in_quarantine(policy: &Policy) -> Vec<Html> {
    let lines = policy.connections.servers().filter_map(|server| {
        let (connection, count) = (&server.connection, server.tools.waiting().count());
        let note = plural!(count, "{count} tool is in quarantine.", "{count} tools are in quarantine.");
        (count > 0).then(|| errand(lu::LuDatabaseZap, connection.name(), here().quarantine(connection.id), say(&note)))
    });
    lines.collect()
}

fn line(draft: &Summary, note: String) -> Html {
    html! {
        <li>
            {sign(draft)}
            <div>{name(draft)}<p class="hint">{note}</p></div>
            {state_badge(draft.state)}
            <small class="optional">{when(draft.updated_at)}</small>
        </li>
    }
}

pub fn own_drafts(overview: &Overview) -> Option<Html> {
    let line = |draft: &Summary| html! { <li>{sign(draft)}<div>{name(draft)}</div>{state_badge(draft.state)}</li> };
    let drafts = &overview.own_drafts.items;
    let list = html! { <ul class="feed">{each(drafts.iter().map(line))}</ul> };
    (!drafts.is_empty()).then(|| section(t!("Your latest drafts"), None, list))
}

fn name(draft: &Summary) -> Html {
    html! { <a class="name whole-row" href=here().draft(draft.id)>{draft.name.as_str()}</a> }
}

fn sign(draft: &Summary) -> Html {
    icon(if draft.subject.kind() == SubjectKind::Skill { lu::LuBookOpen } else { lu::LuBot })
}
