//! The drafts and requests that concern the viewer.

use plure_domain::draft::SubjectKind;
use plure_service::{drafts::Summary, home::Overview};

use super::section;
use crate::{drafts::state_badge, prelude::*};

pub fn waiting(cx: &OpContext, overview: &Overview) -> Html {
    let Overview { to_review, sent_back, off_asked_by, writes, .. } = overview;
    let total = to_review.total + sent_back.total + usize::from(off_asked_by.is_some());
    if total == 0 && *writes == 0 {
        let text = match cx.is(Standing::Reviewer) {
            true => t!("Nothing waits for you. Proposals appear here when someone submits them."),
            false => t!("Nothing waits for you. If a reviewer sends a proposal of yours back, it appears here."),
        };
        let list =
            html! { <ul class="feed"><li class="text-muted">{icon(lu::LuCircleCheck)}<div>{text}</div></li></ul> };
        return section(t!("Waiting for you"), None, list);
    }
    let request = off_asked_by.as_ref().map(|name| {
        html! {
            <li>
                {icon(lu::LuSettings)}
                <div>
                    <a class="name whole-row" href=here().settings()>{t!("Two-person rule")}</a>
                    <p class="hint">{t!("{name} has asked to turn the rule off.", name = name)}</p>
                </div>
            </li>
        }
    });
    let writes = (*writes > 0).then(|| {
        let count = plural!(*writes, "{count} write is waiting for approval", "{count} writes are waiting for approval");
        html! {
            <li>
                {icon(lu::LuStamp)}
                <div><a class="name whole-row" href=here().approvals()>{t!("Approvals")}</a><p class="hint">{say(&count)}</p></div>
            </li>
        }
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
        html! { <ul class="feed">{writes}{request}{each(returned)}{each(proposed)}</ul> },
    )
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
