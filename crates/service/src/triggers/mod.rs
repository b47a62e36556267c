//! Triggers, which only administrators see and set up.

mod fire;
mod former;
mod schedule;

pub(crate) use fire::failure_letter;
pub use fire::{Delivered, Delivery, deliver, fire, run_now, tenant_of_secret};
use plure_domain::{
    AgentId, TriggerId, UserId,
    audit::{Action, ObjectKind},
    message::some_names,
    msg,
    people::Standing,
    policy::Policy,
    run::{RunState, Stop},
    text::{fold, name_key},
    trigger::TriggerDefinition,
};
use serde_json::json;

use crate::{
    random_token, runs,
    secrets::digest,
    store::{
        prelude::*,
        run,
        trigger::{self, Column},
    },
};

pub(crate) use former::end_of_former;
pub use schedule::upcoming;

/// The field of the problem with which deleting an agent is refused while it has an enabled trigger.
pub const IN_USE: &str = "triggers";
const TRIGGERS_LIMIT: usize = 200;

#[derive(Clone, Debug)]
pub struct Trigger {
    pub id: TriggerId,
    pub revision: i32,
    pub definition: TriggerDefinition,
    pub owner: UserId,
    pub enabled: bool,
    /// Its person or its owner was deactivated, so it can only be deleted.
    pub has_ended: bool,
    pub has_secret: bool,
    pub next_run_at: Option<Millis>,
}

impl From<trigger::Model> for Trigger {
    fn from(row: trigger::Model) -> Self {
        let trigger::Model {
            id, revision, definition: Json(definition), owner_id: owner, enabled, next_run_at, ..
        } = row;
        let (has_ended, has_secret) = (row.ended_at.is_some(), row.secret_hash.is_some());
        Self { id, revision, definition, owner, enabled, has_ended, has_secret, next_run_at }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct OfAgent {
    pub name: String,
    pub enabled: bool,
}

fn of_tenant(tenant: plure_domain::TenantId) -> sea_orm::Select<trigger::Entity> {
    trigger::Entity::find().filter(Column::TenantId.eq(tenant))
}

async fn find(db: &impl ConnectionTrait, cx: &OpContext, id: TriggerId) -> Result<trigger::Model> {
    of_tenant(cx.tenant().id).filter(Column::Id.eq(id)).one(db).await?.ok_or(Error::NotFound)
}

async fn find_living(tx: &Transaction, cx: &OpContext, id: TriggerId) -> Result<trigger::Model> {
    let row = find(&tx.db, cx, id).await?;
    let ended = msg!("This trigger ended for good when its person or its owner was deactivated. Make a new one.");
    if row.ended_at.is_some() { Err(Error::refused(ended)) } else { Ok(row) }
}

/// In alphabetical order.
pub async fn list(cx: &OpContext) -> Result<Vec<Trigger>> {
    let rows = of_tenant(cx.tenant().id).all(cx.read(Standing::Administrator)?).await?;
    let mut triggers: Vec<_> = rows.into_iter().map(Trigger::from).collect();
    triggers.sort_by_cached_key(|trigger| fold(&trigger.definition.name));
    Ok(triggers)
}

/// The state and the start of each one's latest run.
pub async fn latest_runs(cx: &OpContext) -> Result<Vec<(TriggerId, RunState, Millis)>> {
    let query = "SELECT t.id, r.state, r.created_at FROM triggers t JOIN runs r ON r.id = \
        (SELECT id FROM runs WHERE trigger_id = t.id ORDER BY created_at DESC LIMIT 1) WHERE t.tenant_id = $1";
    let (db, mut latest) = (cx.read(Standing::Administrator)?, Vec::new());
    for row in db.query_all_raw(sql(db, query, [cx.tenant().id.into()])).await? {
        let (id, Key(state), at) = row.try_get_many_by_index()?;
        latest.push((id, state, at));
    }
    Ok(latest)
}

pub async fn get(cx: &OpContext, id: TriggerId) -> Result<Trigger> {
    Ok(find(cx.read(Standing::Administrator)?, cx, id).await?.into())
}

/// For the preview of a change to an agent that the caller is known to be allowed to change.
pub async fn of_agent(cx: &OpContext, agent: AgentId) -> Result<Vec<OfAgent>> {
    let found = of_tenant(cx.tenant().id).filter(Column::AgentId.eq(agent)).order_by_asc(Column::Id);
    let rows = found.all(cx.read(Standing::Member)?).await?;
    Ok(rows.into_iter().map(|row| OfAgent { name: row.definition.0.name, enabled: row.enabled }).collect())
}

pub(crate) async fn check_unused(tx: &Transaction, agent: AgentId) -> Result<()> {
    let enabled = of_tenant(tx.tenant.id).filter(Column::AgentId.eq(agent)).filter(Column::Enabled.eq(true));
    let enabled = enabled.all(&tx.db).await?;
    if enabled.is_empty() {
        return Ok(());
    }
    let names = some_names(enabled.iter().map(|row| row.definition.0.name.as_str()));
    Err(Error::invalid(IN_USE, msg!("Enabled triggers run this agent: {names}. Disable them first.", names = names)))
}

/// Tidies the definition, and gives its next firing.
async fn check(tx: &Transaction, id: TriggerId, definition: &mut TriggerDefinition) -> Result<Option<Millis>> {
    let mut problems = definition.tidy(&*tx.policy().await?);
    let others = of_tenant(tx.tenant.id).filter(Column::Id.ne(id)).all(&tx.db).await?;
    if others.len() >= TRIGGERS_LIMIT {
        problems.add("", msg!("A tenant can have {limit} triggers. Delete one first.", limit = TRIGGERS_LIMIT));
    } else if others.iter().any(|other| name_key(&other.definition.0.name) == name_key(&definition.name)) {
        problems.add("name", msg!("There is already a trigger named “{name}”.", name = &definition.name));
    }
    let next = definition.schedule.as_ref().map(|schedule| upcoming(schedule, tx.now, 1)).transpose();
    let next = next.map_err(|more| problems.extend(more)).ok().flatten();
    problems.or_ok()?;
    Ok(next.map(|firings| firings[0]))
}

fn event(action: Action, row: &trigger::Model) -> Event {
    Event::new(action, ObjectKind::Trigger, row.id.0, &row.definition.0.name)
}

/// With names in place of ids.
fn described(policy: &Policy, definition: &TriggerDefinition) -> serde_json::Value {
    let mut described = json!(definition);
    described["agent"] = json!(policy.agent(definition.agent).map(|agent| agent.name()));
    described["run_as"] = json!(policy.people.get(definition.run_as).map(|person| &person.name));
    described["budget"] = definition.budget.exact().into();
    described
}

async fn revise(tx: &Transaction, row: trigger::Model) -> Result<()> {
    trigger::Model { revision: row.revision + 1, ..row }.into_active_model().reset_all().update(&tx.db).await?;
    Ok(())
}

async fn stop_runs(tx: &mut Transaction, id: TriggerId) -> Result<()> {
    runs::stop_where(tx, Condition::all().add(run::Column::TriggerId.eq(id)), Stop::TriggerChanged, "").await
}

/// It is enabled. A webhook takes no delivery until it has a secret.
pub async fn create(cx: &OpContext, mut definition: TriggerDefinition) -> Result<TriggerId> {
    let (tx, id) = (cx.begin(Standing::Administrator).await?, TriggerId::generate());
    let next_run_at = check(&tx, id, &mut definition).await?;
    let after = described(&*tx.policy().await?, &definition);
    let row = trigger::Model {
        id,
        tenant_id: tx.tenant.id,
        agent_id: definition.agent,
        user_id: definition.run_as,
        owner_id: cx.user(),
        revision: 1,
        definition: Json(definition),
        enabled: true,
        secret_hash: None,
        secret_by: None,
        next_run_at,
        ended_at: None,
    };
    let event = event(Action::TriggerCreated, &row).change((), after);
    insert(&tx.db, row).await?;
    tx.commit_with(event).await.map(|()| id)
}

/// Whoever saves it becomes its owner. Runs that started with other permissions are cancelled.
pub async fn update(cx: &OpContext, id: TriggerId, seen: i32, mut definition: TriggerDefinition) -> Result<()> {
    let mut tx = cx.begin(Standing::Administrator).await?;
    let (mut row, policy) = (find_living(&tx, cx, id).await?, tx.policy().await?);
    if row.revision != seen {
        return Err(Error::stale());
    }
    let (next, before) = (check(&tx, id, &mut definition).await?, row.definition.0.clone());
    if definition.schedule != before.schedule {
        row.next_run_at = next.filter(|_| row.enabled);
        (row.secret_hash, row.secret_by) = (None, None);
    }
    if !definition.allows_the_same_as(&before) {
        stop_runs(&mut tx, id).await?;
    }
    let after = described(&policy, &definition);
    (row.agent_id, row.user_id, row.owner_id) = (definition.agent, definition.run_as, cx.user());
    row.definition = Json(definition);
    let event = event(Action::TriggerChanged, &row).change(described(&policy, &before), after);
    revise(&tx, row).await?;
    tx.commit_with(event).await
}

/// Firings that fall while it is disabled are not made up for. Runs that are under way go on.
pub async fn set_enabled(cx: &OpContext, id: TriggerId, enabled: bool) -> Result<()> {
    let tx = cx.begin(Standing::Administrator).await?;
    let mut row = find_living(&tx, cx, id).await?;
    if row.enabled == enabled {
        return Ok(());
    }
    row.next_run_at = if enabled { check(&tx, id, &mut row.definition.0).await? } else { None };
    (row.enabled, row.owner_id) = (enabled, if enabled { cx.user() } else { row.owner_id });
    let event = event(if enabled { Action::TriggerEnabled } else { Action::TriggerDisabled }, &row);
    row.into_active_model().reset_all().update(&tx.db).await?;
    tx.commit_with(event).await
}

/// Only its digest is kept. The one before stops working.
pub async fn new_secret(cx: &OpContext, id: TriggerId) -> Result<String> {
    let tx = cx.begin(Standing::Administrator).await?;
    let (row, secret) = (find_living(&tx, cx, id).await?, format!("plure_hook_{}", random_token()));
    if row.definition.0.schedule.is_some() {
        return Err(Error::refused(msg!("Only a webhook has a secret.")));
    }
    let (secret_hash, secret_by) = (Set(Some(digest(&secret))), Set(Some(cx.user())));
    let changed = trigger::ActiveModel { id: Set(id), secret_hash, secret_by, ..Default::default() };
    changed.update(&tx.db).await?;
    tx.commit_with(event(Action::TriggerSecretMade, &row)).await.map(|()| secret)
}

/// Its runs that are under way are cancelled. Past ones stay.
pub async fn delete(cx: &OpContext, id: TriggerId) -> Result<()> {
    let mut tx = cx.begin(Standing::Administrator).await?;
    let (row, policy) = (find(&tx.db, cx, id).await?, tx.policy().await?);
    stop_runs(&mut tx, id).await?;
    trigger::Entity::delete_by_id(id).exec(&tx.db).await?;
    tx.commit_with(event(Action::TriggerDeleted, &row).change(described(&policy, &row.definition.0), ())).await
}
