//! Drafts of agents and skills: their states, and how one is brought up to date.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use uuid::Uuid;

use crate::{AgentId, SkillId, agent::Definition, import::ChangeSet, keyed, msg, skill::SkillDefinition};

pub const OPEN_DRAFTS_LIMIT: u64 = 20;
pub const COMMENT_LIMIT: usize = 2_000;

keyed! {
    pub enum DraftState {
        Draft = "draft" => msg!("Draft"),
        InReview = "in_review" => msg!("In review"),
        ChangesRequested = "changes_requested" => msg!("Changes requested"),
        Rejected = "rejected" => msg!("Rejected"),
        Withdrawn = "withdrawn" => msg!("Withdrawn"),
        Published = "published" => msg!("Published"),
    }
}

impl DraftState {
    pub const OPEN: [Self; 3] = [Self::Draft, Self::InReview, Self::ChangesRequested];

    pub fn is_open(self) -> bool {
        Self::OPEN.contains(&self)
    }

    /// Submitting freezes a draft.
    pub fn is_editable(self) -> bool {
        matches!(self, Self::Draft | Self::ChangesRequested)
    }
}

keyed! {
    pub enum SubjectKind {
        Agent = "agent" => msg!("Agent"),
        Skill = "skill" => msg!("Skill"),
        Import = "import" => msg!("Imported files"),
    }
}

/// What a draft or a version is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    Agent(AgentId),
    Skill(SkillId),
    /// A change set. It has no versions of its own: each of its parts gets one.
    Import(Uuid),
}

impl Subject {
    pub fn new(kind: SubjectKind, id: Uuid) -> Self {
        match kind {
            SubjectKind::Agent => Self::Agent(AgentId(id)),
            SubjectKind::Skill => Self::Skill(SkillId(id)),
            SubjectKind::Import => Self::Import(id),
        }
    }

    pub fn kind(self) -> SubjectKind {
        match self {
            Self::Agent(_) => SubjectKind::Agent,
            Self::Skill(_) => SubjectKind::Skill,
            Self::Import(_) => SubjectKind::Import,
        }
    }

    pub fn agent(self) -> Option<AgentId> {
        if let Self::Agent(id) = self { Some(id) } else { None }
    }

    pub fn id(self) -> Uuid {
        match self {
            Self::Agent(AgentId(id)) | Self::Skill(SkillId(id)) | Self::Import(id) => id,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Content {
    Agent(Box<Definition>),
    Skill(SkillDefinition),
    Import(Box<ChangeSet>),
}

impl From<Definition> for Content {
    fn from(definition: Definition) -> Self {
        Self::Agent(Box::new(definition))
    }
}

impl Content {
    pub fn kind(&self) -> SubjectKind {
        match self {
            Self::Agent(_) => SubjectKind::Agent,
            Self::Skill(_) => SubjectKind::Skill,
            Self::Import(_) => SubjectKind::Import,
        }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Agent(agent) => &agent.name,
            Self::Skill(skill) => &skill.name,
            Self::Import(set) => &set.name,
        }
    }

    pub fn agent(&self) -> Option<&Definition> {
        match self {
            Self::Agent(agent) => Some(agent),
            _ => None,
        }
    }

    pub fn skill(&self) -> Option<&SkillDefinition> {
        match self {
            Self::Skill(skill) => Some(skill),
            _ => None,
        }
    }

    pub fn import(&self) -> Option<&ChangeSet> {
        match self {
            Self::Import(set) => Some(set),
            _ => None,
        }
    }

    fn fields(&self) -> Map<String, Value> {
        match serde_json::json!(self) {
            Value::Object(fields) => fields,
            _ => Map::new(),
        }
    }
}

keyed! {
    pub enum Side {
        Mine = "mine" => msg!("Keep my draft's"),
        Theirs = "theirs" => msg!("Take the published one"),
    }
}

/// Brings `mine`, which started from `base`, up to date with `theirs`, field by field.
///
/// Lists are not merged item by item: that could make a set that neither author chose.
/// Fails with the fields that both changed and that `choose` does not settle.
pub fn merge(
    base: Option<&Content>,
    mine: &Content,
    theirs: &Content,
    choose: impl Fn(&str) -> Option<Side>,
) -> Result<Content, Vec<String>> {
    let base = base.map(Content::fields).unwrap_or_default();
    let mut merged = mine.fields();
    let mut conflicts = Vec::new();
    for (field, their_value) in theirs.fields() {
        let side = match (base.get(&field), merged.get(&field)) {
            (original, my_value) if original == my_value => Some(Side::Theirs),
            (original, my_value) if [original, my_value].contains(&Some(&their_value)) => Some(Side::Mine),
            _ => choose(&field),
        };
        match side {
            Some(Side::Mine) => {}
            Some(Side::Theirs) => drop(merged.insert(field, their_value)),
            None => conflicts.push(field),
        }
    }
    if !conflicts.is_empty() {
        return Err(conflicts);
    }
    Ok(serde_json::from_value(Value::Object(merged)).expect("every field comes from content of the same kind"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agent(description: &str, instructions: &str) -> Content {
        Definition { description: description.into(), instructions: instructions.into(), ..Default::default() }.into()
    }

    #[test]
    fn changes_to_different_fields_are_both_kept() {
        let merged = merge(Some(&agent("a", "b")), &agent("mine", "b"), &agent("a", "theirs"), |_| None);
        assert_eq!(merged, Ok(agent("mine", "theirs")));
    }

    #[test]
    fn a_field_that_both_changed_needs_a_choice() {
        let (base, mine, theirs) = (agent("a", "b"), agent("mine", "same"), agent("theirs", "same"));
        assert_eq!(merge(Some(&base), &mine, &theirs, |_| None), Err(vec!["description".to_owned()]));
        assert_eq!(merge(Some(&base), &mine, &theirs, |_| Some(Side::Mine)), Ok(mine.clone()));
        assert_eq!(merge(Some(&base), &mine, &theirs, |_| Some(Side::Theirs)), Ok(theirs));
    }
}
