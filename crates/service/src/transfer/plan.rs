//! What a set of files would change in a tenant.

use plure_domain::{
    Problems, TenantId,
    agent::{Agent, Definition},
    draft::{Content, Subject},
    import::{Change, ChangeSet},
    msg,
    policy::Policy,
    text::name_key,
};
use uuid::Uuid;

use super::{
    Choices, Source, check,
    export::{agent_file, role_file},
    form::AgentFile,
    names::{Known, MISSING_LIMIT, Resolver},
    read::{Faults, code_of, is_unseen},
    unnamed::Answered,
};
use crate::{store::prelude::*, versions};

/// Refuses files that are wrong, or that do not fit the tenant. While something missing is unanswered, their fit
/// cannot be judged, so the change set is only good for asking.
pub async fn plan(
    db: &impl ConnectionTrait,
    tenant: TenantId,
    policy: &Policy,
    source: &Source,
    choices: &Choices,
    seed: Uuid,
) -> Result<ChangeSet> {
    let (known, mut faults) = (Known::new(policy, source, seed), Faults::default());
    let mut set = ChangeSet { ignored: source.ignored.clone(), ..ChangeSet::default() };
    for (path, written) in &source.skills {
        let ((id, _), mut after) = (known.skills[&name_key(&written.name)], written.clone());
        faults.add_fields(&source.files, path, after.tidy());
        let base = policy.skill(id).map(|skill| skill.version);
        let before = match base {
            Some(version) => versions::load(db, tenant, policy, Subject::Skill(id), version).await?,
            None => None,
        };
        let before = before.as_ref().and_then(Content::skill).cloned();
        if before.as_ref() != Some(&after) {
            set.skills.push(Change { id, file: path.clone(), base, before, after });
        }
    }

    let mut planner = Planner { policy, source, known: &known, names: Resolver::new(&known, choices), faults, set };
    planner.add_roles();
    planner.add_agents();
    let Planner { names, faults, mut set, .. } = planner;
    faults.into_problems().or_ok()?;
    if names.missing.len() > MISSING_LIMIT {
        let message =
            msg!("More than {limit} things are missing. Add them to the tenant first.", limit = MISSING_LIMIT);
        return Err(Error::refused(message));
    }
    set.missing = names.missing.into_values().collect();
    set.unchanged = source.roles.len() + source.skills.len() + source.agents.len() - set.len();
    if set.unanswered().next().is_none() {
        check::misfits(db, tenant, policy, &set, &source.files).await?.or_ok()?;
    }
    Ok(set)
}

struct Planner<'a> {
    policy: &'a Policy,
    source: &'a Source,
    known: &'a Known<'a>,
    names: Resolver<'a>,
    faults: Faults,
    set: ChangeSet,
}

/// A list that has come to allow nothing is a slip in a form, but a true state in a file: it is what a list becomes
/// when all that it named is gone.
fn but_for_empty_lists(mut problems: Problems) -> Problems {
    let lists = ["roles", "skills_bc", "skills_crm", "skills_mcp", "tools", "audience", "requires"];
    problems.0.retain(|problem| !lists.contains(&problem.field.as_str()));
    problems
}

impl<'a> Planner<'a> {
    /// Ends the reading of one file.
    fn report(&mut self, path: &str, tidying: Problems) -> Answered {
        let mut problems = std::mem::take(&mut self.names.problems);
        problems.extend(but_for_empty_lists(tidying));
        self.faults.add_fields(&self.source.files, path, problems);
        Answered(std::mem::take(&mut self.names.kinds_missing))
    }

    /// For reading what is published as an export of it would be read, which drops the references to what is gone.
    fn unasked(&self) -> Resolver<'a> {
        static NONE: Choices = Choices { each: Vec::new(), leave_out_the_rest: false };
        Resolver::new(self.known, &NONE)
    }

    fn add_roles(&mut self) {
        let (policy, source) = (self.policy, self.source);
        for (path, file) in &source.roles {
            self.names.path = path;
            let (id, mut after) = (self.known.roles[&name_key(&file.name)], self.names.role(file));
            let (current, mut problems) = (policy.role(id), after.tidy(&policy.catalog));
            problems.extend(look_alike(&after.name, |name| policy.role_named(name).is_some()));
            let answered = self.report(path, problems);
            let before = current.map(|role| role.definition.clone());
            if let Some(before) = &before {
                let exported = self.unasked().role(&role_file(policy, before));
                if exported == after {
                    continue;
                }
                answered.keep_in_role(&mut after, before, &exported);
            }
            let base = current.map(|role| role.revision);
            self.set.roles.push(Change { id, file: path.clone(), base, before, after });
        }
    }

    fn add_agents(&mut self) {
        let (policy, source) = (self.policy, self.source);
        for (path, file) in &source.agents {
            self.names.path = path;
            let id = self.known.agents[&name_key(&file.name)];
            let current = policy.agent(id);
            let model = current.and_then(|agent| agent.definition.model);
            let mut after = Definition { knowledge: source.knowledge.listed_by(path), ..self.names.agent(file, model) };
            let mut problems = after.tidy();
            problems.extend(look_alike(&after.name, |name| policy.agent_named(name).is_some()));
            problems.extend(as_overlay(current, file, &mut after));
            let answered = self.report(path, problems);

            let published = current.filter(|agent| agent.is_published());
            if let Some(agent) = published {
                if agent.definition == after {
                    continue;
                }
                let exported = Definition {
                    parent: agent.parent(),
                    knowledge: agent.definition.knowledge.clone(),
                    ..self.unasked().agent(&agent_file(policy, agent), model)
                };
                if exported == after {
                    continue;
                }
                answered.keep_in_agent(&mut after, &agent.definition, &exported);
            }
            let (base, before) = (current.map(|agent| agent.version), published.map(|it| it.definition.clone()));
            self.set.exceeding_parent.extend(file.exceeds_parent.then_some(id));
            self.set.agents.push(Change { id, file: path.clone(), base, before, after });
        }
    }
}

/// A name that was pasted with a no-break space would make a twin of the definition that its file means to change.
fn look_alike(name: &str, exists: impl Fn(&str) -> bool) -> Problems {
    match name.chars().find(|c| is_unseen(*c)) {
        Some(unseen) if !exists(name) && exists(&name.replace(is_unseen, " ")) => Problems::of(
            "name",
            msg!("This line has an invisible character ({code}). Retype it.", code = code_of(unseen)),
        ),
        _ => Problems::default(),
    }
}

/// A system agent's file holds the tenant's overlay, and must say so.
fn as_overlay(current: Option<&Agent>, file: &AgentFile, definition: &mut Definition) -> Problems {
    let system = current.and_then(|agent| Some((agent, &agent.system.as_ref()?.key)));
    match (system, &file.system_agent) {
        (None, None) => Problems::default(),
        (Some((agent, key)), Some(written)) if key == written => {
            definition.name = agent.name().to_owned();
            definition.parent = definition.parent.or(agent.parent());
            let whole = definition.clone();
            definition.keep_only_what_an_overlay_sets();
            let message = msg!("A system agent's file can only add instructions and narrow its access.");
            if whole == *definition { Problems::default() } else { Problems::of("system_agent", message) }
        }
        (Some((_, key)), _) => Problems::of(
            "name",
            msg!(
                "This is a system agent's name. Choose another, or add “system_agent: {key}” to customise it.",
                key = key
            ),
        ),
        (None, Some(_)) => {
            Problems::of("system_agent", msg!("There is no system agent named “{name}”.", name = &file.name))
        }
    }
}
