//! Reading files into definitions that still refer to each other by name.

use std::collections::HashMap;

use plure_domain::{
    Keyed, Message, Problems, TenantId,
    area::Endpoint,
    msg,
    skill::{self, SkillDefinition},
    skill_file,
    text::name_key,
};
use serde::de::DeserializeOwned;

use super::{
    Files,
    form::{AgentFile, RoleFile},
    knowledge::Knowledge,
};
use crate::{
    Error, Result,
    files::turns::{self, Turn},
};

/// Far more than any definition within its limits needs.
const FILE_LIMIT: usize = 5_000_000;
/// Enough to act on, when one mistake is in a thousand files.
const PROBLEMS_SHOWN: usize = 50;

/// Each definition with its file's path.
#[derive(Default)]
pub struct Source {
    pub files: Files,
    pub(super) roles: Vec<(String, RoleFile)>,
    pub(super) skills: Vec<(String, SkillDefinition)>,
    pub(super) agents: Vec<(String, AgentFile)>,
    pub(super) knowledge: Knowledge,
    pub(super) ignored: Vec<String>,
    _turn: Option<Turn>,
}

pub(super) fn is_yaml(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, ending)| ["yaml", "yml"].contains(&ending.to_ascii_lowercase().as_str()))
}

/// What looks like a space, and is none. A tab is left for YAML to speak of.
pub(super) fn is_unseen(character: char) -> bool {
    character.is_whitespace() && !character.is_ascii()
}

pub(super) fn code_of(character: char) -> String {
    format!("U+{:04X}", u32::from(character))
}

/// Problems whose field is `path` or `path:line`, and whose message says so too.
#[derive(Default)]
pub(super) struct Faults(Problems, usize);

impl Faults {
    pub fn add(&mut self, path: &str, line: Option<usize>, problem: Message) {
        self.1 += 1;
        if self.1 <= PROBLEMS_SHOWN {
            let place = line.map_or_else(|| path.to_owned(), |line| format!("{path}:{line}"));
            self.0.add(&place, Message::plain("{place}: {problem}").with("place", &place).with("problem", problem));
        }
    }

    /// Places each at the line of `path` on which its field is written.
    pub fn add_fields(&mut self, files: &Files, path: &str, problems: Problems) {
        for problem in problems.0 {
            let key = problem.field.strip_prefix("skills_").unwrap_or(&problem.field);
            let is_it = |line: &str| line.trim_start().strip_prefix(key).is_some_and(|rest| rest.starts_with(':'));
            let line = files.text(path).and_then(|text| text.lines().position(is_it)).map(|index| index + 1);
            let message = match key {
                "" => problem.message,
                _ => Message::plain("{field}: {problem}").with("field", key).with("problem", problem.message),
            };
            self.add(path, line, message);
        }
    }

    pub fn into_problems(mut self) -> Problems {
        if self.1 > PROBLEMS_SHOWN {
            self.0.add("", msg!("Only the first {count} problems are shown.", count = PROBLEMS_SHOWN));
        }
        self.0
    }
}

impl Source {
    /// Unpacks and parses away from the threads that answer requests. What `unpack` refuses concerns `field`.
    pub async fn read(
        tenant: TenantId,
        field: &'static str,
        unpack: impl FnOnce() -> Result<Files, Message> + Send + 'static,
    ) -> Result<Self> {
        let work = move || Self::parse(field, unpack().map_err(|message| Error::invalid(field, message))?);
        turns::read(tenant, work).await.map(|(source, turn)| Self { _turn: Some(turn), ..source })
    }

    fn parse(field: &str, files: Files) -> Result<Self> {
        let (mut source, mut faults) = (Self::default(), Faults::default());
        for path in files.0.keys() {
            if let Err((line, problem)) = source.add(path, files.text(path).unwrap_or_default()) {
                faults.add(path, line, problem);
            }
            if faults.1 > PROBLEMS_SHOWN {
                break;
            }
        }
        for (path, agent) in &source.agents {
            faults.add_fields(&files, path, source.knowledge.add(&files, path, &agent.knowledge));
        }
        source.ignored.retain(|path| !source.knowledge.uses(path));
        let roles = source.roles.iter().map(|(path, role)| ("role", path, &role.name));
        let skills = source.skills.iter().map(|(path, skill)| ("skill", path, &skill.name));
        let agents = source.agents.iter().map(|(path, agent)| ("agent", path, &agent.name));
        let mut first = HashMap::new();
        for (kind, path, name) in roles.chain(skills).chain(agents).filter(|(.., name)| !name.is_empty()) {
            if let Some(other) = first.insert((kind, name_key(name)), path) {
                let message = msg!("{file} has the same name.", file = other);
                faults.add_fields(&files, path, Problems::of("name", message));
            }
        }
        faults.into_problems().or_ok()?;
        if source.roles.len() + source.skills.len() + source.agents.len() == 0 {
            let message = msg!("There are no definitions here. They go in the folders agents, roles and skills.");
            return Err(Error::invalid(field, message));
        }
        Ok(Self { files, ..source })
    }

    fn add(&mut self, path: &str, text: &str) -> Result<(), (Option<usize>, Message)> {
        let lower = path.to_ascii_lowercase();
        match lower.split('/').collect::<Vec<_>>()[..] {
            ["agents", ..] if is_yaml(path) => self.agents.push((path.to_owned(), yaml(text)?)),
            ["roles", ..] if is_yaml(path) => self.roles.push((path.to_owned(), yaml(text)?)),
            ["skills", folder, .., "skill.md"] => {
                let misplaced = msg!("A skill's folder goes in skills/bc, skills/crm or skills/mcp.");
                let endpoint = Endpoint::from_key(folder).ok_or((None, misplaced))?;
                check_size(text)?;
                let skill = skill_file::parse(text, endpoint).map_err(|why| (None, why))?;
                // Its front matter may have aliases, so it is measured before it is kept.
                if serde_json::json!(skill.extra).to_string().len() > skill::SIZE_LIMIT {
                    return Err((None, skill::too_large()));
                }
                self.skills.push((path.to_owned(), skill));
            }
            // Notepad adds this ending unseen.
            ["agents" | "roles", ..] if lower.strip_suffix(".txt").is_some_and(is_yaml) => {
                return Err((None, msg!("Its name ends in .txt. Rename it so that it ends in .yaml.")));
            }
            _ => self.ignored.push(path.to_owned()),
        }
        Ok(())
    }
}

fn check_size(text: &str) -> Result<(), (Option<usize>, Message)> {
    (text.len() <= FILE_LIMIT).then_some(()).ok_or((None, msg!("A definition's file can be at most 5 MB.")))
}

fn yaml<T: DeserializeOwned>(text: &str) -> Result<T, (Option<usize>, Message)> {
    check_size(text)?;
    if text.trim().is_empty() {
        return Err((None, msg!("This file is empty.")));
    }
    // With aliases, a small file could stand for a huge one.
    let options = serde_saphyr::options! { budget: serde_saphyr::budget! { max_aliases: 0 } };
    serde_saphyr::from_str_with_options(text, options).map_err(|error: serde_saphyr::Error| {
        let said = error.without_snippet().to_string();
        let cause = said.rsplit_once(" at line ").map_or(said.as_str(), |(cause, _)| cause);
        let line = error.location().map(|at| at.line() as usize).filter(|line| *line > 0);
        let written = line.and_then(|line| text.lines().nth(line - 1)).unwrap_or_default();
        let problem = match written.chars().find(|c| is_unseen(*c)) {
            Some(unseen) => msg!("This line has an invisible character ({code}). Retype it.", code = code_of(unseen)),
            None if error.budget_breach().is_some() => msg!("Write this out in full, without aliases or deep nesting."),
            None if cause.contains("null into string") => msg!("Fill this in."),
            None => msg!("This cannot be read: {cause}.", cause = cause),
        };
        (line, problem)
    })
}
