//! Changing one entry of an agent's list. Each change is saved to its author's draft, like any other edit.

use plure_domain::{
    AgentId, KnowledgeId,
    draft::Subject,
    knowledge::{self, Entry},
    people::Standing,
    text::name_key,
};

use super::NewEntry;
use crate::{
    Error, OpContext, Result,
    drafts::{self, Edit, Saved, Then},
};

/// A file takes the place of an earlier one with its name.
pub async fn add(cx: &OpContext, agent: AgentId, new: NewEntry) -> Result<Saved> {
    let entry = new.entry().clone();
    let is_older = |old: &&mut Entry| {
        old.id == entry.id
            || (old.kind.is_upload() && old.kind == entry.kind && name_key(&old.title) == name_key(&entry.title))
    };
    let put = |list: &mut Vec<Entry>| {
        match list.iter_mut().find(is_older) {
            Some(old) => *old = entry.clone(),
            None => list.push(entry.clone()),
        }
        Some(())
    };
    change(cx, agent, &[new], put).await
}

pub async fn replace(cx: &OpContext, agent: AgentId, old: KnowledgeId, new: NewEntry) -> Result<Saved> {
    let entry = new.entry().clone();
    change(cx, agent, &[new], |list| list.iter_mut().find(|each| each.id == old).map(|old| *old = entry)).await
}

/// Earlier versions keep it.
pub async fn remove(cx: &OpContext, agent: AgentId, id: KnowledgeId) -> Result<Saved> {
    change(cx, agent, &[], |list| list.iter().position(|each| each.id == id).map(|at| drop(list.remove(at)))).await
}

/// `edit` gives `None` if the entry that it is about is no longer in the list.
async fn change(
    cx: &OpContext,
    agent: AgentId,
    new: &[NewEntry],
    edit: impl FnOnce(&mut Vec<Entry>) -> Option<()>,
) -> Result<Saved> {
    cx.require(Standing::Administrator)?;
    let subject = Subject::Agent(agent);
    let editing = drafts::open_for_editing(cx, subject).await?;
    let mut definition = editing.content.agent().ok_or(Error::NotFound)?.clone();
    edit(&mut definition.knowledge).ok_or_else(|| {
        Error::refused(plure_domain::msg!(
            "That entry was changed or removed after you opened it, so nothing was saved."
        ))
    })?;
    // Before a large file is stored for nothing.
    knowledge::check(&definition.knowledge).or_ok()?;
    super::store(cx, new).await?;
    drafts::save(cx, Edit { of: Some((subject, editing.seen)), content: definition.into(), then: Then::Keep }).await
}
