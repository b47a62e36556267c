//! Drafts that an AI client writes for its user. They take the same path as any other, as far as submission.
//!
//! A client sees and changes only its user's proposals, never a draft that was begun in the Admin Center.

mod read;
mod sight;
mod wire;

use plure_domain::{
    AgentId, DraftId, Problems,
    agent::Definition,
    area::{AI_AGENTS, Area, Level, SKILLS},
    draft::{Content, DraftState, Side, Subject, SubjectKind, merge},
    fit::Stage,
    msg,
    people::Standing,
    policy::Policy,
    skill::SkillDefinition,
};

use super::{Origin, decide, new_subject, of_tenant, own_open, subject, write};
use crate::{
    calls::CallContext,
    store::{draft, prelude::*},
    versions,
};

pub use read::{
    AgentDefinition, Catalog, Ceiling, Proposal, SkillText, agent_definition, catalog, list, skill_definition,
};
pub(crate) use sight::Sight;
pub(super) use sight::{excerpt, is_hidden};
pub use wire::{AgentFields, Layer, LayerOrList, Mode, SkillFields, Skills};

fn may_propose(call: &CallContext, kind: SubjectKind) -> bool {
    let area = Area::find(if kind == SubjectKind::Agent { AI_AGENTS } else { SKILLS });
    let (catalog, access) = (&call.policy().catalog, call.access());
    area.is_some_and(|area| catalog.level(access.allowed(), call.endpoint(), area) == Level::Write)
}

/// The user's proposals, of the kinds that they may propose with this agent active.
fn own(call: &CallContext) -> sea_orm::Select<draft::Entity> {
    use draft::Column::{AuthorId, Client, Kind};
    let kinds = [SubjectKind::Agent, SubjectKind::Skill].into_iter().filter(|kind| may_propose(call, *kind));
    let mine = of_tenant(call.op().tenant().id).filter(AuthorId.eq(call.op().user())).filter(Client.is_not_null());
    mine.filter(Kind.is_in(kinds.map(Key)))
}

async fn find(call: &CallContext, id: DraftId) -> Result<draft::Model> {
    let found = own(call).filter(draft::Column::Id.eq(id)).one(call.op().read(Standing::Member)?).await?;
    found.ok_or_else(|| Error::invalid("proposal_id", msg!("The user has no such proposal.")))
}

pub async fn propose_agent(call: &CallContext, fields: AgentFields) -> Result<Proposal> {
    call.decide("plure_propose_agent")?;
    let tx = call.op().begin(Standing::Member).await?;
    let (policy, mut definition) = (tx.policy().await?, Definition::default());
    fields.apply(&Sight::of(call.op(), &tx.db, &policy).await?, &mut definition)?;
    let content = definition.into();
    save(call, tx, &policy, new_subject(&content), None, content).await
}

/// Changes the user's open proposal for `agent`, or starts one from its published version.
pub async fn propose_agent_change(call: &CallContext, agent: &str, fields: AgentFields) -> Result<Proposal> {
    call.decide("plure_propose_agent_change")?;
    let tx = call.op().begin(Standing::Member).await?;
    let policy = tx.policy().await?;
    let sight = Sight::of(call.op(), &tx.db, &policy).await?;
    let subject = Subject::Agent(sight.agent("agent", agent)?.id);
    let (mine, content) = resume(&tx, &policy, subject, &fields).await?;
    let mut definition = content.agent().cloned().ok_or(Error::NotFound)?;
    fields.apply(&sight, &mut definition)?;
    save(call, tx, &policy, subject, mine, definition.into()).await
}

/// A new skill, or a change to the one of that name.
pub async fn propose_skill(call: &CallContext, fields: SkillFields) -> Result<Proposal> {
    call.decide("plure_propose_skill")?;
    let tx = call.op().begin(Standing::Member).await?;
    let policy = tx.policy().await?;
    let existing = Sight::of(call.op(), &tx.db, &policy).await?.skill(&fields.name);
    let (subject, (mine, content)) = match existing.map(|skill| Subject::Skill(skill.id)) {
        Some(subject) => (subject, resume(&tx, &policy, subject, &fields).await?),
        None => {
            let (name, endpoint) = (fields.name.clone(), call.endpoint());
            let content = Content::Skill(SkillDefinition { name, endpoint, ..Default::default() });
            (new_subject(&content), (None, content))
        }
    };
    let mut skill = content.skill().cloned().ok_or(Error::NotFound)?;
    fields.apply(&mut skill);
    save(call, tx, &policy, subject, mine, Content::Skill(skill)).await
}

/// The user's open proposal brought up to date, or else the published version.
/// Where both have changed a field, the call settles that by having it among what is `sent`.
async fn resume(
    tx: &Transaction,
    policy: &Policy,
    subject: Subject,
    sent: &impl serde::Serialize,
) -> Result<(Option<draft::Model>, Content)> {
    let (db, tenant, version) = (&tx.db, tx.tenant.id, versions::current_number(policy, subject)?);
    let published = versions::load(db, tenant, policy, subject, version).await?;
    let Some(mine) = own_open(db, tenant, tx.user()?, subject).await? else {
        return Ok((None, published.ok_or(Error::NotFound)?));
    };
    if mine.client.is_none() {
        let message = msg!("The user is editing {name} in the Admin Center, and must finish there.", name = mine.name);
        return Err(Error::refused(message));
    } else if !mine.state.0.is_editable() {
        let message =
            msg!("The proposal for {name} is in review. Wait for the decision, or discard it.", name = mine.name);
        return Err(Error::refused(message));
    }
    let Some(theirs) = published.filter(|_| version != mine.base_version) else {
        return Ok((Some(mine.clone()), mine.content.0));
    };
    let (base, sent) = (versions::load(db, tenant, policy, subject, mine.base_version).await?, serde_json::json!(sent));
    let merged =
        merge(base.as_ref(), &mine.content.0, &theirs, |field| (!sent[field].is_null()).then_some(Side::Theirs));
    let merged = merged.map_err(|fields| {
        Error::refused(msg!(
            "Version {version} was published after this draft was started, and both changed {fields}. Read it, then send those too.",
            version = version,
            fields = fields.join(", ")
        ))
    })?;
    Ok((Some(mine), merged))
}

async fn save(
    call: &CallContext,
    mut tx: Transaction,
    policy: &Policy,
    subject: Subject,
    mine: Option<draft::Model>,
    mut content: Content,
) -> Result<Proposal> {
    subject::check(policy, subject, &mut content, None, Some(tx.user()?), Stage::Saving)?.or_ok()?;
    let version = versions::current_number(policy, subject).unwrap_or(0);
    if versions::load(&tx.db, tx.tenant.id, policy, subject, version).await?.as_ref() == Some(&content) {
        return Err(Problems::of("", msg!("Nothing here differs from the published version.")).into());
    }
    if let Some(same) = mine.as_ref().filter(|mine| mine.base_version == version && mine.content.0 == content) {
        drop(tx);
        return read::one(call, same.id).await;
    }
    let origin = Origin { base_version: Some(version), client: Some(call.client().to_owned()) };
    let draft = write(&mut tx, policy, subject, mine, content, origin).await?;
    tx.commit().await?;
    read::one(call, draft.id).await
}

pub async fn submit(call: &CallContext, id: DraftId) -> Result<Proposal> {
    call.decide("plure_submit_proposal")?;
    decide::submit(call.op(), id, find(call, id).await?.revision).await?;
    read::one(call, id).await
}

pub async fn discard(call: &CallContext, id: DraftId) -> Result<Proposal> {
    call.decide("plure_discard_proposal")?;
    if find(call, id).await?.state.0 != DraftState::Withdrawn {
        decide::withdraw(call.op(), id).await?;
    }
    read::one(call, id).await
}

/// A proposal for something new holds its name and place in the tenant. A member cannot delete, so closing it gives
/// them up, unless something else has come to rest on them.
pub(super) async fn give_up_place(tx: &mut Transaction, closed: &draft::Model) -> Result<()> {
    use draft::Column::{Client, State, SubjectId};
    let (policy, subject) = (tx.policy().await?, closed.subject());
    if closed.client.is_none() || closed.state.0.is_open() || subject::is_published(&policy, subject) {
        return Ok(());
    }
    let holding = Condition::any().add(Client.is_null()).add(State.is_in(DraftState::OPEN.map(Key)));
    if of_tenant(tx.tenant.id).filter(SubjectId.eq(subject.id())).filter(holding).count(&tx.db).await? > 0 {
        return Ok(());
    }
    let is_needed = |id: AgentId| {
        policy.children(Some(id)).len() > 0 || policy.agent(id).is_some_and(|agent| agent.staff_block.is_some())
    };
    match subject {
        Subject::Import(_) => return Ok(()),
        Subject::Agent(id) if is_needed(id) => return Ok(()),
        Subject::Agent(id) => store::agent::Entity::delete_by_id(id).exec(&tx.db).await?,
        Subject::Skill(id) => store::skill::Entity::delete_by_id(id).exec(&tx.db).await?,
    };
    tx.changes_agents(subject.agent());
    Ok(())
}
