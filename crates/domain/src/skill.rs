//! A custom skill: versioned Markdown guidance for one endpoint. It grants no access.

use serde::{Deserialize, Serialize};

use crate::{Problems, SkillId, area::Endpoint, msg};

pub const NAME_LIMIT: usize = 64;
pub const DESCRIPTION_LIMIT: usize = 1_024;
pub const SIZE_LIMIT: usize = 256 * 1_024;

/// The built-in skill that teaches a model to write proposals.
pub const AUTHORING_GUIDE: &str = "agent-authoring";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SkillDefinition {
    pub name: String,
    pub description: String,
    pub endpoint: Endpoint,
    pub body: String,
    /// Other keys of an imported file's front matter, kept for export.
    pub extra: serde_json::Map<String, serde_json::Value>,
}

/// What access and lists need to know of a skill; its text stays in the database.
#[derive(Clone, Debug, PartialEq)]
pub struct Skill {
    pub id: SkillId,
    pub name: String,
    pub description: String,
    pub endpoint: Endpoint,
    /// 0 until the first publication.
    pub version: i32,
}

impl SkillDefinition {
    pub fn tidy(&mut self) -> Problems {
        let mut problems = Problems::default();
        problems.check_name("name", &mut self.name, NAME_LIMIT);
        // The Agent Skills specification's rule, so that every skill can be exported as it is.
        let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9'));
        if problems.is_empty() && !self.name.split('-').all(is_word) {
            problems.add("name", msg!("Use lower-case letters and digits joined by hyphens, such as month-end-close."));
        }
        if self.name == AUTHORING_GUIDE {
            problems.add("name", msg!("“{name}” is a built-in skill. Choose another name.", name = AUTHORING_GUIDE));
        }
        self.description = self.description.trim().to_owned();
        problems.check_prose("description", &mut self.description, DESCRIPTION_LIMIT);
        problems.check_text("body", &mut self.body, usize::MAX);
        self.body = self.body.trim_start_matches('\n').trim_end().to_owned();
        problems.check_filled("body", &self.body);
        let extra = if self.extra.is_empty() { 0 } else { serde_json::json!(self.extra).to_string().len() };
        if self.body.len() + extra > SIZE_LIMIT {
            problems.add("body", too_large());
        }
        problems
    }
}

pub fn too_large() -> crate::Message {
    msg!("A skill can be at most {limit} KB.", limit = SIZE_LIMIT / 1_024)
}
