//! Beside the editor: the most that anyone could do through the agent, with what is in the form now.

use plure_domain::{
    access::{Access, Cause, Permissions},
    area::{Area, Endpoint, Level},
};

use super::editor::Editor;
use crate::{
    access::{areas_in, level_badge},
    prelude::*,
};

pub fn panel(editor: &Editor) -> Html {
    let (policy, agent, catalog) = (editor.policy, &editor.agent, &editor.policy.catalog);
    let mut chain = policy.chain(agent.parent()).unwrap_or_default();
    chain.retain(|ancestor| ancestor.id != agent.id);
    chain.push(agent);
    let access = Access::ceiling(policy, &chain);
    let published = editor.stored.filter(|stored| stored.is_published()).and_then(|stored| policy.reach(stored.id));
    let (now, before) = (areas_in(catalog, access.allowed()), published.map(|reach| areas_in(catalog, &reach.ceiling)));
    let level_in =
        |areas: &[(&Area, Level)], area: &Area| areas.iter().find(|(own, _)| *own == area).map(|(_, level)| *level);

    let row = |area: &Area| {
        let level = level_in(&now, area).unwrap_or_default();
        let was = before.as_ref().map(|before| level_in(before, area).unwrap_or_default()).filter(|was| *was != level);
        let change = was.map(|was| {
            let tone = if was < level { Tone::Warning } else { Tone::Neutral };
            badge(tone, t!("was {level}", level = was.label()))
        });
        (level != Level::None || was.is_some())
            .then(|| html! { <li><span>{say(&area.label())}</span>{change}{level_badge(level)}</li> })
    };
    let group = |title: String, areas: Vec<&Area>, closed: Option<Html>| {
        let kept = areas.iter().filter(|area| level_in(&now, area).is_some()).count();
        html! {
            <section aria-label=title.clone()>
                <h3>{title.clone()}<small>{t!("{kept} of {offered}", kept = kept, offered = areas.len())}</small></h3>
                {closed}
                <ul>{each(areas.into_iter().filter_map(row))}</ul>
            </section>
        }
    };
    let endpoints = Endpoint::ALL.iter().filter_map(|&endpoint| {
        let areas: Vec<_> = catalog.areas_on(endpoint).filter(|area| area.holds_records()).collect();
        let position =
            |area| [Level::Read, Level::Write].into_iter().find_map(|level| catalog.area(endpoint, area, level));
        let first = areas.iter().copied().find_map(position)?;
        Some(group(say(&endpoint.label()), areas, closed_note(editor, &access, first)))
    });
    let features = catalog.areas().filter(|area| !area.holds_records()).collect();
    let explain =
        editor.stored.map(|stored| link(t!("See it for one person"), here().explain(None, Some(stored.id), None)));
    html! {
        <section class="effective" id="effective" data-live=true tabindex="0" aria-label=t!("Effective access")>
            <div>
                <h2>{t!("Effective access")}</h2>
                <p class="hint">{t!("The most it allows. Each person's own roles narrow it further.")}" "{explain}</p>
            </div>
            {each(endpoints)}
            {group(t!("Features"), features, None)}
            {tools(editor, access.allowed())}
        </section>
    }
}

/// Names the level that lists roles, none of them for this endpoint.
fn closed_note(editor: &Editor, access: &Access, capability: usize) -> Option<Html> {
    let denial = access.denial(capability).filter(|denial| denial.cause == Cause::NoRoleForEndpoint)?;
    let text = match denial.source.agent().filter(|id| *id != editor.agent.id).and_then(|id| editor.policy.agent(id)) {
        Some(ancestor) => link(
            t!("{name} has no role for this endpoint.", name = ancestor.name()),
            here().agent_tab(ancestor.id, "roles"),
        ),
        None => t!("Closed: none of its roles is for this endpoint.").html(),
    };
    Some(html! { <p class="hint">{text}</p> })
}

fn tools(editor: &Editor, allowed: &Permissions) -> Html {
    let names: Vec<_> = editor.policy.catalog.tools_in(allowed).map(|tool| tool.name.as_str()).collect();
    let count = say(&plural!(names.len(), "{count} tool", "{count} tools"));
    html! { <details><summary class="label">{count}</summary><p class="mono whitespace-pre-line text-muted">{names.join("\n")}</p></details> }
}
