//! What happens to an agent outside its versions. Changes to its definition go through [`crate::drafts`].

use plure_domain::{AgentId, agent::Definition, audit::Action, draft::Subject, people::Standing};
use serde_json::json;

use crate::store::{agent, prelude::*};

pub(crate) fn new_row(tx: &Transaction, id: AgentId, definition: Definition) -> agent::Model {
    agent::Model {
        id,
        tenant_id: tx.tenant.id,
        system_key: None,
        version: 0,
        definition: Json(definition),
        disabled: false,
        staff_block: None,
        created_by: tx.actor.id,
        created_at: tx.now,
        deleted_at: None,
        former_limits: None,
        based_on: None,
    }
}

/// Writes the columns that are set in `changes`.
pub(crate) async fn update(tx: &mut Transaction, id: AgentId, changes: agent::ActiveModel) -> Result<()> {
    let own = agent::Column::TenantId.eq(tx.tenant.id);
    agent::Entity::update_many().set(changes).filter(own).filter(agent::Column::Id.eq(id)).exec(&tx.db).await?;
    tx.changes_agents([id]);
    Ok(())
}

pub(crate) async fn note_based_on(tx: &mut Transaction, id: AgentId, system_key: &str) -> Result<()> {
    update(tx, id, agent::ActiveModel { based_on: Set(Some(system_key.to_owned())), ..Default::default() }).await
}

/// Takes effect on the next call, for its descendants too. It does not touch a disable by staff.
pub async fn set_disabled(cx: &OpContext, id: AgentId, disabled: bool) -> Result<()> {
    let mut tx = cx.begin(Standing::Administrator).await?;
    let policy = tx.policy().await?;
    let agent = policy.agent(id).ok_or(Error::NotFound)?;
    if agent.disabled == disabled {
        return Ok(());
    }
    update(&mut tx, id, agent::ActiveModel { disabled: Set(disabled), ..Default::default() }).await?;
    let action = if disabled { Action::AgentDisabled } else { Action::AgentEnabled };
    let event = Event::of_subject(action, Subject::Agent(id), agent.name());
    tx.commit_with(event.change(json!({"disabled": !disabled}), json!({"disabled": disabled}))).await
}
