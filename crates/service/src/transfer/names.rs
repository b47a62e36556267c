//! From the names in files to the ids of one tenant. What neither has is asked about, and never widens a list.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use plure_domain::{
    AgentId, ModelId, Problems, RoleId, SkillId, UserId,
    agent::{Definition, KeptLimits, RESERVED_NAME, skills_field},
    area::{Area, AreaKind, Endpoint},
    connection::erp::AddedTable,
    import::{Answer, Missing, Reference},
    layer::{Audience, Layer, Limits, SkillLayers},
    msg,
    policy::Policy,
    role::RoleDefinition,
    text::name_key,
    tools::SEND_EMAIL,
};
use serde::Serialize;
use sha2::{Digest, Sha256};
use uuid::Uuid;

use super::{
    Source,
    form::{AccessFile, AgentFile, AudienceFile, RoleFile},
};
use crate::drafts::proposals::LayerOrList;

pub(super) const MISSING_LIMIT: usize = 5_000;
const FILES_NAMED: usize = 3;
const KEPT_LIMIT: usize = 50;

#[derive(Clone, Debug, Serialize)]
pub struct Choice {
    pub kind: Reference,
    pub name: String,
    pub answer: Answer,
}

/// What to do about the things that are missing. A choice about something that is not missing has no effect.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Choices {
    pub each: Vec<Choice>,
    pub leave_out_the_rest: bool,
}

/// A built-in area goes by its key. The key of a server, or of an added table, is like none in any other tenant.
pub fn area_name(area: &Area) -> String {
    match AddedTable::named_in(&area.key) {
        Some(table) => format!("crm/{table}"),
        None if area.kind == AreaKind::Server => format!("mcp/{}", area.label()),
        None => area.key.to_string(),
    }
}

fn area_key(policy: &Policy, endpoint: Endpoint, name: &str) -> Option<String> {
    let is_meant = |area: &&Area| name_key(&area_name(area)) == name_key(name);
    policy.catalog.role_areas(endpoint).find(is_meant).map(|area| area.key.to_string())
}

pub(super) fn tool(policy: &Policy, name: &str) -> Option<String> {
    policy.catalog.find_tool(name).map(|tool| tool.name.clone())
}

fn section(endpoint: Endpoint, name: &str) -> Option<String> {
    let area = Area::find(name).filter(|area| endpoint == Endpoint::Bc && area.kind == AreaKind::Section);
    area.map(|area| area.key.to_string())
}

pub(super) fn skill_name(policy: &Policy, endpoint: Endpoint, item: &str) -> Option<String> {
    section(endpoint, item).or_else(|| Some(policy.skill(item.parse().ok()?)?.name.clone()))
}

/// The tenant's things and the files' own, by [`name_key`].
pub(super) struct Known<'a> {
    policy: &'a Policy,
    pub roles: HashMap<String, RoleId>,
    pub skills: HashMap<String, (SkillId, Endpoint)>,
    pub agents: HashMap<String, AgentId>,
    people: std::sync::OnceLock<HashMap<&'a str, UserId>>,
}

/// The same for the same seed and name, so that planning again gives the same diff. It starts with the seed's time.
fn new_id(seed: Uuid, kind: &str, name: &str) -> Uuid {
    let mut bytes = seed.into_bytes();
    let hash = Sha256::new().chain_update(bytes).chain_update(kind).chain_update(name).finalize();
    bytes[7] = hash[0];
    bytes[9..].copy_from_slice(&hash[1..8]);
    Uuid::from_bytes(bytes)
}

impl<'a> Known<'a> {
    pub fn new(policy: &'a Policy, source: &Source, seed: Uuid) -> Self {
        let new = |kind, name: &str| (name_key(name), new_id(seed, kind, &name_key(name)));
        // The tenant's come last, so that a name which it already has keeps its id.
        let roles = source.roles.iter().map(|(_, role)| new("role", &role.name)).map(|(key, id)| (key, RoleId(id)));
        let roles = roles.chain(policy.roles().iter().map(|role| (name_key(role.name()), role.id)));
        let skills = source.skills.iter().map(|(_, skill)| {
            let (key, id) = new("skill", &skill.name);
            (key, (SkillId(id), skill.endpoint))
        });
        let skills = skills.chain(policy.skills().iter().map(|skill| (skill.name.clone(), (skill.id, skill.endpoint))));
        let agents = source.agents.iter().map(|(_, agent)| new("agent", &agent.name));
        let agents = agents.map(|(key, id)| (key, AgentId(id)));
        let agents = agents.chain(policy.agents().map(|agent| (name_key(agent.name()), agent.id)));
        let people = Default::default();
        Self { policy, roles: roles.collect(), skills: skills.collect(), agents: agents.collect(), people }
    }

    fn role(&self, name: &str) -> Option<RoleId> {
        self.roles.get(&name_key(name)).copied()
    }

    fn agent(&self, name: &str) -> Option<AgentId> {
        self.agents.get(&name_key(name)).copied()
    }

    fn skill(&self, endpoint: Endpoint, name: &str) -> Option<String> {
        let custom =
            || self.skills.get(&name_key(name)).filter(|(_, on)| *on == endpoint).map(|(id, _)| id.to_string());
        section(endpoint, name).or_else(custom)
    }

    fn model(&self, label: &str, current: Option<ModelId>) -> Option<ModelId> {
        let mut open = self.policy.runner.open_to(current);
        open.find(|model| name_key(&model.definition.label) == name_key(label)).map(|model| model.id)
    }

    fn person(&self, email: &str) -> Option<UserId> {
        let all = || self.policy.people.all().iter().map(|person| (person.email.as_str(), person.id)).collect();
        self.people.get_or_init(all).get(name_key(email).as_str()).copied()
    }
}

/// Turns files into definitions, one file at a time.
pub(super) struct Resolver<'a> {
    known: &'a Known<'a>,
    choices: &'a Choices,
    answers: HashMap<(Reference, String), &'a Answer>,
    pub missing: BTreeMap<(Reference, String), Missing>,
    /// The file being read, and what is wrong with it.
    pub path: &'a str,
    pub problems: Problems,
    pub kinds_missing: BTreeSet<Reference>,
}

impl<'a> Resolver<'a> {
    pub fn new(known: &'a Known<'a>, choices: &'a Choices) -> Self {
        let answers = choices.each.iter().map(|choice| ((choice.kind, name_key(&choice.name)), &choice.answer));
        let (missing, problems, kinds_missing) = Default::default();
        Self { known, choices, answers: answers.collect(), missing, path: "", problems, kinds_missing }
    }

    fn find<T>(&mut self, kind: Reference, name: &str, find: impl Fn(&str) -> Option<T>) -> Option<T> {
        if let Some(found) = find(name) {
            return Some(found);
        }
        self.kinds_missing.insert(kind);
        if self.missing.len() > MISSING_LIMIT {
            return None;
        }
        let key = (kind, name_key(name));
        let answer = self.answers.get(&key).copied().or(self.choices.leave_out_the_rest.then_some(&Answer::LeaveOut));
        let answer = answer.filter(|answer| kind.can_be_left_out() || **answer != Answer::LeaveOut);
        let new = || Missing { kind, name: name.to_owned(), files: BTreeSet::new(), answer: answer.cloned() };
        let files = &mut self.missing.entry(key).or_insert_with(new).files;
        files.extend((files.len() < FILES_NAMED).then(|| self.path.to_owned()));
        let Some(Answer::Use(other)) = answer else { return None };
        let found = find(other);
        if found.is_none() {
            self.problems
                .add("", msg!("There is no “{other}” here to stand in for “{name}”.", other = other, name = name));
        }
        found
    }

    fn all<'n, T: Ord>(
        &mut self,
        kind: Reference,
        names: impl IntoIterator<Item = &'n String>,
        find: impl Fn(&str) -> Option<T>,
    ) -> BTreeSet<T> {
        names.into_iter().filter_map(|name| self.find(kind, name, &find)).collect()
    }

    fn layer<T: Ord>(
        &mut self,
        field: &str,
        written: &Option<LayerOrList>,
        kind: Reference,
        find: impl Fn(&str) -> Option<T>,
    ) -> Layer<T> {
        match written.as_ref().map_or(Ok(None), LayerOrList::listed) {
            Ok(None) => Layer::Inherit,
            Ok(Some(names)) => Layer::Only(self.all(kind, names, find)),
            Err(message) => {
                self.problems.add(field, message);
                Layer::Only(BTreeSet::new())
            }
        }
    }

    pub fn role(&mut self, file: &RoleFile) -> RoleDefinition {
        let (known, endpoint) = (self.known, file.endpoint.unwrap_or_default());
        if file.endpoint.is_none() {
            self.problems.add("endpoint", msg!("Fill this in."));
        }
        let mut levels = BTreeMap::new();
        for (name, &level) in &file.levels {
            if let Some(key) = self.find(Reference::Area, name, |name| area_key(known.policy, endpoint, name)) {
                // Where two areas are mapped to one, it gets the lower level.
                levels.entry(key).and_modify(|other| *other = level.min(*other)).or_insert(level);
            }
        }
        let requires = self.layer("requires", &file.requires, Reference::Agent, |name| known.agent(name));
        let (name, description) = (file.name.clone(), file.description.clone().unwrap_or_default());
        RoleDefinition { name, description, endpoint, levels, requires }
    }

    /// Without its knowledge. An agent that has a withdrawn model, `current_model`, may keep it.
    pub fn agent(&mut self, file: &AgentFile, current_model: Option<ModelId>) -> Definition {
        let known = self.known;
        let parent = file.parent.as_deref().filter(|name| name_key(name) != RESERVED_NAME);
        // Until a missing parent is mapped, the chain is broken, and so allows nothing.
        let parent = parent
            .map(|name| self.find(Reference::Parent, name, |name| known.agent(name)).unwrap_or(AgentId(Uuid::nil())));
        if file.kept.len() > KEPT_LIMIT {
            self.problems
                .add("kept", msg!("An agent can keep at most {limit} former ancestors' limits.", limit = KEPT_LIMIT));
        }
        let text = |written: &Option<String>| written.clone().unwrap_or_default();
        let kept =
            file.kept.iter().map(|kept| KeptLimits { from: kept.from.clone(), limits: self.limits(&kept.access) });
        let model = |label: &str| known.model(label, current_model);
        Definition {
            kept: kept.collect(),
            name: file.name.clone(),
            description: text(&file.description),
            instructions: text(&file.instructions),
            parent,
            limits: self.limits(&file.access),
            display_name: text(&file.display_name),
            icon: file.icon,
            color: file.color,
            category: text(&file.category),
            quick_prompts: file.quick_prompts.clone(),
            model: file.model.as_ref().and_then(|label| self.find(Reference::Model, label, model)),
            temperature: file.temperature,
            knowledge: Vec::new(),
        }
    }

    fn limits(&mut self, file: &AccessFile) -> Limits {
        let known = self.known;
        let audience = match &file.audience {
            None => Audience::Everyone,
            Some(AudienceFile { roles: Some(roles), people: None }) => {
                Audience::Roles(self.all(Reference::Role, roles, |name| known.role(name)))
            }
            Some(AudienceFile { roles: None, people: Some(people) }) => {
                Audience::People(self.all(Reference::Person, people, |email| known.person(email)))
            }
            Some(_) => {
                self.problems.add("audience", msg!("List either roles or people. For everyone, leave it out."));
                Audience::People(BTreeSet::new())
            }
        };
        let skills = SkillLayers::from_fn(|endpoint| {
            let written = match endpoint {
                Endpoint::Bc => &file.skills.bc,
                Endpoint::Crm => &file.skills.crm,
                Endpoint::Mcp => &file.skills.mcp,
            };
            self.layer(&skills_field(endpoint), written, Reference::Skill, |name| known.skill(endpoint, name))
        });
        let tools = self.layer("tools", &file.tools, Reference::Tool, |name| tool(known.policy, name));
        if tools.lists(&SEND_EMAIL.to_owned()) {
            let message = msg!("{name} is not listed among the tools. Set “send_email” instead.", name = SEND_EMAIL);
            self.problems.add("tools", message);
        }
        let roles = self.layer("roles", &file.roles, Reference::Role, |name| known.role(name));
        Limits { roles, skills, tools, send_email: file.send_email, audience }
    }
}
