//! Beginning a draft from what exists: an old version, another agent or a closed draft.

use plure_domain::{
    AgentId, DraftId,
    agent::Definition,
    draft::{Content, DraftState, Subject},
    fit::Stage,
    msg,
    people::Standing,
    policy::{Policy, Unavailable},
};

use super::{Origin, Saved, find, new_subject, own_open, subject, write};
use crate::{store::prelude::*, versions};

/// Ways to begin a draft other than by typing it. Each passes today's checks when it is submitted or published.
pub enum Start {
    /// From an old version. An agent keeps its current parent.
    Rollback(Subject, i32),
    /// A new, ordinary agent of this name, with the same parent and limits.
    Duplicate(AgentId, String),
    RemoveOverlay(AgentId),
    /// From one's own rejected or withdrawn draft.
    Reopen(DraftId),
}

pub async fn start(cx: &OpContext, start: Start) -> Result<Saved> {
    let mut tx = cx.begin(Standing::Administrator).await?;
    let policy = tx.policy().await?;
    let based_on = match &start {
        Start::Duplicate(id, _) => policy.agent(*id).and_then(|original| original.system.clone()),
        _ => None,
    };
    let (subject, content, origin) = match start {
        Start::Rollback(subject, number) => {
            // An agent in the trash still has its versions.
            versions::current_number(&policy, subject)?;
            let old = versions::load(&tx.db, tx.tenant.id, &policy, subject, number).await?.ok_or(Error::NotFound)?;
            let content = match (old, policy.agent(AgentId(subject.id()))) {
                (Content::Agent(old), Some(now)) => now.rolled_back_to(*old).into(),
                (other, _) => other,
            };
            (subject, content, Origin::default())
        }
        Start::Duplicate(id, name) => {
            let mut content = copy_of(&policy, id, &name)?.into();
            let (subject, original) = (new_subject(&content), Content::clone(&content));
            subject::check(&policy, subject, &mut content, Some(&original), None, Stage::Saving)?.or_ok()?;
            (subject, content, Origin::default())
        }
        Start::RemoveOverlay(id) => {
            let agent = policy.agent(id).filter(|agent| agent.system.is_some()).ok_or(Error::NotFound)?;
            (Subject::Agent(id), agent.blank_overlay().into(), Origin::default())
        }
        Start::Reopen(id) => {
            let closed = find(cx, &tx.db, id).await?;
            if closed.author_id != cx.user() || !matches!(closed.state.0, DraftState::Rejected | DraftState::Withdrawn)
            {
                return Err(Error::Forbidden(msg!("Only its author can take up a rejected or withdrawn draft again.")));
            }
            if closed.content.0.import().is_some() {
                return Err(Error::refused(msg!("A closed import cannot be taken up again. Import its files anew.")));
            }
            let (mut subject, mut content) = (closed.subject(), closed.content.0.clone());
            match versions::current_number(&policy, subject) {
                // Closing a proposal for something new gave up its place in the tenant.
                Err(_) if closed.client.is_some() && closed.base_version == 0 => subject = new_subject(&content),
                found => _ = found?,
            }
            // Until its first publication a draft also places its subject in the tenant, so it must fit today.
            if !subject::is_published(&policy, subject) {
                let (earlier, proposer) = (Some(&closed.content.0), closed.proposer());
                subject::check(&policy, subject, &mut content, earlier, proposer, Stage::Saving)?.or_ok()?;
            }
            (subject, content, Origin { base_version: Some(closed.base_version), client: closed.client })
        }
    };
    if let Some(mine) = own_open(&tx.db, tx.tenant.id, cx.user(), subject).await? {
        let message = msg!("You already have an open draft of {name}. Publish or withdraw it first.", name = mine.name);
        return Err(Error::refused(message));
    }
    let draft = write(&mut tx, &policy, subject, None, content, origin).await?;
    if let Some(system) = based_on {
        crate::agents::note_based_on(&mut tx, AgentId(subject.id()), &system.key).await?;
    }
    tx.commit().await?;
    Ok(Saved::of(&draft))
}

pub(crate) fn copy_of(policy: &Policy, id: AgentId, name: &str) -> Result<Definition> {
    let agent = policy.agent(id).ok_or(Error::NotFound)?;
    if let Some(Unavailable::Blocked(blocked)) = policy.unavailable(id) {
        let message = msg!("Plur-e has disabled {name}, so this agent cannot be duplicated.", name = blocked.name());
        return Err(Error::refused(message));
    }
    Ok(agent.copy_named(name))
}
