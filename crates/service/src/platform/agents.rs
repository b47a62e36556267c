//! Platform agents: staff's own, for `/super`. They belong to no tenant and have no sub-agents.

use plure_domain::{
    AgentId,
    agent::Definition,
    audit::Action,
    msg,
    text::{fold, name_key},
};
use serde_json::json;

use super::{Change, platform_event};
use crate::{
    StaffContext,
    store::{platform_agent, prelude::*},
};

#[derive(Clone, Debug)]
pub struct PlatformAgent {
    pub id: AgentId,
    pub revision: i32,
    pub definition: Definition,
    pub disabled: bool,
    pub updated_at: Millis,
}

fn shown(
    platform_agent::Model { id, revision, definition, disabled, updated_at }: platform_agent::Model,
) -> PlatformAgent {
    PlatformAgent { id, revision, definition: definition.0, disabled, updated_at }
}

fn event(action: Action, row: &platform_agent::Model) -> Event {
    platform_event(action, row.id.0, &row.definition.0.name)
}

async fn find(db: &impl ConnectionTrait, id: AgentId) -> Result<platform_agent::Model> {
    platform_agent::Entity::find_by_id(id).one(db).await?.ok_or(Error::NotFound)
}

/// In alphabetical order.
pub async fn list(cx: &StaffContext) -> Result<Vec<PlatformAgent>> {
    let mut rows = platform_agent::Entity::find().all(&cx.service.db.reader).await?;
    rows.sort_by_cached_key(|row| fold(&row.definition.0.name));
    Ok(rows.into_iter().map(shown).collect())
}

pub async fn get(cx: &StaffContext, id: AgentId) -> Result<PlatformAgent> {
    find(&cx.service.db.reader, id).await.map(shown)
}

async fn check(change: &Change<'_>, id: AgentId, definition: &mut Definition) -> Result<()> {
    // Roles, skills and audiences are a tenant's, so they mean nothing here.
    (definition.limits, definition.kept) = Default::default();
    let mut problems = definition.tidy();
    if definition.parent.is_some() {
        problems.add("parent", msg!("Platform agents have no sub-agents."));
    }
    let others = platform_agent::Entity::find().filter(platform_agent::Column::Id.ne(id)).all(&change.db).await?;
    let mut names = others.iter().map(|other| &other.definition.0.name);
    if let Some(name) = names.find(|name| name_key(name) == name_key(&definition.name)) {
        problems.add("name", msg!("There is already an agent named “{name}”.", name = name));
    }
    Ok(problems.or_ok()?)
}

pub async fn create(cx: &StaffContext, mut definition: Definition) -> Result<AgentId> {
    let (change, id) = (Change::begin(cx).await?, AgentId::generate());
    check(&change, id, &mut definition).await?;
    let updated_at = cx.service.now();
    let row = platform_agent::Model { id, revision: 1, definition: Json(definition), disabled: false, updated_at };
    let event = event(Action::PlatformAgentCreated, &row).change((), &row.definition.0);
    insert(&change.db, row).await?;
    change.commit_with(event).await.map(|()| id)
}

/// `seen` is the revision that was opened.
pub async fn update(cx: &StaffContext, id: AgentId, seen: i32, mut definition: Definition) -> Result<()> {
    let change = Change::begin(cx).await?;
    let old = find(&change.db, id).await?;
    check(&change, id, &mut definition).await?;
    if definition == old.definition.0 {
        return Ok(());
    } else if seen != old.revision {
        return Err(Error::stale());
    }
    let (definition, updated_at) = (Json(definition), cx.service.now());
    let row = platform_agent::Model { revision: seen + 1, definition, updated_at, ..old };
    let event = event(Action::PlatformAgentChanged, &row).change(&old.definition.0, &row.definition.0);
    row.into_active_model().reset_all().update(&change.db).await?;
    change.commit_with(event).await
}

pub async fn set_disabled(cx: &StaffContext, id: AgentId, disabled: bool) -> Result<()> {
    let change = Change::begin(cx).await?;
    let row = find(&change.db, id).await?;
    if row.disabled == disabled {
        return Ok(());
    }
    let action = if disabled { Action::PlatformAgentDisabled } else { Action::PlatformAgentEnabled };
    let event = event(action, &row).change(json!({"disabled": !disabled}), json!({"disabled": disabled}));
    platform_agent::ActiveModel { disabled: Set(disabled), ..row.into() }.update(&change.db).await?;
    change.commit_with(event).await
}

pub async fn delete(cx: &StaffContext, id: AgentId) -> Result<()> {
    let change = Change::begin(cx).await?;
    let row = find(&change.db, id).await?;
    platform_agent::Entity::delete_by_id(id).exec(&change.db).await?;
    change.commit_with(event(Action::PlatformAgentDeleted, &row).change(&row.definition.0, ())).await
}
