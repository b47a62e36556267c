//! A company as constant data, which names things where definitions hold ids.

use plure_domain::{
    AgentId, RoleId, UserId,
    agent::{Color, Definition, Icon},
    area::{Area, Endpoint, Level},
    layer::{Audience, Layer, Limits, SkillLayers},
    memory::{Entry, Kind, MemoryArea, Source},
    people::Standing,
    policy::Policy,
    role::RoleDefinition,
    skill::SkillDefinition,
    text::fold,
};
use plure_service::{Error, HOUR, Millis, Result, memory::Record, sample::SamplePerson};

pub type Names = &'static [&'static str];

pub struct Company {
    pub name: &'static str,
    pub slug: &'static str,
    pub email_domains: &'static str,
    /// The first administrator, and the key of their login.
    pub founder: (&'static str, &'static str),
    pub roles: &'static [RoleSketch],
    pub people: &'static [PersonSketch],
    pub skills: &'static [SkillSketch],
    /// Parents come before their children.
    pub agents: &'static [AgentSketch],
    pub memory: &'static [MemorySketch],
}

impl Company {
    pub fn person(&self, name: &str, standing: Standing) -> SamplePerson {
        let email = format!("{}@{}.example", fold(name).replace(' ', "."), self.slug);
        SamplePerson { name: name.to_owned(), email, standing, ..Default::default() }
    }
}

pub struct RoleSketch {
    pub name: &'static str,
    pub description: &'static str,
    pub endpoint: Endpoint,
    pub write: Names,
    pub read: Names,
    pub write_everything: bool,
    pub requires: Names,
}

impl RoleSketch {
    pub const BLANK: Self = Self {
        name: "",
        description: "",
        endpoint: Endpoint::Bc,
        write: &[],
        read: &[],
        write_everything: false,
        requires: &[],
    };

    pub fn definition(&self, policy: &Policy) -> Result<RoleDefinition> {
        let mut role = RoleDefinition::starting(self.name, self.endpoint);
        let everything =
            policy.catalog.role_areas(self.endpoint).filter(|_| self.write_everything).map(|area| &*area.key);
        role.levels.extend(self.read.iter().map(|key| (key.to_string(), Level::Read)));
        role.levels.extend(self.write.iter().copied().chain(everything).map(|key| (key.to_owned(), Level::Write)));
        let requires = layer(self.requires, |name| agent_id(policy, name))?;
        Ok(RoleDefinition { description: self.description.to_owned(), requires, ..role })
    }
}

pub struct PersonSketch {
    pub name: &'static str,
    pub standing: Standing,
    pub roles: Names,
    /// The key of their login, for those who have one.
    pub login: Option<&'static str>,
}

impl PersonSketch {
    pub const fn member(name: &'static str, roles: Names) -> Self {
        Self { name, standing: Standing::Member, roles, login: None }
    }

    pub const fn signs_in(self, login: &'static str) -> Self {
        Self { login: Some(login), ..self }
    }

    pub const fn appointed(self, standing: Standing) -> Self {
        Self { standing, ..self }
    }
}

pub struct SkillSketch {
    pub name: &'static str,
    pub endpoint: Endpoint,
    pub description: &'static str,
    pub body: &'static str,
}

impl SkillSketch {
    pub fn definition(&self) -> SkillDefinition {
        let (name, description, body) = (self.name.into(), self.description.into(), self.body.into());
        SkillDefinition { name, description, endpoint: self.endpoint, body, ..Default::default() }
    }
}

/// A list that is left empty stands for Inherit, or for everyone.
pub struct AgentSketch {
    pub name: &'static str,
    pub parent: Option<&'static str>,
    pub look: (Icon, Color),
    pub category: &'static str,
    pub description: &'static str,
    pub instructions: &'static str,
    pub quick_prompts: Names,
    pub roles: Names,
    /// Section keys, and names of custom skills.
    pub bc_skills: Names,
    pub tools: Names,
    pub send_email: bool,
    /// Names of roles.
    pub audience: Names,
}

impl AgentSketch {
    pub const BLANK: Self = Self {
        name: "",
        parent: None,
        look: (Icon::Bot, Color::Gray),
        category: "",
        description: "",
        instructions: "",
        quick_prompts: &[],
        roles: &[],
        bc_skills: &[],
        tools: &[],
        send_email: false,
        audience: &[],
    };

    pub fn definition(&self, policy: &Policy) -> Result<Definition> {
        let limits = Limits {
            roles: roles(policy, self.roles)?,
            skills: SkillLayers { bc: layer(self.bc_skills, |name| skill_item(policy, name))?, ..Default::default() },
            tools: layer(self.tools, |name| Ok(name.to_owned()))?,
            send_email: self.send_email,
            audience: match roles(policy, self.audience)? {
                Layer::Inherit => Audience::Everyone,
                Layer::Only(roles) => Audience::Roles(roles),
            },
        };
        Ok(Definition {
            name: self.name.to_owned(),
            description: self.description.to_owned(),
            instructions: self.instructions.to_owned(),
            parent: self.parent.map(|name| agent_id(policy, name)).transpose()?,
            limits,
            icon: self.look.0,
            color: self.look.1,
            category: self.category.to_owned(),
            quick_prompts: self.quick_prompts.iter().map(|prompt| prompt.to_string()).collect(),
            ..Default::default()
        })
    }
}

pub struct MemorySketch {
    pub key: &'static str,
    pub content: &'static str,
    pub kind: Kind,
    pub area: MemoryArea,
    pub tags: Names,
    pub source: Source,
    /// The name of the person whose own entry it is.
    pub owner: Option<&'static str>,
    pub uses: i64,
    pub disabled: bool,
}

impl MemorySketch {
    pub const BLANK: Self = Self {
        key: "",
        content: "",
        kind: Kind::Fact,
        area: MemoryArea::All,
        tags: &[],
        source: Source::Administrator,
        owner: None,
        uses: 0,
        disabled: false,
    };

    pub fn record(&self, policy: &Policy, now: Millis) -> Result<Record> {
        let entry = Entry {
            key: self.key.to_owned(),
            content: self.content.to_owned(),
            kind: self.kind,
            area: self.area,
            owner: self.owner.map(|name| person_id(policy, name)).transpose()?,
            tags: self.tags.iter().map(|tag| tag.to_string()).collect(),
            disabled: self.disabled,
        };
        // What is used most was used last.
        let last_used_at = (self.uses > 0).then(|| now - 200 * HOUR / self.uses);
        Ok(Record { entry, source: self.source, use_count: self.uses, last_used_at })
    }
}

fn layer<T: Ord>(names: Names, find: impl Fn(&str) -> Result<T>) -> Result<Layer<T>> {
    match names {
        [] => Ok(Layer::Inherit),
        names => names.iter().map(|name| find(name)).collect::<Result<_>>().map(Layer::Only),
    }
}

pub fn unknown(name: &str) -> Error {
    Error::Internal(format!("the sample data has nothing named {name}"))
}

pub fn agent_id(policy: &Policy, name: &str) -> Result<AgentId> {
    policy.agent_named(name).map(|agent| agent.id).ok_or_else(|| unknown(name))
}

pub fn person_id(policy: &Policy, name: &str) -> Result<UserId> {
    policy.people.all().iter().find(|person| person.name == name).map(|person| person.id).ok_or_else(|| unknown(name))
}

pub fn roles(policy: &Policy, names: Names) -> Result<Layer<RoleId>> {
    layer(names, |name| policy.role_named(name).map(|role| role.id).ok_or_else(|| unknown(name)))
}

fn skill_item(policy: &Policy, name: &str) -> Result<String> {
    let custom = || policy.skills().iter().find(|skill| skill.name == name).map(|skill| skill.id.to_string());
    Area::find(name).map(|section| section.key.to_string()).or_else(custom).ok_or_else(|| unknown(name))
}
