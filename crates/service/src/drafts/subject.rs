//! Where drafts of agents and of skills differ: their checks, their access diff, and their rows.

use plure_domain::{
    AgentId, Problems, UserId,
    access::AccessDiff,
    agent::Agent,
    draft::{Content, Subject},
    fit::{self, Stage},
    msg,
    policy::Policy,
    proposal,
};

use crate::{
    agents,
    store::{agent, prelude::*, skill},
};

/// Tidies `content` and reports what stands in its way. Ticks that `earlier` already had are not additions.
/// `proposer` is its author, if it came from an AI client.
pub fn check(
    policy: &Policy,
    subject: Subject,
    content: &mut Content,
    earlier: Option<&Content>,
    proposer: Option<UserId>,
    stage: Stage,
) -> Result<Problems> {
    let mut problems = check_proposal(policy, subject, content, proposer);
    // The other checks name ancestors, which may be hidden from the proposer by now.
    if problems.0.iter().all(|problem| problem.field == "roles") {
        problems.extend(check_fit(policy, subject, content, earlier, stage)?);
    }
    Ok(problems)
}

fn check_proposal(policy: &Policy, subject: Subject, content: &Content, proposer: Option<UserId>) -> Problems {
    match (proposer.map(|id| policy.people.get(id)), content.agent()) {
        (Some(None), _) => Problems::of("", msg!("Whoever proposed this is no longer active in this tenant.")),
        (Some(Some(person)), Some(definition)) => proposal::check(policy, person, AgentId(subject.id()), definition),
        _ => Problems::default(),
    }
}

fn check_fit(
    policy: &Policy,
    subject: Subject,
    content: &mut Content,
    earlier: Option<&Content>,
    stage: Stage,
) -> Result<Problems> {
    match (subject, content) {
        (Subject::Agent(id), Content::Agent(definition)) => {
            let mut problems = definition.tidy();
            let new = Agent::unpublished(id, (**definition).clone());
            let current = policy.agent(id).unwrap_or(&new);
            if current.system.is_some() {
                definition.keep_only_what_an_overlay_sets();
            }
            let published = current.is_published().then_some(&current.definition);
            let earlier: Vec<_> =
                published.into_iter().chain(earlier.and_then(Content::agent)).map(|each| &each.limits).collect();
            problems.extend(fit::check(policy, current, definition, &earlier, stage));
            Ok(problems)
        }
        (Subject::Skill(id), Content::Skill(definition)) => {
            let mut problems = definition.tidy();
            if policy.skills().iter().any(|other| other.id != id && other.name == definition.name) {
                problems.add("name", msg!("There is already a skill named “{name}”.", name = &definition.name));
            }
            if policy.skill(id).is_some_and(|skill| skill.endpoint != definition.endpoint) {
                problems.add("endpoint", msg!("The endpoint is fixed when a skill is created."));
            }
            Ok(problems)
        }
        // Its plan has checked it, and `obstacles` does so again at each later stage.
        (Subject::Import(_), Content::Import(_)) => Ok(Problems::default()),
        _ => Err(Error::NotFound),
    }
}

/// What publishing `content` would change. A skill grants no access, so it has no diff.
pub fn diff(policy: &Policy, subject: Subject, content: &Content) -> Option<AccessDiff> {
    if let Some(set) = content.import() {
        return Some(set.outcome(policy).diff());
    }
    let (Subject::Agent(id), Some(definition)) = (subject, content.agent()) else { return None };
    let agent = policy.agent(id).cloned().unwrap_or_else(|| Agent::unpublished(id, definition.clone()));
    Some(AccessDiff::between(policy, &policy.with_agent(agent.publishing(definition.clone()))))
}

pub fn is_published(policy: &Policy, subject: Subject) -> bool {
    match subject {
        Subject::Agent(id) => policy.agent(id).is_some_and(Agent::is_published),
        Subject::Skill(id) => policy.skill(id).is_some_and(|skill| skill.version > 0),
        Subject::Import(_) => false,
    }
}

pub async fn create(tx: &mut Transaction, subject: Subject, content: &Content) -> Result<()> {
    tx.changes_agents(subject.agent());
    match (subject, content) {
        (Subject::Agent(id), Content::Agent(definition)) => {
            insert(&tx.db, agents::new_row(tx, id, (**definition).clone())).await
        }
        (Subject::Skill(id), Content::Skill(definition)) => {
            insert(&tx.db, crate::skills::row(tx, id, definition, 0)).await
        }
        _ => Err(Error::NotFound),
    }
}

/// Makes `content` what the tenant's policy holds of `subject`.
pub async fn install(tx: &mut Transaction, subject: Subject, content: &Content, version: i32) -> Result<()> {
    tx.changes_agents(subject.agent());
    match (subject, content) {
        (Subject::Agent(id), Content::Agent(definition)) => {
            let definition = Set(Json((**definition).clone()));
            agents::update(tx, id, agent::ActiveModel { definition, version: Set(version), ..Default::default() }).await
        }
        (Subject::Skill(id), Content::Skill(definition)) => {
            skill::ActiveModel::from(crate::skills::row(tx, id, definition, version))
                .reset_all()
                .update(&tx.db)
                .await?;
            Ok(())
        }
        _ => Err(Error::NotFound),
    }
}
