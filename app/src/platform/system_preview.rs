//! What a system agent's next version changes, and what that does in each tenant.

use std::collections::BTreeSet;

use plure_domain::{area::AREAS, system::SystemAgent};
use plure_service::platform::system_agents::{Effect, Preview};

use crate::{drafts::word_diff, prelude::*};

/// How many of a group's tenants are named before the rest are folded away.
const NAMED: usize = 5;

pub fn section_names(keys: &BTreeSet<String>) -> String {
    let sections = AREAS.iter().filter(|area| keys.contains(&*area.key));
    sections.map(|area| say(&area.label())).collect::<Vec<_>>().join(", ")
}

pub fn render(preview: &Preview) -> Html {
    html! { {tenants(&preview.groups)}{card(t!("What changes"), changes(preview))} }
}

fn tenants(groups: &[(Effect, Vec<String>)]) -> Html {
    let row = |(effect, names): &(Effect, Vec<String>)| {
        let (named, rest) = names.split_at(names.len().min(NAMED));
        let rest = (!rest.is_empty()).then(|| {
            let summary = t!("{count} more", count = rest.len());
            html! { <details><summary>{summary}</summary><small>{rest.join(", ")}</small></details> }
        });
        let who = html! {
            <p class="name">{named.join(", ")}</p>
            {rest}
            {effect.customised.then(|| html! { {badge(Tone::Info, t!("Customised"))}" " })}
            {effect.disabled.then(|| badge(Tone::Neutral, t!("Disabled")))}
        };
        [who, consequences(effect)]
    };
    let count: usize = groups.iter().map(|(_, names)| names.len()).sum();
    let title = say(&plural!(count, "{count} tenant is affected", "{count} tenants are affected"));
    let columns = [t!("Tenants"), t!("Sections")].map(Column::new);
    let kept_off = groups.iter().any(|(effect, _)| !effect.kept_off.is_empty()).then(|| {
        html! { <p class="hint">{t!("A new section stays off where the tenant's overlay lists its sections.")}</p> }
    });
    card(title, html! { {table(t!("Tenants"), columns, groups.iter().map(row))}{kept_off} })
}

fn consequences(effect: &Effect) -> Html {
    let all = [
        (Tone::Warning, t!("Gains"), &effect.gained),
        (Tone::Info, t!("Loses"), &effect.lost),
        (Tone::Neutral, t!("Stays off"), &effect.kept_off),
    ];
    if all.iter().all(|(.., keys)| keys.is_empty()) {
        return html! { <span class="text-muted">{t!("The same as before")}</span> };
    }
    let line =
        |(tone, label, keys)| html! { <p class="py-0.5 sm:min-w-56">{badge(tone, label)}" "{section_names(keys)}</p> };
    each(all.into_iter().filter(|(.., keys)| !keys.is_empty()).map(line))
}

fn changes(Preview { before, versions, .. }: &Preview) -> Html {
    let (after, ancestors) = (&versions[0], &versions[1..]);
    let (old, new) = (&before.definition, &after.definition);
    let texts = [
        (t!("Sections"), section_names(&before.sections()), section_names(&after.sections())),
        (t!("Description"), old.description.clone(), new.description.clone()),
        (t!("Instructions"), old.instructions.clone(), new.instructions.clone()),
        (t!("Quick prompts"), old.quick_prompts.join("\n"), new.quick_prompts.join("\n")),
    ];
    let changed = texts.into_iter().filter(|(_, old, new)| old != new).map(|(label, old, new)| {
        html! { <div class="field"><h3>{label}</h3>{word_diff(&old, &new)}</div> }
    });
    let follows = |ancestor: &SystemAgent| {
        let text = t!(
            "{name} has its sub-agents' sections, so it becomes version {number}.",
            name = &ancestor.definition.name,
            number = ancestor.version
        );
        html! { <p class="text-muted">{text}</p> }
    };
    html! { {each(changed)}{each(ancestors.iter().map(follows))} }
}
