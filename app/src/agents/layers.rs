//! The `Roles`, `Skills` and `Tools` tabs: each a choice of `Inherit` or `Only these`, and boxes to tick.

use plure_domain::{
    access::{Denial, Source},
    agent::{Origin, skills_field},
    area::{Area, AreaKind, Endpoint},
    fit::skill_label,
    layer::Layer,
    tools::{Listing, SEND_EMAIL, TOOLS, Tool, ToolGroup},
};

use super::{editor::Editor, posted};
use crate::prelude::*;

impl Editor<'_> {
    /// Names the level that stands over this agent's own layers, and links to where it can be changed.
    pub fn level_at_fault(&self, denial: Denial, tab: &str) -> Html {
        match denial.source {
            Source::Agent(id, Origin::System) if id == self.agent.id => t!("Not allowed by Plur-e").html(),
            Source::Agent(id, _) if id == self.agent.id => link(t!("Not allowed by its kept limits"), "#general"),
            source => {
                let ancestor = source.agent().and_then(|id| self.policy.agent(id));
                let ancestor = ancestor.map(|ancestor| link(ancestor.name(), here().agent_tab(ancestor.id, tab)));
                html! { {t!("Not allowed by parent")}": "{ancestor} }
            }
        }
    }

    /// Bars a box that the levels above would make pointless, and says why.
    fn marked(&self, tick: Tick, denial: Option<Denial>, detail: Option<String>) -> Tick {
        use plure_domain::access::Cause;
        let Some(denial) = denial else { return tick };
        let tab = match denial.cause {
            Cause::Skills => "skills",
            Cause::Tools | Cause::EmailTick => "tools",
            _ => "roles",
        };
        let mark = html! { <span class="barred">{icon(lu::LuBan)}" "{self.level_at_fault(denial, tab)}{detail}</span> };
        tick.barred(true).hint(mark)
    }

    fn layer<T: Ord>(&self, name: &str, label: String, layer: &Layer<T>, inherits: String, boxes: Html) -> Html {
        let modes = vec![(posted::INHERIT.to_owned(), t!("Inherit")), (posted::ONLY.to_owned(), t!("Only these"))];
        let mode = if layer.listed().is_some() { posted::ONLY } else { posted::INHERIT };
        html! {
            <div class="layer stack" role="group" aria-label=label.clone()>
                {self.form.segments(&posted::mode_field(name), label.clone(), mode, modes)}
                {self.form.problems(name)}
                <p class="text-muted" data-mode="inherit">{inherits}</p>
                <div class="stack" data-mode="only">{boxes}</div>
            </div>
        }
    }
}

pub fn roles(editor: &Editor) -> Html {
    let (policy, layer) = (editor.policy, &editor.opened.limits.roles);
    let picker = Picker::new(&editor.form, "roles", layer.items().copied());
    let matches = policy.roles().iter().filter(|role| picker.search.matches(&[role.name()])).map(|role| role.id);
    let boxes = picker.render((t!("Search roles"), "roles"), policy.roles().len(), matches, |id| {
        let role = policy.role(*id)?;
        let tick = picker.tick(id, role.name()).hint(say(&role.definition.endpoint.label()));
        let (area, denial) = editor.fit.role(role).unzip();
        let detail = area.map(|area| format!(" ({})", t!("too much on {area}", area = area.label())));
        Some(editor.marked(tick, denial, detail))
    });
    let note = match policy.roles() {
        [] => html! { {t!("There are no roles yet.")}" "{link(t!("Create one"), here().roles())} },
        _ => t!("The highest level among the ticked roles counts. An endpoint with no ticked role is closed. Users need not hold these roles.").html(),
    };
    let inherits = t!("Passes on whatever the user's roles and the ancestors allow.");
    editor.layer("roles", t!("Roles"), layer, inherits, html! { <p class="text-muted">{note}</p>{boxes} })
}

pub fn skills(editor: &Editor) -> Html {
    each(Endpoint::ALL.iter().map(|&endpoint| {
        let (policy, name, layer) = (editor.policy, skills_field(endpoint), editor.opened.limits.skills.on(endpoint));
        let sections = Area::of_kind(AreaKind::Section).filter(|_| endpoint == Endpoint::Bc);
        let sections: Vec<_> = sections.map(|section| (section.key.to_string(), say(&section.label()))).collect();
        let custom: Vec<_> = policy.skills().iter().filter(|skill| skill.endpoint == endpoint).collect();
        let total = sections.len() + custom.len();

        let picker = Picker::new(&editor.form, &name, layer.items().cloned());
        let custom = custom.into_iter().map(|skill| (skill.id.to_string(), skill.name.clone()));
        let matches = sections.into_iter().chain(custom).filter(|(_, name)| picker.search.matches(&[name]));
        let boxes = picker.render((t!("Search skills"), "skills"), total, matches.map(|(item, _)| item), |item| {
            let tick = picker.tick(item, say(&skill_label(policy, endpoint, item)?));
            let tick = match item.parse().ok().and_then(|id| policy.skill(id)) {
                Some(skill) if skill.version == 0 => tick.hint(t!("Awaiting first publication")),
                Some(_) => tick.hint(t!("Custom skill")),
                None => tick,
            };
            Some(editor.marked(tick, editor.fit.skill(endpoint, item), None))
        });
        let none = (total == 0).then(|| html! { <p class="text-muted">{t!("This endpoint has no skills yet.")}</p> });
        let inherits = match endpoint {
            Endpoint::Bc => t!("Passes on every section and skill that the ancestors allow."),
            _ => t!("Passes on every skill that the ancestors allow."),
        };
        editor.layer(&name, say(&endpoint.label()), layer, inherits, html! { {none}{boxes} })
    }))
}

pub fn tools(editor: &Editor) -> Html {
    let (form, limits) = (&editor.form, &editor.opened.limits);
    let groups = each(ToolGroup::ALL.iter().filter_map(|&group| tool_group(editor, group)));
    let has_children = editor.policy.children(Some(editor.agent.id)).len() > 0;
    let stranded = (has_children && editor.agent.definition.cannot_reach_children()).then(|| {
        banner(
            Tone::Warning,
            t!("With neither hand-off nor delegation, this agent cannot pass work to its sub-agents."),
        )
    });
    let boxes =
        html! { <div id="stranded" class="empty:hidden" data-live=true>{stranded}</div>{groups}{server_tools(editor)} };

    let email = form.tick("send_email", "yes", tool_label(t!("Send email"), SEND_EMAIL), limits.send_email);
    let always_on = TOOLS.iter().filter(|tool| tool.group == ToolGroup::Basics);
    html! {
        {editor.layer("tools", t!("Tools"), &limits.tools, t!("Passes on every tool that the ancestors allow, except email."), boxes)}
        <div class="layer">
            <h2 class="label">{t!("Email")}</h2>
            <p class="text-muted mb-2">
                {t!("Never inherited: it needs this tick, and goes only to the allowed domains.")}" "
                {link(t!("See the domains"), here().settings())}
            </p>
            <div id="email-tick" data-live=true>{editor.marked(email, editor.fit.tool(SEND_EMAIL), None)}</div>
            {form.problems("send_email")}
        </div>
        <details class="layer">
            <summary class="label">{t!("Always on")}</summary>
            <ul class="ticks mt-2">{each(always_on.map(|tool| html! { <li>{tool_label(say(&tool.summary), &tool.name)}</li> }))}</ul>
        </details>
    }
}

/// There may be thousands. A ticked one that its server no longer offers stays ticked, since it may come back.
fn server_tools(editor: &Editor) -> Option<Html> {
    let (catalog, title) = (&editor.policy.catalog, say(&ToolGroup::Servers.label()));
    let stored: Vec<_> = editor.opened.limits.tools.items().filter(|name| Tool::find(name).is_none()).collect();
    let all: Vec<_> = catalog.tools().filter(|tool| tool.group == ToolGroup::Servers).collect();
    if all.is_empty() && stored.is_empty() {
        return None;
    }
    let picker = Picker::new(&editor.form, posted::SERVER_TOOLS, stored.into_iter().cloned());
    let is_sought = |tool: &&&Tool| picker.search.matches(&[&tool.name, &tool.summary.to_string()]);
    let matches = all.iter().filter(is_sought).map(|tool| tool.name.clone());
    let boxes = picker.render((t!("Search tools"), "tools"), all.len(), matches, |name| {
        let Some(tool) = catalog.find_tool(name) else {
            return Some(picker.tick(name, html! { <code>{name.as_str()}</code> }).hint(t!("Not offered just now")));
        };
        let needs = format!("{} · {}", say(&tool.areas.first()?.label()), say(&tool.level.label()));
        let tick = picker.tick(name, tool_label(say(&tool.summary), name)).hint(needs);
        Some(editor.marked(tick, editor.fit.tool(name), None))
    });
    Some(html! { <fieldset class="stack"><legend class="label">{title}</legend>{boxes}</fieldset> })
}

fn tool_label(summary: String, name: &str) -> Html {
    html! { {summary}" "<code class="tool-name">{name}</code> }
}

fn tool_group(editor: &Editor, group: ToolGroup) -> Option<Html> {
    let (form, stored) = (&editor.form, &editor.opened.limits.tools);
    let mut tools: Vec<_> =
        TOOLS.iter().filter(|tool| tool.group == group && tool.listing == Listing::Listed).collect();
    // Under a narrow parent, the few that can be ticked would be lost among those that cannot.
    tools.sort_by_cached_key(|tool| !stored.lists(&tool.name) && editor.fit.tool(&tool.name).is_some());
    let tick = |tool: &&Tool| {
        let tick = form.tick("tools", &tool.name, tool_label(say(&tool.summary), &tool.name), stored.lists(&tool.name));
        editor.marked(tick, editor.fit.tool(&tool.name), None)
    };
    let all = (!form.is_read_only()).then(|| {
        html! {
            <input type="checkbox" class="with-scripts mr-2" data-tick-all="tools"
                aria-label=t!("Tick all of {group}", group = group.label()) />
        }
    });
    (!tools.is_empty()).then(|| {
        html! {
            <fieldset>
                <legend class="label">{all}{say(&group.label())}</legend>
                <div class="ticks" id=format!("tools-{}", group.key()) data-live=true>{each(tools.iter().map(tick))}</div>
            </fieldset>
        }
    })
}
