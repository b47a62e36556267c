//! The review of one draft: who gains and loses what, then the text, then the decision.

use plure_domain::{
    draft::{DraftState, Subject, SubjectKind},
    policy::Policy,
};
use plure_service::drafts::{self, Review, Summary};

use super::{changes, conversation, decision, import, state_badge, update};
use crate::{access, prelude::*};

pub async fn show(cx: OpContext, visit: Visit) -> Result<Reply> {
    let review = drafts::review(&cx, visit.param("draft")?).await?;
    let policy = if cx.is(Standing::Reviewer) { Some(cx.policy().await?) } else { None };
    let knowledge = crate::knowledge::Changes::load(&cx, review.base.as_ref(), &review.content).await?;
    let parts = import::Parts::load(&cx, &visit, &review).await?;
    let questions = import::missing::Questions::of(&cx, &review);
    visit.page(|| {
        let (policy, draft, form) = (policy.as_deref(), &review.summary, Form::new("decide").live());
        let access = policy.zip(review.diff.as_ref()).map(|(policy, diff)| {
            card(
                t!("Who is affected"),
                html! { {not_in_use_note(policy, draft.subject)}{access::diff(&form, &review.named, diff)} },
            )
        });
        let text = changes::between(&review.named, review.base.as_ref(), &review.content);
        let text = card(if review.base.is_some() { t!("What changes") } else { t!("What it says") }, text);
        let text = parts.as_ref().map_or(text, |parts| parts.card(&review.named));
        let (talk, decision) = (conversation::card(&review), decision::card(&cx, &form, &review));
        let decided = html! { {access}{text}{knowledge.card()}{talk}{decision} };
        let (actions, dialogs) = decision::authors_steps(&cx, &review);
        let body = html! {
            {about(policy, &review)}
            {provenance(&cx, draft)}
            {warnings(&review)}
            {update::card(&cx, &review)}
            {questions.as_ref().map(|questions| questions.render())}
            {form.wrap(decided)}
            {conversation::comment_form()}
            {dialogs}
        };
        let agent = policy.filter(|_| draft.state.is_open()).and_then(|policy| match draft.subject {
            Subject::Agent(id) => policy.agent(id),
            _ => None,
        });
        let trial = agent.map(|agent| crate::runs::try_button(agent, Some(draft.id)));
        let actions = html! { {trial}{actions}{decision::shortcut(&review)} };
        let page = Page::new(&draft.name, body).status(state_badge(draft.state)).actions(actions);
        match draft.subject.kind() {
            SubjectKind::Skill if policy.is_some() => page
                .under(t!("Skills"), here().skills())
                .under(t!("Proposed changes"), here().inbox(SubjectKind::Skill)),
            _ => page.under(t!("Agent Studio"), here().studio()),
        }
    })
}

fn about(policy: Option<&Policy>, review: &Review) -> Html {
    let draft = &review.summary;
    let current_name = policy.and_then(|policy| match draft.subject {
        Subject::Agent(id) => policy.agent(id).map(|agent| agent.name()),
        Subject::Skill(id) => policy.skill(id).map(|skill| skill.name.as_str()),
        Subject::Import(_) => None,
    });
    if let Some(set) = review.content.import() {
        return properties([
            (t!("Imports"), import::counts(set)),
            (t!("Already up to date"), set.unchanged.html()),
            (t!("Author"), draft.author_name.as_str().html()),
            (t!("Last change"), when(draft.updated_at)),
        ]);
    }
    let subject =
        current_name.map_or_else(|| draft.name.as_str().html(), |name| link(name, here().subject(draft.subject)));
    let version = match draft.state {
        DraftState::Published => (t!("Published as"), t!("Version {version}", version = draft.base_version + 1)),
        _ if draft.base_version == 0 => (t!("Starts from"), t!("No earlier version")),
        _ => (t!("Starts from"), t!("Version {version}", version = draft.base_version)),
    };
    properties([
        (say(&draft.subject.kind().label()), subject),
        (t!("Author"), draft.author_name.as_str().html()),
        (version.0, version.1.html()),
        (t!("Last change"), when(draft.updated_at)),
    ])
}

fn provenance(cx: &OpContext, draft: &Summary) -> Option<Html> {
    let client = draft.client.as_ref()?;
    let advice = match (draft.author == cx.user(), draft.state) {
        (true, state) if state.is_editable() => Some(t!("To change it, ask that client to revise the proposal.")),
        (false, DraftState::InReview) => Some(t!("A model may have written it, so read the text with care.")),
        _ => None,
    };
    let origin = t!("Proposed through the AI client “{client}”.", client = client);
    Some(banner(Tone::Info, html! { <strong>{origin}</strong>" "{advice} }))
}

fn warnings(review: &Review) -> Html {
    let state = review.summary.state;
    let is_declined = matches!(state, DraftState::ChangesRequested | DraftState::Rejected);
    let reason = review.notes.iter().rfind(|note| is_declined && note.state == Some(state)).map(|note| {
        let text = html! { <p><strong>{conversation::what_happened(note)}</strong></p><p class="whitespace-pre-wrap">{note.text.as_str()}</p> };
        banner(Tone::Warning, text)
    });
    let obstacles = (review.newer.is_none() && !review.obstacles.is_empty()).then(|| {
        let lines = review.obstacles.0.iter().map(|problem| html! { <p>{say(&problem.message)}</p> });
        banner(
            Tone::Warning,
            html! { <p><strong>{t!("This cannot be published as it stands.")}</strong></p>{each(lines)} },
        )
    });
    let old_name = review.base.as_ref().and_then(|base| base.agent()).map(|base| &base.name);
    let renamed = old_name.filter(|old| state.is_open() && **old != review.summary.name);
    html! { {reason}{obstacles}{renamed.map(|old| crate::agents::rename_warning(old))} }
}

fn not_in_use_note(policy: &Policy, subject: Subject) -> Option<Html> {
    let Subject::Agent(id) = subject else { return None };
    let is_off = policy.chain(Some(id))?.iter().any(|agent| agent.disabled || agent.staff_block.is_some());
    is_off.then(|| banner(Tone::Neutral, t!("The agent is disabled now. This is what changes once it is enabled.")))
}
