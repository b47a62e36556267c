//! A definition can refer to what has no name today: a deleted model, a quarantined tool, a deactivated person. An
//! export leaves those out, so a file's silence about them is no wish to drop them.

use std::collections::BTreeSet;

use plure_domain::{
    agent::Definition,
    import::Reference,
    layer::{Layer, Limits},
    role::RoleDefinition,
};

/// The kinds of missing thing that a file names. There the importer's answers decide, and nothing is kept.
pub struct Answered(pub BTreeSet<Reference>);

/// Each gives `after` what `current` has and `exported`, its export read back, lacks.
impl Answered {
    pub fn keep_in_agent(&self, after: &mut Definition, current: &Definition, exported: &Definition) {
        if exported.model.is_none() && !self.0.contains(&Reference::Model) {
            after.model = after.model.or(current.model);
        }
        self.keep_in_limits(&mut after.limits, &current.limits, &exported.limits);
        for kept in &mut after.kept {
            if let Some((current, exported)) =
                current.kept.iter().zip(&exported.kept).find(|(it, _)| it.from == kept.from)
            {
                self.keep_in_limits(&mut kept.limits, &current.limits, &exported.limits);
            }
        }
    }

    pub fn keep_in_role(&self, after: &mut RoleDefinition, current: &RoleDefinition, exported: &RoleDefinition) {
        self.keep(Reference::Agent, &mut after.requires, &current.requires, &exported.requires);
        if !self.0.contains(&Reference::Area) {
            for (area, level) in current.levels.iter().filter(|(area, _)| !exported.levels.contains_key(*area)) {
                after.levels.entry(area.clone()).or_insert(*level);
            }
        }
    }

    fn keep_in_limits(&self, after: &mut Limits, current: &Limits, exported: &Limits) {
        self.keep(Reference::Role, &mut after.roles, &current.roles, &exported.roles);
        self.keep(Reference::Tool, &mut after.tools, &current.tools, &exported.tools);
        self.keep(Reference::Skill, &mut after.skills.bc, &current.skills.bc, &exported.skills.bc);
        self.keep(Reference::Skill, &mut after.skills.crm, &current.skills.crm, &exported.skills.crm);
        self.keep(Reference::Skill, &mut after.skills.mcp, &current.skills.mcp, &exported.skills.mcp);
        // As in the editor, an audience that is changed can have only those who are here.
        if after.audience == exported.audience && !self.0.contains(&Reference::Person) {
            after.audience = current.audience.clone();
        }
    }

    fn keep<T: Ord + Clone>(&self, kind: Reference, after: &mut Layer<T>, current: &Layer<T>, exported: &Layer<T>) {
        if let Layer::Only(items) = after
            && !self.0.contains(&kind)
        {
            items.extend(current.items().filter(|item| !exported.lists(item)).cloned());
        }
    }
}
