//! What is particular to skills: their files, what a client may read, and deleting one. Edits go through [`crate::drafts`].

use std::io::{Cursor, Read};

use plure_domain::{
    Message, SkillId,
    area::Endpoint,
    audit::Action,
    draft::{Content, Subject},
    msg,
    people::Standing,
    skill::{self, Skill, SkillDefinition},
    skill_file,
    text::name_key,
};

use crate::{
    calls::CallContext,
    drafts::{self, Edit, Saved, Then},
    store::prelude::*,
    versions,
};

const FILE_NAME: &str = "SKILL.md";
/// Room for a skill at its limit in UTF-16, with CRLF.
const FILE_LIMIT: usize = 4 * skill::SIZE_LIMIT;

pub(crate) fn row(tx: &Transaction, id: SkillId, definition: &SkillDefinition, version: i32) -> store::skill::Model {
    let (name, description) = (definition.name.clone(), definition.description.clone());
    store::skill::Model { id, tenant_id: tx.tenant.id, name, description, endpoint: Key(definition.endpoint), version }
}

pub struct Imported {
    pub saved: Saved,
    /// Other files in the archive. A skill here is its `SKILL.md` alone.
    pub files_left_out: usize,
}

/// Reads a `SKILL.md`, or a zip of its folder, into a draft: of the skill with that name, or of a new one.
pub async fn import(cx: &OpContext, file: &[u8], endpoint: Endpoint) -> Result<Imported> {
    cx.require(Standing::Administrator)?;
    let on_file = |message| Error::invalid("file", message);
    let (bytes, files_left_out) =
        if file.starts_with(b"PK") { unzip(file).map_err(on_file)? } else { (file.to_vec(), 0) };
    if bytes.len() > FILE_LIMIT {
        return Err(on_file(skill::too_large()));
    }
    let text = crate::files::text(&bytes);
    let mut definition = skill_file::parse(&text, endpoint).map_err(on_file)?;
    definition.tidy().or_ok().map_err(about_the_file)?;

    let mut of = None;
    if let Some(existing) = cx.policy().await?.skills().iter().find(|skill| skill.name == definition.name) {
        let subject = Subject::Skill(existing.id);
        let editing = drafts::open_for_editing(cx, subject).await?;
        if editing.mine.is_some() {
            let name = &existing.name;
            return Err(on_file(msg!(
                "You already have an open draft of {name}. Publish or withdraw it first.",
                name = name
            )));
        }
        of = Some((subject, editing.seen));
    }
    let saved = drafts::save(cx, Edit { of, content: Content::Skill(definition), then: Then::Keep }).await?;
    Ok(Imported { saved, files_left_out })
}

fn about_the_file(mut problems: plure_domain::Problems) -> Error {
    for problem in &mut problems.0 {
        let part = std::mem::replace(&mut problem.field, "file".to_owned());
        problem.message = msg!("In SKILL.md, “{part}”: {problem}", part = part, problem = problem.message.clone());
    }
    problems.into()
}

fn unzip(file: &[u8]) -> Result<(Vec<u8>, usize), Message> {
    let damaged = msg!("This zip file is damaged or encrypted.");
    let mut archive = zip::ZipArchive::new(Cursor::new(file)).map_err(|_| damaged.clone())?;
    let (mut skills, mut others) = (Vec::new(), 0);
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(|_| damaged.clone())?;
        let path = String::from_utf8_lossy(entry.name_raw()).replace('\\', "/");
        match path.rsplit('/').next().unwrap_or_default() {
            // Folders, and what macOS adds beside each file.
            name if name.is_empty() || name.starts_with('.') => {}
            name if name.eq_ignore_ascii_case(FILE_NAME) => skills.push(index),
            _ => others += 1,
        }
    }
    let index = match skills[..] {
        [index] => index,
        [] => return Err(msg!("This zip file has no SKILL.md.")),
        _ => return Err(msg!("This zip file holds {count} skills. Import one at a time.", count = skills.len())),
    };
    let mut bytes = Vec::new();
    let entry = archive.by_index(index).map_err(|_| damaged.clone())?;
    entry.take(FILE_LIMIT as u64 + 1).read_to_end(&mut bytes).map_err(|_| damaged)?;
    Ok((bytes, others))
}

/// The published version as `SKILL.md`; before there is one, the draft.
pub async fn export(cx: &OpContext, id: SkillId) -> Result<String> {
    let subject = Subject::Skill(id);
    let version = versions::current_number(&*cx.policy().await?, subject)?;
    let content = match versions::content(cx, subject, version).await? {
        Some(published) => published,
        None => drafts::open_for_editing(cx, subject).await?.content,
    };
    content.skill().map(skill_file::write).ok_or(Error::NotFound)
}

/// The custom skills that the user and the agent allow on the call's endpoint, in alphabetical order.
pub fn allowed(call: &CallContext) -> Result<Vec<&Skill>> {
    call.decide("plure_list_skills")?;
    let (policy, access, endpoint) = (call.policy(), call.access(), call.endpoint());
    let is_allowed = |skill: &&Skill| {
        policy.catalog.skill(endpoint, &skill.id.to_string()).is_some_and(|needed| needed.is_subset(access.allowed()))
    };
    Ok(policy.skills().iter().filter(is_allowed).collect())
}

/// The published text of an allowed skill, with its version. Any other answers like one that does not exist.
pub async fn read(call: &CallContext, name: &str) -> Result<(SkillDefinition, i32)> {
    let (cx, key) = (call.op(), name_key(name));
    let skill = allowed(call)?.into_iter().find(|skill| skill.name == key).ok_or(Error::NotFound)?;
    let (db, subject) = (cx.read(Standing::Member)?, Subject::Skill(skill.id));
    let content = versions::load(db, cx.tenant().id, call.policy(), subject, skill.version).await?;
    Ok((content.as_ref().and_then(Content::skill).cloned().ok_or(Error::NotFound)?, skill.version))
}

pub async fn delete(cx: &OpContext, id: SkillId) -> Result<()> {
    let mut tx = cx.begin(Standing::Administrator).await?;
    let policy = tx.policy().await?;
    let (skill, subject) = (policy.skill(id).ok_or(Error::NotFound)?, Subject::Skill(id));
    let item = id.to_string();
    let drafts = drafts::open_agent_drafts(&tx, |limits| limits.skills.on(skill.endpoint).lists(&item)).await?;
    drafts::check_unused(&skill.name, policy.users_of_skill(skill), &drafts)?;

    let before = versions::load(&tx.db, tx.tenant.id, &policy, subject, skill.version).await?;
    versions::erase(&tx, subject).await?;
    store::skill::Entity::delete_by_id(id).exec(&tx.db).await?;
    tx.changes_policy();
    tx.commit_with(Event::of_subject(Action::SkillDeleted, subject, &skill.name).change(before, ())).await
}
