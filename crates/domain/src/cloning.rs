//! Cloning an agent, within a tenant or into another.
//!
//! Roles, skills and people are a tenant's own, so each is mapped by name. What is not mapped drops out of its list,
//! and the list stays a list: a clone never turns `Only` into `Inherit`.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use uuid::Uuid;

use crate::{
    AgentId, Keyed, Problems, RoleId, SkillId, UserId,
    agent::{Agent, KeptLimits},
    area::{Area, Endpoint},
    fit,
    layer::{Audience, Layer, Limits, SkillLayers},
    msg,
    policy::{Policy, Unavailable},
    text::name_key,
};

/// Stored in place of a reason that was written for another tenant to read.
const BLOCKED_ELSEWHERE: &str = "This is a clone of an agent that Plur-e has disabled.";

/// What is cloned, and where to.
#[derive(Clone, Copy)]
pub struct Cloning<'a> {
    pub source: &'a Policy,
    pub target: &'a Policy,
    pub agent: &'a Agent,
    pub with_sub_agents: bool,
    /// Under the original's parent, which only its own tenant has. Otherwise the clone is a root.
    pub beside_original: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Choices {
    pub name: String,
    /// Added to the name of each sub-agent, after a space.
    pub suffix: String,
    /// By a [`Reference`]'s id: the name of its counterpart in the target, or a person's email address.
    pub mapping: HashMap<Uuid, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Role(Endpoint),
    Skill(Endpoint),
    Person,
}

/// Something of the source tenant that the cloned agents name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reference {
    pub kind: Kind,
    /// For a person, their email address.
    pub name: String,
    pub id: Uuid,
}

impl Reference {
    pub fn field(&self) -> String {
        format!("map_{}", self.id)
    }

    /// What has this name in `policy` and could stand in for it.
    pub fn counterpart(&self, policy: &Policy, name: &str) -> Option<Uuid> {
        let key = name_key(name);
        match self.kind {
            Kind::Role(endpoint) => {
                policy.role_named(name).filter(|role| role.definition.endpoint == endpoint).map(|role| role.id.0)
            }
            Kind::Skill(endpoint) => {
                let skill = policy.skills().iter().find(|skill| skill.name == key && skill.endpoint == endpoint);
                skill.map(|skill| skill.id.0)
            }
            Kind::Person => policy.people.all().iter().find(|person| person.email == key).map(|person| person.id.0),
        }
    }
}

impl<'a> Cloning<'a> {
    /// Parents come before their children.
    pub fn originals(&self) -> Vec<&'a Agent> {
        let below = if self.with_sub_agents { self.source.descendants(self.agent.id) } else { Vec::new() };
        [self.agent].into_iter().chain(below.into_iter().map(|(_, agent)| agent)).collect()
    }

    /// The ancestors that the clone leaves behind, and whose limits it therefore keeps.
    pub fn ancestors_left(&self) -> Vec<&'a Agent> {
        self.source.chain(self.agent.parent().filter(|_| !self.beside_original)).unwrap_or_default()
    }

    /// What there is to map: roles, then skills, then people. What the source has deleted grants nothing there either.
    pub fn references(&self) -> Vec<Reference> {
        let (mut roles, mut skills, mut people) = (HashSet::new(), HashSet::new(), HashSet::new());
        for (_, limits) in self.originals().into_iter().chain(self.ancestors_left()).flat_map(Agent::limits) {
            roles.extend(limits.roles.items());
            skills.extend(Endpoint::ALL.iter().flat_map(|&endpoint| limits.skills.on(endpoint).items()));
            match &limits.audience {
                Audience::Everyone => {}
                Audience::Roles(chosen) => roles.extend(chosen),
                Audience::People(chosen) => people.extend(chosen),
            }
        }
        let reference = |kind, name: &str, id| Reference { kind, name: name.to_owned(), id };
        let roles = roles.into_iter().filter_map(|id: &RoleId| self.source.role(*id));
        let skills = skills.into_iter().filter_map(|item: &String| self.source.skill(item.parse().ok()?));
        let people = people.into_iter().filter_map(|id: &UserId| self.source.people.get(*id));
        let mut all: Vec<_> = (roles
            .map(|role| reference(Kind::Role(role.definition.endpoint), role.name(), role.id.0)))
        .chain(skills.map(|skill| reference(Kind::Skill(skill.endpoint), &skill.name, skill.id.0)))
        .chain(people.map(|person| reference(Kind::Person, &person.email, person.id.0)))
        .collect();
        all.sort();
        all
    }

    /// The clones, unpublished, in the order of [`Self::originals`].
    pub fn clones(&self, choices: &Choices) -> Result<Vec<Agent>, Problems> {
        let (mapping, mut problems) = self.resolve(choices);
        if self.source.chain(Some(self.agent.id)).is_none() {
            problems.add("", msg!("That parent agent no longer exists. Choose another."));
        }
        let originals = self.originals();
        let ids: HashMap<_, _> = originals.iter().map(|agent| (agent.id, AgentId::generate())).collect();
        let mut taken: HashSet<_> = self.target.agents().map(|agent| name_key(agent.name())).collect();

        let mut clones = Vec::new();
        for original in originals {
            let is_top = original.id == self.agent.id;
            let name =
                if is_top { choices.name.clone() } else { format!("{} {}", original.name(), choices.suffix.trim()) };
            let mut definition = original.copy_named(&name);
            let mut naming = definition.tidy_name();
            if !taken.insert(name_key(&name)) {
                naming.add("name", msg!("There is already an agent named “{name}”.", name = &definition.name));
            }
            if is_top {
                definition.parent = original.parent().filter(|_| self.beside_original);
                definition.kept.extend(KeptLimits::of_ancestors(&self.ancestors_left()));
                problems.extend(naming);
                problems.extend(fit::check_parent(self.target, ids[&original.id], definition.parent));
            } else {
                definition.parent = original.parent().map(|parent| ids[&parent]);
                // One suffix mends them all, so one example is enough.
                if let Some(problem) = naming.0.pop().filter(|_| problems.on("suffix").next().is_none()) {
                    problems.add("suffix", problem.message);
                }
            }
            definition.limits = Limits { send_email: false, ..mapping.limits(&definition.limits) };
            definition.kept.iter_mut().for_each(|kept| kept.limits = mapping.limits(&kept.limits));
            let clone = Agent::unpublished(ids[&original.id], definition);
            clones.push(Agent { disabled: original.disabled, staff_block: self.block_on(original), ..clone });
        }
        problems.or_ok().map(|()| clones)
    }

    /// A disable by staff goes with the clone: the original's, or the target's own of the same system agent.
    pub fn block_on(&self, original: &Agent) -> Option<String> {
        let levels = match original.id == self.agent.id {
            true => self.ancestors_left().into_iter().chain([original]).collect(),
            false => vec![original],
        };
        let in_target = |level: &Agent| match &level.system {
            Some(system) => {
                self.target.agents().find(|other| other.system.as_ref().is_some_and(|o| o.key == system.key))
            }
            None => self.target.agent(level.id),
        };
        levels.into_iter().rev().find_map(|level| {
            let here = in_target(level).and_then(|twin| twin.staff_block.clone());
            here.or_else(|| level.staff_block.as_ref().map(|_| BLOCKED_ELSEWHERE.to_owned()))
        })
    }

    /// Whether the clone will be out of use until staff lift a disable.
    pub fn arrives_blocked(&self) -> bool {
        self.block_on(self.agent).is_some()
            || matches!(self.source.unavailable(self.agent.id), Some(Unavailable::Blocked(_)))
    }

    fn resolve(&self, choices: &Choices) -> (Mapping, Problems) {
        let (mut mapping, mut problems) = (BTreeMap::new(), Problems::default());
        for reference in self.references() {
            let name = choices.mapping.get(&reference.id).map_or("", |name| name.trim());
            if name.is_empty() {
                continue;
            }
            let Some(counterpart) = reference.counterpart(self.target, name) else {
                let message = match reference.kind {
                    Kind::Role(endpoint) => {
                        msg!(
                            "That tenant has no role “{name}” for {endpoint}.",
                            name = name,
                            endpoint = endpoint.label()
                        )
                    }
                    Kind::Skill(endpoint) => {
                        msg!(
                            "That tenant has no skill “{name}” for {endpoint}.",
                            name = name,
                            endpoint = endpoint.label()
                        )
                    }
                    Kind::Person => msg!("Nobody in that tenant has the address “{name}”.", name = name),
                };
                problems.add(&reference.field(), message);
                continue;
            };
            mapping.insert(reference.id, counterpart);
        }
        (Mapping(mapping), problems)
    }
}

/// From the source's ids to the target's.
struct Mapping(BTreeMap<Uuid, Uuid>);

impl Mapping {
    fn limits(&self, limits: &Limits) -> Limits {
        let role = |id: &RoleId| self.0.get(&id.0).copied().map(RoleId);
        let person = |id: &UserId| self.0.get(&id.0).copied().map(UserId);
        let skill = |item: &String| match Area::find(item) {
            Some(_) => Some(item.clone()),
            None => self.0.get(&item.parse::<SkillId>().ok()?.0).map(Uuid::to_string),
        };
        Limits {
            roles: layer(&limits.roles, role),
            skills: SkillLayers::from_fn(|endpoint| layer(limits.skills.on(endpoint), skill)),
            audience: match &limits.audience {
                Audience::Everyone => Audience::Everyone,
                Audience::Roles(roles) => Audience::Roles(mapped(roles, role)),
                Audience::People(people) => Audience::People(mapped(people, person)),
            },
            ..limits.clone()
        }
    }
}

fn mapped<T: Ord>(items: &BTreeSet<T>, map: impl Fn(&T) -> Option<T>) -> BTreeSet<T> {
    items.iter().filter_map(map).collect()
}

fn layer<T: Ord>(layer: &Layer<T>, map: impl Fn(&T) -> Option<T>) -> Layer<T> {
    layer.listed().map_or(Layer::Inherit, |items| Layer::Only(mapped(items, map)))
}
