//! What Plur-e staff decide: reasons that tenants read, the server's switches, and new versions of system agents.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use crate::{
    Problems,
    agent::{Definition, skills_field},
    area::{Area, AreaKind, Endpoint},
    keyed,
    layer::Layer,
    msg,
    system::{SystemAgent, originals, parent_key},
};

pub const REASON_LIMIT: usize = 500;

keyed! {
    pub enum Switch {
        Email = "email" => msg!("Email from agents"),
        Runner = "runner" => msg!("The runner"),
    }
}

/// A reason for suspending a tenant or disabling its agent.
pub fn tidy_reason(typed: &str) -> Result<String, Problems> {
    let (mut reason, mut problems) = (typed.trim().to_owned(), Problems::default());
    problems.check_prose("reason", &mut reason, REASON_LIMIT);
    problems.or_ok().map(|()| reason)
}

/// The version in force of each system agent, by key.
pub type SystemAgents = HashMap<String, Arc<SystemAgent>>;

/// What staff can change in a system agent. Its name and its place are what clients and overlays rely on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SystemEdit {
    pub description: String,
    pub instructions: String,
    pub quick_prompts: Vec<String>,
    /// Ignored for a parent, which has the union of its children's.
    pub sections: BTreeSet<String>,
}

impl SystemAgent {
    pub fn sections(&self) -> BTreeSet<String> {
        self.definition.limits.skills.bc.items().cloned().collect()
    }

    pub fn is_parent(&self) -> bool {
        originals().any(|other| parent_key(&other.key) == Some(&self.key))
    }

    /// The edit that changes nothing.
    pub fn as_edit(&self) -> SystemEdit {
        let Definition { description, instructions, quick_prompts, .. } = self.definition.clone();
        SystemEdit { description, instructions, quick_prompts, sections: self.sections() }
    }

    fn next(&self, SystemEdit { description, instructions, quick_prompts, sections }: SystemEdit) -> Self {
        let mut definition = Definition { description, instructions, quick_prompts, ..self.definition.clone() };
        definition.limits.skills.bc = Layer::Only(sections);
        Self { key: self.key.clone(), version: self.version + 1, definition }
    }
}

/// The versions that `edit` leads to: of `agent` first, then of each ancestor whose union of sections changes.
pub fn next_versions(
    all: &SystemAgents,
    agent: &SystemAgent,
    mut edit: SystemEdit,
) -> Result<Vec<SystemAgent>, Problems> {
    let field = skills_field(Endpoint::Bc);
    if agent.is_parent() {
        edit.sections = agent.sections();
    }
    let mut next = agent.next(edit);
    let mut problems = next.definition.tidy();
    if next.sections().is_empty() {
        // The usual message offers Inherit, which a system agent does not have.
        problems.0.retain(|problem| problem.field != field);
        problems.add(&field, msg!("Tick at least one section."));
    }
    if !next.sections().iter().all(|key| Area::find(key).is_some_and(|area| area.kind == AreaKind::Section)) {
        problems.add(&field, msg!("Something ticked here no longer exists. Untick it."));
    }
    if next.definition == agent.definition {
        problems.add("", msg!("Nothing here differs from the published version."));
    }
    problems.or_ok()?;

    let mut versions = vec![next];
    while let Some(child) = versions.last()
        && let Some(parent) = parent_key(&child.key).and_then(|key| all.get(key))
    {
        let siblings =
            all.values().filter(|other| other.key != child.key && parent_key(&other.key) == Some(&parent.key));
        let sections: BTreeSet<_> = siblings.flat_map(|sibling| sibling.sections()).chain(child.sections()).collect();
        if sections == parent.sections() {
            break;
        }
        versions.push(parent.next(SystemEdit { sections, ..parent.as_edit() }));
    }
    Ok(versions)
}
