//! What belongs to Plur-e staff and to no tenant.

use plure_domain::{AgentId, agent::Definition};

use super::{Json, entity};

entity!(platform_agent in "platform_agents" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: AgentId,
    /// Raised by every edit, so that a stale tab is noticed.
    pub revision: i32,
    pub definition: Json<Definition>,
    pub disabled: bool,
    pub updated_at: i64,
});
