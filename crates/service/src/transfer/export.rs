//! Writing published definitions as files. The same definitions give the same files in any tenant.

use std::collections::{BTreeMap, HashMap, HashSet};

use plure_domain::{
    AgentId, Keyed, RoleId,
    agent::Agent,
    area::Endpoint,
    draft::{Content, Subject},
    fit::Fit,
    layer::{Audience, Layer, Limits},
    people::Standing,
    policy::Policy,
    role::RoleDefinition,
    skill_file,
    text::{fold, name_key, slug},
    tools::SEND_EMAIL,
};
use serde::Serialize;

use super::{
    Files,
    form::{AccessFile, AgentFile, AudienceFile, KeptFile, RoleFile, SkillsFile},
    knowledge::Library,
    names,
};
use crate::{drafts::proposals::LayerOrList, files::turns, secrets::digest, store::prelude::*, versions};

const STEM_LIMIT: usize = 60;

/// The whole tenant's; or `root` and its descendants, with the roles and skills that they list. An export that could
/// not be imported again is refused.
pub async fn export(cx: &OpContext, root: Option<AgentId>) -> Result<Files> {
    cx.require(Standing::Reviewer)?;
    let _turn = turns::take(cx.tenant().id).await?;
    gather(cx, root).await?.importable()
}

/// As [`export`], but the limit is on its zipped size.
pub async fn export_zip(cx: &OpContext, root: Option<AgentId>) -> Result<Vec<u8>> {
    cx.require(Standing::Reviewer)?;
    let turn = turns::take(cx.tenant().id).await?;
    let files = gather(cx, root).await?;
    let work = move || {
        let _turn = turn;
        files.importable_zip()
    };
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)?
}

async fn gather(cx: &OpContext, root: Option<AgentId>) -> Result<Files> {
    let (db, policy) = (cx.read(Standing::Reviewer)?, cx.policy().await?);
    let mut agents: Vec<_> = match root {
        None => policy.agents().collect(),
        Some(id) => {
            let root = policy.agent(id).filter(|root| root.is_published()).ok_or(Error::NotFound)?;
            [root].into_iter().chain(policy.descendants(id).into_iter().map(|(_, agent)| agent)).collect()
        }
    };
    agents.retain(|agent| if agent.system.is_some() { agent.is_customised() } else { agent.is_published() });
    let limits: Vec<_> = agents.iter().flat_map(|agent| agent.limits()).map(|(_, limits)| limits).collect();
    let is_wanted = |is_named: &dyn Fn(&Limits) -> bool| root.is_none() || limits.iter().any(|own| is_named(own));
    let roles: Vec<_> = policy.roles().iter().filter(|role| is_wanted(&|own| own.name_role(role.id))).collect();
    let skills: Vec<_> = (policy.skills().iter().filter(|skill| skill.version > 0))
        .filter(|skill| is_wanted(&|own| own.skills.on(skill.endpoint).lists(&skill.id.to_string())))
        .collect();

    let mut files = BTreeMap::new();
    let library = Library::load(db, cx.tenant().id, &agents, &mut files).await?;
    for (role, stem) in roles.iter().zip(stems_of(roles.iter().map(|role| role.name()))) {
        files.insert(format!("roles/{stem}.yaml"), yaml(&role_file(&policy, &role.definition))?);
    }
    for (agent, stem) in agents.iter().zip(stems_of(agents.iter().map(|agent| agent.name()))) {
        let file = AgentFile {
            exceeds_parent: exceeds_parent(&policy, agent),
            knowledge: library.files_of(agent),
            ..agent_file(&policy, agent)
        };
        files.insert(format!("agents/{stem}.yaml"), yaml(&file)?);
        // A thousand of them would keep other requests waiting.
        tokio::task::yield_now().await;
    }
    for (skill, stem) in skills.iter().zip(stems_of(skills.iter().map(|skill| skill.name.as_str()))) {
        let content = versions::load(db, cx.tenant().id, &policy, Subject::Skill(skill.id), skill.version).await?;
        let text = content.as_ref().and_then(Content::skill).map(skill_file::write).ok_or(Error::NotFound)?;
        files.insert(format!("skills/{}/{stem}/SKILL.md", skill.endpoint.key()), text.into_bytes());
    }
    Ok(Files(files))
}

fn yaml(file: &impl Serialize) -> Result<Vec<u8>> {
    serde_saphyr::to_string(file).map(String::into_bytes).map_err(Error::internal)
}

fn stems_of<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    stems(names.map(|name| (name, name_key(name))))
}

/// A file name for each that every system can store. Those that would share one get a digest of what tells them apart.
pub(super) fn stems<'a>(names: impl Iterator<Item = (&'a str, String)>) -> Vec<String> {
    let plain = |(name, identity): (&str, String)| (identity, slug(name).chars().take(STEM_LIMIT).collect::<String>());
    let all: Vec<_> = names.map(plain).collect();
    let mut uses = HashMap::<&str, usize>::new();
    all.iter().for_each(|(_, stem)| *uses.entry(stem).or_default() += 1);
    let is_device =
        |stem: &str| ["con", "prn", "aux", "nul", "com", "lpt", ""].contains(&stem.trim_end_matches(char::is_numeric));
    let mut taken = HashSet::new();
    let unique = |(index, (identity, stem)): (usize, &(String, String))| {
        let stem = match uses[stem.as_str()] > 1 || is_device(stem) {
            true => format!("{stem}_{}", &digest(identity)[..8]),
            false => stem.clone(),
        };
        if taken.insert(stem.clone()) { stem } else { format!("{stem}_{index}") }
    };
    all.iter().enumerate().map(unique).collect()
}

fn filled(text: &str) -> Option<String> {
    Some(text.to_owned()).filter(|text| !text.is_empty())
}

/// What no longer exists grants nothing, and drops out of a list that stays a list.
fn sorted<'a, T: 'a>(items: impl IntoIterator<Item = &'a T>, name: impl Fn(&T) -> Option<String>) -> Vec<String> {
    let mut names: Vec<_> = items.into_iter().filter_map(name).collect();
    names.sort_by_cached_key(|name| (fold(name), name.clone()));
    names
}

fn layer<T: Ord>(layer: &Layer<T>, name: impl Fn(&T) -> Option<String>) -> Option<LayerOrList> {
    layer.listed().map(|items| LayerOrList::only(sorted(items, name)))
}

pub(super) fn role_file(policy: &Policy, role: &RoleDefinition) -> RoleFile {
    let agent = |id: &AgentId| Some(policy.agent(*id).filter(|agent| agent.is_published())?.name().to_owned());
    let levels =
        role.levels.iter().filter_map(|(key, level)| Some((names::area_name(policy.catalog.find_area(key)?), *level)));
    RoleFile {
        name: role.name.clone(),
        description: filled(&role.description),
        endpoint: Some(role.endpoint),
        levels: levels.collect(),
        requires: layer(&role.requires, agent),
    }
}

/// Without its knowledge.
pub(super) fn agent_file(policy: &Policy, agent: &Agent) -> AgentFile {
    let own = &agent.definition;
    let parent = own.parent.filter(|_| agent.system.is_none()).and_then(|id| policy.agent(id));
    let kept = own.kept.iter().map(|kept| KeptFile { from: kept.from.clone(), access: access(policy, &kept.limits) });
    AgentFile {
        name: own.name.clone(),
        system_agent: agent.system.as_ref().map(|system| system.key.clone()),
        parent: parent.map(|parent| parent.name().to_owned()),
        description: filled(&own.description),
        display_name: filled(&own.display_name),
        category: filled(&own.category),
        icon: own.icon,
        color: own.color,
        model: own.model.and_then(|id| policy.runner.model(id)).map(|model| model.definition.label.clone()),
        temperature: own.temperature,
        access: access(policy, &own.limits),
        exceeds_parent: false,
        kept: kept.collect(),
        quick_prompts: own.quick_prompts.clone(),
        instructions: filled(&own.instructions),
        knowledge: Vec::new(),
    }
}

fn access(policy: &Policy, limits: &Limits) -> AccessFile {
    let role = |id: &RoleId| Some(policy.role(*id)?.name().to_owned());
    let skills = |endpoint| layer(limits.skills.on(endpoint), |item| names::skill_name(policy, endpoint, item));
    let audience = match &limits.audience {
        Audience::Everyone => None,
        Audience::Roles(roles) => Some(AudienceFile { roles: Some(sorted(roles, role)), people: None }),
        Audience::People(people) => {
            let people = sorted(people, |id| Some(policy.people.get(*id)?.email.clone()));
            Some(AudienceFile { roles: None, people: Some(people) })
        }
    };
    AccessFile {
        roles: layer(&limits.roles, role),
        skills: SkillsFile { bc: skills(Endpoint::Bc), crm: skills(Endpoint::Crm), mcp: skills(Endpoint::Mcp) },
        tools: layer(&limits.tools, |name| names::tool(policy, name)),
        send_email: limits.send_email,
        audience,
    }
}

fn exceeds_parent(policy: &Policy, agent: &Agent) -> bool {
    let (fit, limits) = (Fit::new(policy, agent), &agent.definition.limits);
    let bars_skill = |&endpoint: &Endpoint| {
        limits.skills.on(endpoint).items().any(|item: &String| fit.skill(endpoint, item).is_some())
    };
    limits.roles.items().filter_map(|id| policy.role(*id)).any(|role| fit.role(role).is_some())
        || Endpoint::ALL.iter().any(bars_skill)
        || limits.tools.items().any(|name| fit.tool(name).is_some())
        || (limits.send_email && fit.tool(SEND_EMAIL).is_some())
}
