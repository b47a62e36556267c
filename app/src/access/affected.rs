//! The lists behind the access diff: each person and each agent, with what changes for them.

use plure_domain::{
    access::{AccessDiff, Catalog, Change, Item, Permissions},
    policy::Policy,
    text::Search,
};
use plure_service::Paging;

use super::areas_in;
use crate::prelude::*;

const ROWS: usize = 15;

struct Affected<'a> {
    name: &'a str,
    detail: &'a str,
    change: &'a Change,
}

pub fn lists(form: &Form, policy: &Policy, diff: &AccessDiff) -> Html {
    let people = diff.people().into_iter();
    let people = people.map(|(person, change)| Affected { name: &person.name, detail: &person.email, change });
    let agents = diff.agents.iter().filter_map(|(id, change)| {
        let agent = policy.agent(*id)?;
        let parent = agent.parent().and_then(|id| policy.agent(id));
        Some(Affected { name: agent.name(), detail: parent.map_or("", |parent| parent.name()), change })
    });
    let list = |key, title, all: Vec<_>| (!all.is_empty()).then(|| list(form, policy, &diff.catalog, key, title, all));
    html! {
        {list("people", t!("People affected"), people.collect())}
        {list("agents", t!("Agents affected"), agents.collect())}
    }
}

/// It is searched and paged by fields, not links, because the diff may be of a form that is not yet saved.
fn list(form: &Form, policy: &Policy, catalog: &Catalog, key: &str, title: String, all: Vec<Affected>) -> Html {
    let (search_field, page_field, id) = (format!("find_{key}"), format!("page_of_{key}"), format!("affected-{key}"));
    let typed = form.typed().cloned().unwrap_or_default();
    let (search, total) = (Search::new(typed.get(&search_field)), all.len());
    let paging = Paging { number: typed.parsed(&page_field).unwrap_or(1), size: ROWS };
    let page = paging.of(all.into_iter().filter(|each| search.matches(&[each.name, each.detail])));

    let row = |each: &Affected| {
        let [gained, lost] = [&each.change.gained, &each.change.lost].map(|these| in_words(policy, catalog, these));
        [html! { <span class="name">{each.name}</span><small>{each.detail}</small> }, gained, lost]
    };
    let columns = [t!("Name"), t!("Gains"), t!("Loses")].map(Column::new);
    let range = |index: usize| {
        let (first, last) = (index * ROWS + 1, page.total.min((index + 1) * ROWS));
        ((index + 1).to_string(), t!("{first}–{last} of {total}", first = first, last = last, total = page.total))
    };
    let ranges = (0..page.total.div_ceil(ROWS)).map(range);
    let pages = (page.total > ROWS).then(|| form.select(&page_field, t!("Page"), "1", ranges.collect()).hidden_label());
    let search_box = (total > ROWS).then(|| {
        html! {
            <div class="filters">
                {form.search(&search_field, t!("Search by name"))}
                <div id=format!("{id}-pages") data-live=true>{each(pages)}</div>
                {button(t!("Apply")).refreshing(&id).without_scripts()}
            </div>
        }
    });
    html! {
        <details class="affected" open={!search.is_empty() || page.paging.number > 1}>
            <summary>{title.clone()}" "{badge(Tone::Neutral, total)}</summary>
            <div class="stack" id=id.clone()>
                {search_box}
                <div id=format!("{id}-rows") data-live=true>
                    {if page.total == 0 { t!("No matches").html() } else { table(title, columns, page.items.iter().map(row)) }}
                </div>
            </div>
        </details>
    }
}

fn in_words(policy: &Policy, catalog: &Catalog, these: &Permissions) -> Html {
    if these.is_clear() {
        return html! { <span class="text-muted">"–"</span> };
    }
    let areas = areas_in(catalog, these).into_iter();
    let areas: Vec<_> =
        areas.map(|(area, level)| format!("{} ({})", say(&area.label()), say(&level.label()))).collect();
    let skills = catalog.list(these).filter_map(|each| match each.item {
        Item::Skill(id) => policy.skill(id).map(|skill| skill.name.as_str()),
        _ => None,
    });
    let names: Vec<_> = catalog.tools_in(these).map(|tool| tool.name.as_str()).chain(skills).collect();
    let names = match names.len() {
        0 => nothing(),
        1..=4 => html! { <small>{names.join(", ")}</small> },
        count => html! {
            <details><summary>{t!("{count} tools and skills", count = count)}</summary><small>{names.join(", ")}</small></details>
        },
    };
    html! { <p>{areas.join(", ")}</p>{names} }
}
