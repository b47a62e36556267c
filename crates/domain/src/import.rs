//! An import: one change set of roles, skills and agents, which is reviewed as one draft and published whole.

use std::borrow::Cow;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{
    AgentId, RoleId, SkillId,
    access::AccessDiff,
    agent::{Agent, Definition},
    keyed, msg,
    policy::Policy,
    role::{Role, RoleDefinition},
    skill::{Skill, SkillDefinition},
};

pub const SIZE_LIMIT: usize = 20_000_000;
pub const UNPACKED_LIMIT: usize = 200_000_000;
pub const FILES_LIMIT: usize = 20_000;

/// What one file does to the tenant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change<Id, D> {
    pub id: Id,
    pub file: String,
    /// The version or revision that it replaces. `None` if the tenant has nothing of this name.
    pub base: Option<i32>,
    pub before: Option<D>,
    pub after: D,
}

impl<Id, D> Change<Id, D> {
    pub fn version(&self) -> i32 {
        self.base.unwrap_or(0) + 1
    }
}

keyed! {
    /// What a file can refer to by name.
    pub enum Reference {
        Parent = "parent" => msg!("Parent agent"),
        Agent = "agent" => msg!("Agent"),
        Role = "role" => msg!("Role"),
        Skill = "skill" => msg!("Skill"),
        Person = "person" => msg!("Person"),
        Tool = "tool" => msg!("Tool"),
        Area = "area" => msg!("Area"),
        Model = "model" => msg!("Model"),
    }
}

impl Reference {
    /// Whatever is left out drops from a list that stays a list, so it denies. An agent without its parent would gain.
    pub fn can_be_left_out(self) -> bool {
        self != Self::Parent
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    LeaveOut,
    /// The name of what stands in for it here.
    Use(String),
}

impl Answer {
    pub fn counterpart(&self) -> Option<&str> {
        match self {
            Self::LeaveOut => None,
            Self::Use(name) => Some(name),
        }
    }
}

/// Something that the files name, and that neither they nor the tenant have.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Missing {
    pub kind: Reference,
    pub name: String,
    /// The first few that name it.
    pub files: BTreeSet<String>,
    pub answer: Option<Answer>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ChangeSet {
    pub name: String,
    pub roles: Vec<Change<RoleId, RoleDefinition>>,
    pub skills: Vec<Change<SkillId, SkillDefinition>>,
    pub agents: Vec<Change<AgentId, Definition>>,
    /// Agents whose files say that they keep entries which an ancestor does not allow. Those grant nothing.
    pub exceeding_parent: BTreeSet<AgentId>,
    /// How many files say what the tenant already has.
    pub unchanged: usize,
    pub missing: Vec<Missing>,
    /// Files that are no definitions.
    pub ignored: Vec<String>,
}

/// The tenant on each side of an import. Both have its skills, which grant no access, so that they share a catalog.
pub struct Outcome<'a> {
    before: Cow<'a, Policy>,
    pub after: Policy,
}

impl Outcome<'_> {
    pub fn diff(&self) -> AccessDiff {
        AccessDiff::between(&self.before, &self.after)
    }
}

impl ChangeSet {
    pub fn len(&self) -> usize {
        self.roles.len() + self.skills.len() + self.agents.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn unanswered(&self) -> impl Iterator<Item = &Missing> {
        self.missing.iter().filter(|missing| missing.answer.is_none())
    }

    pub fn outcome<'a>(&self, policy: &'a Policy) -> Outcome<'a> {
        let skill = |change: &Change<SkillId, SkillDefinition>| Skill {
            id: change.id,
            name: change.after.name.clone(),
            description: change.after.description.clone(),
            endpoint: change.after.endpoint,
            version: change.version(),
        };
        let agent = |Change { id, after, .. }: &Change<AgentId, Definition>| match policy.agent(*id) {
            Some(current) => current.publishing(after.clone()),
            None => Agent { version: 1, ..Agent::unpublished(*id, after.clone()) },
        };
        let before = match self.skills.is_empty() {
            true => Cow::Borrowed(policy),
            false => Cow::Owned(policy.with_skills(self.skills.iter().map(skill).collect())),
        };
        let mut after = before.with_agents(self.agents.iter().map(agent).collect());
        if !self.roles.is_empty() {
            after = after.with_roles(self.roles.iter().map(Change::role).collect());
        }
        Outcome { before, after }
    }
}

impl Change<RoleId, RoleDefinition> {
    pub fn role(&self) -> Role {
        Role { id: self.id, revision: self.version(), definition: self.after.clone() }
    }
}
