//! Models, triggers and runs.

use plure_domain::{
    AgentId, ModelId, RunId, TenantId, TriggerId, UserId, WriteId,
    model::ModelDefinition,
    run::{RunKind, RunState, Stop},
    trigger::TriggerDefinition,
};

use super::{Json, Key, entity};
use crate::{runs::Terms, vault::Sealed};

entity!(ai_model in "models" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: ModelId,
    pub revision: i32,
    pub definition: Json<ModelDefinition>,
    pub is_default: bool,
    pub key_sealed: Option<Sealed>,
});

entity!(agent_pause in "agent_pauses" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub agent_id: AgentId,
    pub tenant_id: TenantId,
});

entity!(trigger in "triggers" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: TriggerId,
    pub tenant_id: TenantId,
    pub agent_id: AgentId,
    pub user_id: UserId,
    /// Whoever saved or enabled it last.
    pub owner_id: UserId,
    pub revision: i32,
    pub definition: Json<TriggerDefinition>,
    pub enabled: bool,
    pub secret_hash: Option<String>,
    /// Who was shown the secret.
    pub secret_by: Option<UserId>,
    /// Only while it is an enabled schedule.
    pub next_run_at: Option<i64>,
    /// When its person or its owner was deactivated.
    pub ended_at: Option<i64>,
});

entity!(run in "runs" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: RunId,
    pub tenant_id: TenantId,
    pub user_id: UserId,
    pub agent_id: AgentId,
    pub agent_name: String,
    /// Its own id, unless another run delegated it.
    pub root_id: RunId,
    pub parent_id: Option<RunId>,
    pub kind: Key<RunKind>,
    /// Only on a root.
    pub trigger_id: Option<TriggerId>,
    /// The scheduled time, or the digest of a delivery's id. A trigger has one run for each.
    pub firing: Option<String>,
    pub source: String,
    pub title: String,
    pub terms: Json<Terms>,
    /// That of its root.
    pub budget: i64,
    pub created_at: i64,
    pub state: Key<RunState>,
    pub stop: Option<Key<Stop>>,
    pub detail: String,
    /// The reply that is arriving.
    pub partial: String,
    /// Raised whenever a server takes it up, which shuts out the one before.
    pub lease: i64,
    /// When a server may take it up. `None` once it is over.
    pub due_at: Option<i64>,
    pub awaits: Option<WriteId>,
    pub ended_at: Option<i64>,
    /// How many rows it has in `run_steps`.
    pub logged: i64,
    /// How many of those are replies.
    pub steps: i64,
    pub refusals: i64,
    pub tokens: i64,
    pub cost: i64,
    /// The most that the reply under way can cost.
    pub reserved: i64,
});

entity!(run_step in "run_steps" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub run_id: RunId,
    #[sea_orm(primary_key, auto_increment = false)]
    pub seq: i64,
    pub at: i64,
    /// What pages load in place of a long step.
    pub brief_sealed: Option<Sealed>,
    /// A `Step`, whose arguments and results are exact and so may hold anything.
    pub step_sealed: Sealed,
});
