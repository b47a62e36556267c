//! Deleted agents, which can be restored with their versions for 30 days.

use plure_domain::{
    AgentId, Problems,
    agent::{Agent, DEPTH_LIMIT, Definition, KeptLimits, TRASH_DAYS},
    audit::Action,
    draft::Subject,
    fit,
    message::some_names,
    msg,
    people::Standing,
    plural,
    policy::{Policy, Unavailable},
};

use crate::{
    DAY, Paged, Paging, agents,
    audit::Actor,
    drafts,
    policies::ordinary_agent,
    store::{agent, prelude::*},
    versions,
};

pub struct Deleted {
    pub agent: Agent,
    pub deleted_at: Millis,
    pub expires_at: Millis,
}

/// Where a deleted agent comes back.
pub struct Restoration {
    pub name: String,
    /// `None` puts it back under the parent that it had.
    pub new_parent: Option<Option<AgentId>>,
}

fn in_trash(cx: &OpContext) -> sea_orm::Select<agent::Entity> {
    let recent = agent::Column::DeletedAt.gt(cx.now() - TRASH_DAYS * DAY);
    agent::Entity::find().filter(agent::Column::TenantId.eq(cx.tenant().id)).filter(recent)
}

fn deleted(row: agent::Model) -> Deleted {
    let deleted_at = row.deleted_at.unwrap_or_default();
    Deleted { agent: ordinary_agent(&row), deleted_at, expires_at: deleted_at + TRASH_DAYS * DAY }
}

pub async fn list(cx: &OpContext, paging: Paging) -> Result<Paged<Deleted>> {
    let db = cx.read(Standing::Administrator)?;
    let (query, page) = paging.narrow(db, in_trash(cx).order_by_desc(agent::Column::DeletedAt)).await?;
    Ok(page.holding(query.all(db).await?.into_iter().map(deleted).collect()))
}

pub async fn get(cx: &OpContext, id: AgentId) -> Result<Deleted> {
    let row = in_trash(cx).filter(agent::Column::Id.eq(id)).one(cx.read(Standing::Administrator)?).await?;
    row.map(deleted).ok_or(Error::NotFound)
}

/// Why `agent` cannot be deleted, if it cannot.
pub fn obstacle(policy: &Policy, agent: &Agent) -> Option<plure_domain::Message> {
    let children = policy.children(Some(agent.id));
    if agent.system.is_some() {
        Some(msg!("A system agent cannot be deleted. Disable it instead."))
    } else if children.len() > 0 {
        Some(plural!(
            children.len(),
            "{name} has a sub-agent: {children}. Move or delete it first.",
            "{name} has {count} sub-agents: {children}. Move or delete them first.",
            name = agent.name(),
            children = some_names(children.map(Agent::name)),
        ))
    } else {
        None
    }
}

pub async fn delete(cx: &OpContext, id: AgentId) -> Result<()> {
    let mut tx = cx.begin(Standing::Administrator).await?;
    let policy = tx.policy().await?;
    let agent = policy.agent(id).ok_or(Error::NotFound)?;
    if let Some(obstacle) = obstacle(&policy, agent) {
        return Err(Error::refused(obstacle));
    }
    crate::triggers::check_unused(&tx, id).await?;
    let ancestors = policy.chain(agent.parent()).ok_or_else(|| Error::internal("a broken chain"))?;
    // An ancestor's disable by staff goes with it, or restoring it elsewhere would get round that.
    let staff_block = match policy.unavailable(id) {
        Some(Unavailable::Blocked(blocked)) => blocked.staff_block.clone(),
        _ => None,
    };
    let changes = agent::ActiveModel {
        deleted_at: Set(Some(tx.now)),
        former_limits: Set(Some(Json(KeptLimits::of_ancestors(&ancestors)))),
        staff_block: Set(staff_block),
        ..Default::default()
    };
    agents::update(&mut tx, id, changes).await?;
    drafts::withdraw_all(&mut tx, Subject::Agent(id)).await?;
    tx.commit_with(
        Event::of_subject(Action::AgentDeleted, Subject::Agent(id), agent.name()).change(&agent.definition, ()),
    )
    .await
}

/// Whether it can go back under `parent`.
pub fn check_place(policy: &Policy, agent: &Agent, parent: Option<AgentId>) -> Problems {
    let mut problems = fit::check_parent(policy, agent.id, parent);
    if agent.is_published() {
        problems.extend(fit::check_parent_is_published(policy, parent));
    }
    problems
}

/// It comes back disabled. Under another parent it keeps its old ancestors' limits, so that it gains nothing.
pub async fn restore(cx: &OpContext, id: AgentId, Restoration { name, new_parent }: Restoration) -> Result<()> {
    let mut tx = cx.begin(Standing::Administrator).await?;
    let policy = tx.policy().await?;
    let row = in_trash(cx).filter(agent::Column::Id.eq(id)).one(&tx.db).await?.ok_or(Error::NotFound)?;
    let agent = ordinary_agent(&row);

    let mut definition = Definition { name, parent: new_parent.unwrap_or(agent.parent()), ..agent.definition.clone() };
    // The rest is as it was stored. A clone may list nothing, and the restore form could not mend that.
    let mut problems = definition.tidy_name();
    let mut staff_block = agent.staff_block.clone();
    if definition.parent != agent.parent() {
        staff_block = staff_block.or(block_above(&tx, &agent).await?);
        if check_place(&policy, &agent, agent.parent()).is_empty() {
            problems.add("parent", msg!("It goes back under the parent that it had. You can move it afterwards."));
        }
        definition.kept.extend(row.former_limits.map(|former| former.0).unwrap_or_default());
    }
    problems.extend(fit::check_name(&policy, id, &definition.name));
    problems.extend(check_place(&policy, &agent, definition.parent));
    problems.or_ok()?;

    let subject = Subject::Agent(id);
    let mut version = agent.version;
    if agent.is_published() && definition != agent.definition {
        version += 1;
        insert(&tx.db, versions::row(&tx, subject, version, definition.clone().into())?).await?;
    }
    let event =
        Event::of_subject(Action::AgentRestored, subject, &definition.name).change(&agent.definition, &definition);
    let changes = agent::ActiveModel {
        version: Set(version),
        definition: Set(Json(definition)),
        disabled: Set(true),
        staff_block: Set(staff_block),
        deleted_at: Set(None),
        former_limits: Set(None),
        ..Default::default()
    };
    agents::update(&mut tx, id, changes).await?;
    tx.commit_with(event).await
}

/// Staff's reason for disabling one of its former ancestors, which may be in the trash themselves.
async fn block_above(tx: &Transaction, agent: &Agent) -> Result<Option<String>> {
    let mut next = agent.parent();
    for _ in 0..DEPTH_LIMIT {
        let Some(id) = next else { break };
        let Some(ancestor) = agent::Entity::find_by_id(id).one(&tx.db).await? else { break };
        if ancestor.staff_block.is_some() {
            return Ok(ancestor.staff_block);
        }
        next = ancestor.definition.0.parent;
    }
    Ok(None)
}

/// Removes, in every tenant, what has been in the trash for longer than it is kept.
pub async fn purge_expired(service: &Service) -> Result<()> {
    let expired = agent::Column::DeletedAt.lte(service.now() - TRASH_DAYS * DAY);
    for row in agent::Entity::find().filter(expired.clone()).all(&service.db.reader).await? {
        let tx = Transaction::open(service, row.tenant_id, Actor::server()).await?;
        if agent::Entity::delete_by_id(row.id).filter(expired.clone()).exec(&tx.db).await?.rows_affected == 1 {
            let subject = Subject::Agent(row.id);
            versions::erase(&tx, subject).await?;
            tx.commit_with(Event::of_subject(Action::AgentPurged, subject, &row.definition.0.name)).await?;
        }
    }
    Ok(())
}
