//! One row: who, when and through what, and each field before and after.

use plure_domain::{
    DraftId,
    audit::{Action, ObjectKind},
    text_diff::{self, Edit},
};
use plure_service::audit::Row;
use serde_json::Value;

use super::{
    Chain, Links, Reader,
    call::Call,
    fields::{Field, Names},
    sentence,
    sentence::outcome_badge,
};
use crate::{drafts::revealed, prelude::*};

pub(super) async fn show<R: Reader>(reader: R, visit: Visit) -> Result<Reply> {
    let chain = reader.open()?;
    let row = chain.log.row(visit.param("row")?).await?;
    let links = chain.links(std::slice::from_ref(&row)).await?;
    let mut details = row.details();
    let [before, after, draft] = ["before", "after", "draft"]
        .map(|key| details.as_object_mut().and_then(|all| all.remove(key)).unwrap_or_default());
    let names = Names::load(&chain.log, &row, links.policy.clone(), [&before, &after]).await?;
    visit.page(|| {
        let noted = names.fields(&details).into_iter().map(|Field { label, text }| (label, text_of(&text)));
        let (more, story) = match Call::of(&row, &links) {
            Some(call) => (call.facts(), call.body()),
            None => (
                facts(&chain, &row, &links, &draft).into_iter().chain(noted).collect(),
                change(names.fields(&before), names.fields(&after)),
            ),
        };
        let body = html! {
            <div class="card">
                <p class="text-base">{sentence(&row, &links)}</p>
                {properties(circumstances(&row).into_iter().chain(more))}
            </div>
            {story}
            <div class="actions">{each(related(&chain, &row))}</div>
            <p class="hint">{t!("Hash")}" "<code class="break-all">{row.hash.as_str()}</code></p>
        };
        Page::new(t!("Row {number}", number = row.seq), body).under(t!("Audit log"), chain.path.clone())
    })
}

fn circumstances(row: &Row) -> Vec<(String, Html)> {
    let mut facts = vec![(t!("When"), exact_time(row.at).html())];
    facts.extend(row.outcome.map(|outcome| (t!("Outcome"), outcome_badge(outcome))));
    facts.extend(row.client.as_ref().map(|client| (t!("Client"), client.as_str().html())));
    facts
}

fn facts(chain: &Chain, row: &Row, links: &Links, draft: &Value) -> Vec<(String, Html)> {
    let mut facts = Vec::new();
    let agent = links.policy.as_ref().zip(row.agent).and_then(|(policy, id)| policy.agent(id));
    let agent = agent.filter(|_| row.object_kind != Some(ObjectKind::Agent));
    facts.extend(agent.map(|agent| (t!("Agent"), link(agent.name(), here().agent(agent.id)))));
    // A draft goes when its agent or skill does.
    let draft = draft.as_str().and_then(|id| id.parse::<DraftId>().ok());
    let draft = draft.filter(|_| chain.tenant.is_some() && links.object(row).is_some());
    facts.extend(draft.map(|id| (t!("Draft"), link(t!("Open the draft"), here().draft(id)))));
    facts
}

/// Ways back to the list, filtered by something in this row.
fn related(chain: &Chain, row: &Row) -> impl Iterator<Item = Button> {
    let ways = [
        row.actor.map(|id| (t!("More by this person"), "person", id.to_string())),
        row.agent.map(|id| (t!("More about this agent"), "agent", id.to_string())),
        row.client.clone().map(|client| (t!("More from this client"), "client", client)),
        row.action.map(|action| match action {
            Action::ToolCalled => (t!("More calls to this tool"), "tool", row.object_name.clone()),
            _ => (t!("More of this action"), "action", action.key().to_owned()),
        }),
    ];
    let way = |(label, name, value)| link_button(label, paths::with_query(&chain.path, [(name, value)]));
    ways.into_iter().flatten().map(way).map(|button| button.small().icon(lu::LuListFilter))
}

pub(super) fn text_of(text: &str) -> Html {
    match text {
        "" => html! { <span class="text-muted">{t!("Empty")}</span> },
        _ => html! { <span class="logged-text">{revealed(text)}</span> },
    }
}

fn change(before: Vec<Field>, after: Vec<Field>) -> Html {
    match (before.is_empty(), after.is_empty()) {
        (true, true) => return nothing(),
        (true, false) => {
            return headed(t!("After"), one_side(t!("After"), after.iter().filter(|each| !each.text.is_empty())));
        }
        (false, true) => {
            return headed(t!("Before"), one_side(t!("Before"), before.iter().filter(|each| !each.text.is_empty())));
        }
        (false, false) => {}
    }
    let text_in = |side: &[Field], label: &str| {
        side.iter().find(|field| field.label == label).map(|field| field.text.clone()).unwrap_or_default()
    };
    let dropped = before.iter().filter(|old| after.iter().all(|new| new.label != old.label));
    let (same, changed): (Vec<_>, Vec<_>) =
        after.iter().chain(dropped).partition(|field| text_in(&before, &field.label) == text_in(&after, &field.label));
    let compared = |field: &&Field| {
        let [old, new] = marked(&text_in(&before, &field.label), &text_in(&after, &field.label));
        [field.label.as_str().html(), old, new]
    };
    let changes = match changed.is_empty() {
        true => html! { <p class="text-muted">{t!("No field changed.")}</p> },
        false => {
            let columns = [t!("Field"), t!("Before"), t!("After")].map(Column::new);
            html! { <div class="logged">{table(t!("What changed"), columns, changed.iter().map(compared))}</div> }
        }
    };
    let unchanged = (!same.is_empty()).then(|| {
        let summary = say(&plural!(same.len(), "1 unchanged field", "{count} unchanged fields"));
        let list = one_side(t!("Unchanged"), same.iter().copied());
        html! { <details><summary class="text-muted">{summary}</summary><div class="mt-2">{list}</div></details> }
    });
    headed(t!("What changed"), html! { {changes}{unchanged} })
}

pub(super) fn headed(title: String, body: Html) -> Html {
    html! { <h2 class="mt-2">{title}</h2>{body} }
}

pub(super) fn one_side<'a>(label: String, fields: impl Iterator<Item = &'a Field>) -> Html {
    let rows = fields.map(|field| [field.label.as_str().html(), text_of(&field.text)]);
    html! { <div class="logged">{table(label, [t!("Field"), t!("Value")].map(Column::new), rows)}</div> }
}

/// Both texts in full, with the words that differ marked.
fn marked(before: &str, after: &str) -> [Html; 2] {
    let runs = text_diff::words(before, after);
    [(before, Edit::Added), (after, Edit::Removed)].map(|(text, other_side)| {
        let run = |(edit, words): &(Edit, String)| match edit {
            Edit::Same => revealed(words),
            Edit::Removed => html! { <del>{revealed(words)}</del> },
            Edit::Added => html! { <ins>{revealed(words)}</ins> },
        };
        let own = runs.iter().filter(|(edit, _)| *edit != other_side);
        if text.is_empty() {
            text_of(text)
        } else {
            html! { <span class="logged-text">{each(own.map(run))}</span> }
        }
    })
}
