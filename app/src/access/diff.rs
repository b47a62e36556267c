//! The access diff as a picture: a bar for each area that is gained or lost, as long as the people it reaches.

use plure_domain::{
    access::{AccessDiff, Change, Item, Permissions},
    area::{Area, Endpoint, Level},
    policy::Policy,
};

use super::{affected, level_badge};
use crate::prelude::*;

/// One half of a diff: the gains or the losses.
struct Half<'a> {
    diff: &'a AccessDiff,
    of: fn(&Change) -> &Permissions,
    all: Permissions,
}

impl<'a> Half<'a> {
    fn new(diff: &'a AccessDiff, of: fn(&Change) -> &Permissions) -> Self {
        let mut all = diff.catalog.nothing();
        let changes = diff.agents.iter().map(|(_, change)| change).chain(diff.groups().map(|(_, change)| change));
        changes.for_each(|change| all.union_with(of(change)));
        Self { diff, of, all }
    }

    /// How many people, and how many agents, have any of `these` in this half.
    fn reach(&self, these: &Permissions) -> (usize, usize) {
        let is_touched = |change: &Change| !(self.of)(change).is_disjoint(these);
        let people = self.diff.groups().filter(|(_, change)| is_touched(change)).map(|(people, _)| people).sum();
        (people, self.diff.agents.iter().filter(|(_, change)| is_touched(change)).count())
    }

    fn area_bar(&self, area: &Area, everyone: usize) -> Option<Html> {
        let catalog = &self.diff.catalog;
        let these = &self.all & &catalog.select(|each| matches!(each.item, Item::Area(other, _) if other == area));
        let level = Endpoint::ALL.iter().map(|&endpoint| catalog.level(&these, endpoint, area)).max()?;
        (level != Level::None).then(|| {
            let (people, agents) = self.reach(&these);
            let width = format!("{}%", (people * 100).div_ceil(everyone.max(1)));
            html! {
                <li>
                    <span>{say(&area.label())}</span>{level_badge(level)}
                    <svg aria-hidden="true"><rect width=width height="100%" rx="3"></rect></svg>
                    <small>{counts(people, agents)}</small>
                </li>
            }
        })
    }

    fn render(&self, tone: &'static str, sign: icondata_core::Icon, title: String, policy: &Policy) -> Option<Html> {
        if self.all.is_clear() {
            return None;
        }
        let catalog = &self.diff.catalog;
        let bars: Vec<_> = catalog.areas().filter_map(|area| self.area_bar(area, policy.people.all().len())).collect();
        let chip = |name: &str, these: &Permissions| {
            let (people, agents) = self.reach(these);
            html! { <li><code>{name}</code>" "<small>{counts(people, agents)}</small></li> }
        };
        let tools = catalog.tools_in(&self.all);
        let tools: Vec<_> = tools.map(|tool| chip(&tool.name, &catalog.of(catalog.tool(&tool.name)))).collect();
        let skills = policy.skills().iter().filter_map(|skill| {
            let these = catalog.skill(skill.endpoint, &skill.id.to_string()).filter(|own| own.is_subset(&self.all))?;
            Some(chip(&skill.name, these))
        });
        let skills: Vec<_> = skills.collect();
        let folded = |label: Message, items: Vec<Html>| {
            (!items.is_empty()).then(|| {
                let is_short = items.len() <= 6;
                html! { <details open=is_short><summary>{say(&label)}</summary><ul>{each(items)}</ul></details> }
            })
        };
        let (people, agents) = self.reach(&self.all);
        Some(html! {
            <section class="diff-half" data-tone=tone aria-label=title.clone()>
                <h3>{icon(sign)}{title.clone()}<span>{counts(people, agents)}</span></h3>
                {(!bars.is_empty()).then(|| html! { <ul class="bars">{each(bars)}</ul> })}
                {folded(plural!(tools.len(), "{count} tool", "{count} tools"), tools)}
                {folded(plural!(skills.len(), "{count} skill", "{count} skills"), skills)}
            </section>
        })
    }
}

fn counts(people: usize, agents: usize) -> String {
    let people = say(&plural!(people, "{count} person", "{count} people"));
    if agents == 0 {
        people
    } else {
        format!("{people} · {}", say(&plural!(agents, "{count} agent", "{count} agents")))
    }
}

/// The picture, with the lists behind it. It goes inside `form`, which is live so that the lists can be searched.
pub fn diff(form: &Form, policy: &Policy, diff: &AccessDiff) -> Html {
    if diff.is_empty() {
        return banner(Tone::Success, t!("Nobody gains or loses access."));
    }
    html! {
        <div class="diff-halves">
            {Half::new(diff, |change| &change.gained).render("warning", lu::LuCirclePlus, t!("Access gained"), policy)}
            {Half::new(diff, |change| &change.lost).render("info", lu::LuCircleMinus, t!("Access lost"), policy)}
        </div>
        {affected::lists(form, policy, diff)}
    }
}

/// What `Fields::approval` reads. The tick's value is the digest, so it clears itself when the gains change.
pub fn acknowledgement(form: &Form, diff: &AccessDiff) -> Html {
    let digest = diff.digest();
    let tick = diff.has_gains().then(|| {
        let tick = form.tick("acknowledged", &digest, t!("I have seen who gains access, and I accept it"), false);
        banner(Tone::Warning, html! { {tick}{form.problems("acknowledged")} })
    });
    html! { {form.hidden("digest", digest)}{tick} }
}
