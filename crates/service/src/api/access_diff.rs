//! The access diff for programs: agents and people who are affected alike, with what they gain and lose.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use plure_domain::{
    Keyed,
    access::{self, Change, Item, Permissions},
    policy::Policy,
};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

const NAMES_SHOWN: usize = 10;

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct AccessDiff {
    /// Whether any agent or person gains anything.
    pub widens: bool,
    /// By the most that anyone could do through them. Empty unless the key's person is a reviewer or an administrator.
    pub agents: Vec<Effect>,
    /// Through any agent, or none. Empty for the same people.
    pub people: Vec<Effect>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Effect {
    pub count: usize,
    /// The first 10, in alphabetical order.
    pub names: Vec<String>,
    pub gains: Items,
    pub losses: Items,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Items {
    /// The highest level gained or lost, `read` or `write`, by area.
    pub areas: BTreeMap<String, String>,
    pub tools: Vec<String>,
    pub skills: Vec<String>,
}

impl AccessDiff {
    /// `after` names the agents and skills. Without `in_full` it says only whether there are gains.
    pub(super) fn of(diff: &access::AccessDiff, after: &Policy, in_full: bool) -> Self {
        let widens = diff.has_gains();
        if !in_full {
            return Self { widens, ..Self::default() };
        }
        let agents = diff.agents.iter().filter_map(|(id, change)| Some((after.agent(*id)?.name(), change)));
        let people = diff.people().into_iter().map(|(person, change)| (person.name.as_str(), change));
        Self { widens, agents: effects(diff, after, agents), people: effects(diff, after, people) }
    }
}

fn effects<'a>(
    diff: &access::AccessDiff,
    after: &Policy,
    affected: impl Iterator<Item = (&'a str, &'a Change)>,
) -> Vec<Effect> {
    let (mut effects, mut positions) = (Vec::<Effect>::new(), HashMap::new());
    for (name, Change { gained, lost }) in affected {
        let position = *positions.entry((gained, lost)).or_insert_with(|| {
            let [gains, losses] = [gained, lost].map(|these| items(diff, after, these));
            effects.push(Effect { count: 0, names: Vec::new(), gains, losses });
            effects.len() - 1
        });
        let effect = &mut effects[position];
        effect.count += 1;
        effect.names.extend((effect.count <= NAMES_SHOWN).then(|| name.to_owned()));
    }
    effects
}

fn items(diff: &access::AccessDiff, after: &Policy, these: &Permissions) -> Items {
    let (mut areas, mut tools, mut skills) = (BTreeMap::new(), BTreeSet::new(), Vec::new());
    for capability in diff.catalog.list(these) {
        match capability.item {
            Item::Area(area, level) => {
                let highest = areas.entry(crate::transfer::area_name(area)).or_insert(level);
                *highest = level.max(*highest);
            }
            Item::Tool(tool) => drop(tools.insert(tool.name.as_str())),
            Item::Skill(id) => skills.extend(after.skill(id).map(|skill| skill.name.clone())),
        }
    }
    Items {
        areas: areas.into_iter().map(|(area, level)| (area, level.key().to_owned())).collect(),
        tools: tools.into_iter().map(str::to_owned).collect(),
        skills,
    }
}
