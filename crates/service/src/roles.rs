//! MCP roles. An edit takes effect at once, after its access diff has been agreed to.

use std::sync::Arc;

use plure_domain::{
    AgentId, Problems, RoleId,
    access::AccessDiff,
    area::Area,
    audit::{Action, ObjectKind},
    msg,
    people::Standing,
    policy::Policy,
    role::{Role, RoleDefinition},
    text::name_key,
};

use crate::{
    Approval, drafts,
    recent_diffs::Edit,
    store::{membership, prelude::*, role},
};

pub(crate) fn event(action: Action, role: &Role) -> Event {
    Event::new(action, ObjectKind::Role, role.id.0, role.name())
}

pub(crate) fn row(tx: &Transaction, role: &Role) -> role::Model {
    role::Model {
        id: role.id,
        tenant_id: tx.tenant.id,
        revision: role.revision,
        definition: Json(role.definition.clone()),
    }
}

fn check(policy: &Policy, role: &mut Role) -> Problems {
    let mut problems = role.definition.tidy(&policy.catalog);
    let (key, current) = (name_key(role.name()), policy.role(role.id).map(|current| &current.definition));
    if current.is_none_or(|current| current.name != role.name())
        && let Some(other) = policy.role_named(&key).filter(|other| other.id != role.id)
    {
        problems.add("name", msg!("There is already a role named “{name}”.", name = other.name()));
    }
    if current.is_some_and(|current| current.endpoint != role.definition.endpoint) {
        problems.add("endpoint", msg!("The endpoint is fixed when a role is created."));
    }
    let is_known =
        |id: &AgentId| policy.agent(*id).is_some() || current.is_some_and(|current| current.requires.lists(id));
    if !role.definition.requires.items().all(is_known) {
        problems.add("requires", msg!("Something ticked here no longer exists. Untick it."));
    }
    problems
}

/// Nobody holds a new role and no agent lists it, so creating one changes nobody's access.
pub async fn create(cx: &OpContext, definition: RoleDefinition) -> Result<RoleId> {
    let mut tx = cx.begin(Standing::Administrator).await?;
    let policy = tx.policy().await?;
    let role = create_in(&mut tx, &policy, definition).await?;
    tx.commit().await.map(|()| role.id)
}

pub(crate) async fn create_in(tx: &mut Transaction, policy: &Policy, definition: RoleDefinition) -> Result<Role> {
    let mut role = Role { id: RoleId::generate(), revision: 1, definition };
    check(policy, &mut role).or_ok()?;
    insert(&tx.db, row(tx, &role)).await?;
    tx.changes_roles();
    tx.record(event(Action::RoleCreated, &role).change((), &role.definition));
    Ok(role)
}

/// Checks `edited`, each with the revision that was seen, and keeps those that differ from what is stored.
fn prepare(policy: &Policy, edited: Vec<Role>) -> Result<Vec<Role>> {
    let mut changed = Vec::<Role>::new();
    for mut role in edited {
        let current = policy.role(role.id).ok_or(Error::NotFound)?;
        check(policy, &mut role).or_ok()?;
        if role.definition == current.definition {
            continue;
        } else if role.revision != current.revision {
            return Err(Error::stale());
        } else if let Some(twin) =
            changed.iter().find(|other| other.id == role.id || name_key(other.name()) == name_key(role.name()))
        {
            return Err(Error::invalid("name", msg!("There is already a role named “{name}”.", name = twin.name())));
        }
        changed.push(Role { revision: role.revision + 1, ..role });
    }
    Ok(changed)
}

fn diff_of(policy: &Policy, changed: &[Role]) -> AccessDiff {
    AccessDiff::between(policy, &policy.with_roles(changed.to_vec()))
}

/// Who would gain and lose what.
pub async fn preview(cx: &OpContext, edited: Vec<Role>) -> Result<AccessDiff> {
    cx.require(Standing::Administrator)?;
    let policy = cx.policy().await?;
    let changed = prepare(&policy, edited)?;
    let shown = cx.service.recent_diffs.of(&policy, Edit::Roles(changed.clone()), || Some(diff_of(&policy, &changed)));
    shown.map(Arc::unwrap_or_clone).ok_or(Error::NotFound)
}

#[derive(Debug, PartialEq)]
pub enum Updated {
    Saved,
    /// Access would change, so nothing was saved: show [`preview`], and send its approval.
    NeedsApproval,
}

/// Saves all of `edited` or none.
pub async fn update(cx: &OpContext, edited: Vec<Role>, approval: Option<Approval>) -> Result<Updated> {
    let mut tx = cx.begin(Standing::Administrator).await?;
    let policy = tx.policy().await?;
    let changed = prepare(&policy, edited)?;
    let diff = diff_of(&policy, &changed);
    match approval {
        _ if changed.is_empty() => return Ok(Updated::Saved),
        _ if diff.is_empty() => {}
        None => {
            // It is shown next.
            cx.service.recent_diffs.of(&policy, Edit::Roles(changed), || Some(diff));
            return Ok(Updated::NeedsApproval);
        }
        Some(approval) => approval.check(&diff)?,
    }
    for role in changed {
        row(&tx, &role).into_active_model().reset_all().update(&tx.db).await?;
        let before = policy.role(role.id).map(|current| &current.definition);
        tx.record(event(Action::RoleChanged, &role).change(before, &role.definition));
    }
    tx.changes_roles();
    tx.commit().await.map(|()| Updated::Saved)
}

/// Takes areas that are going out of every role, so that one which comes back starts at None.
pub(crate) async fn forget_areas(tx: &Transaction, areas: &[Area]) -> Result<()> {
    for before in tx.policy().await?.roles() {
        let mut role = Role { revision: before.revision + 1, ..before.clone() };
        role.definition.levels.retain(|key, _| areas.iter().all(|area| area.key != **key));
        if role.definition != before.definition {
            row(tx, &role).into_active_model().reset_all().update(&tx.db).await?;
        }
    }
    Ok(())
}

/// Those who hold it lose it.
pub async fn delete(cx: &OpContext, id: RoleId) -> Result<()> {
    let mut tx = cx.begin(Standing::Administrator).await?;
    let policy = tx.policy().await?;
    let role = policy.role(id).ok_or(Error::NotFound)?;
    let drafts = drafts::open_agent_drafts(&tx, |limits| limits.name_role(id)).await?;
    drafts::check_unused(role.name(), policy.users_of_role(id), &drafts)?;

    let members = membership::Entity::find().filter(membership::Column::TenantId.eq(tx.tenant.id));
    for mut holder in members.filter(membership::Column::Roles.contains(id.to_string())).all(&tx.db).await? {
        holder.roles.0.remove(&id);
        tx.changes_person(holder.user_id);
        holder.into_active_model().reset_all().update(&tx.db).await?;
    }
    role::Entity::delete_by_id(id).exec(&tx.db).await?;
    tx.changes_roles();
    tx.commit_with(event(Action::RoleDeleted, role).change(&role.definition, ())).await
}
