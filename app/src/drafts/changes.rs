//! What differs between two definitions, fact by fact.

use std::collections::HashSet;

use plure_domain::{draft::Content, policy::Policy, text_diff::is_hidden};

use super::{
    facts::{self, Fact, Value},
    revealed, word_diff,
};
use crate::prelude::*;

/// With no `before`, all of `after` is shown as it stands.
pub fn between(policy: &Policy, before: Option<&Content>, after: &Content) -> Html {
    let facts = facts::of(policy, after);
    let hidden =
        facts.iter().flat_map(|fact| fact.value.texts()).flat_map(str::chars).filter(|c| is_hidden(*c)).count();
    let warning = (hidden > 0).then(|| {
        let text = plural!(
            hidden,
            "This text holds {count} hidden character. It is shown by its code.",
            "This text holds {count} hidden characters. Each is shown by its code."
        );
        banner(Tone::Warning, say(&text))
    });
    let Some(before) = before else { return html! { {warning}{as_they_stand(&facts)} } };

    let (same, changed): (Vec<_>, Vec<_>) =
        facts::of(policy, before).into_iter().zip(facts).partition(|(was, is)| was == is);
    let same: Vec<_> = same.into_iter().map(|(_, fact)| fact).collect();
    let changed = match changed.is_empty() {
        true => html! { <p class="text-muted">{t!("There is no difference.")}</p> },
        false => list(changed.iter().map(|(was, is)| (is, difference(&was.value, &is.value)))),
    };
    html! { {warning}{changed}<details class="unchanged"><summary>{t!("What stays the same")}</summary>{as_they_stand(&same)}</details> }
}

fn as_they_stand(facts: &[Fact]) -> Html {
    let filled = facts.iter().filter(|fact| fact.value.texts().iter().any(|text| !text.is_empty()));
    list(filled.map(|fact| (fact, difference(&fact.value, &fact.value))))
}

pub fn list<'a>(rows: impl Iterator<Item = (&'a Fact, Html)>) -> Html {
    let row = |(fact, value): (&Fact, Html)| html! { <div><dt>{fact.label.as_str()}</dt><dd>{value}</dd></div> };
    html! { <dl class="facts">{each(rows.map(row))}</dl> }
}

pub fn difference(before: &Value, after: &Value) -> Html {
    let (Value::Items(before), Value::Items(after)) = (before, after) else {
        return word_diff(&before.texts().concat(), &after.texts().concat());
    };
    let [had, has] = [before, after].map(|items| items.iter().collect::<HashSet<_>>());
    let removed = before.iter().filter(|item| !has.contains(item));
    let removed = removed.map(|(_, name)| html! { <li><del>{revealed(name)}</del></li> });
    let (kept, added): (Vec<_>, Vec<_>) = after.iter().partition(|item| had.contains(item));
    let added = added.into_iter().map(|(_, name)| html! { <li><ins>{revealed(name)}</ins></li> });
    let kept = kept.into_iter().map(|(_, name)| html! { <li><span>{revealed(name)}</span></li> });
    html! { <ul class="items">{each(removed)}{each(added)}{each(kept)}</ul> }
}
