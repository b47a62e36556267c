//! Agents' packages for Microsoft 365 Copilot.

use plure_domain::{AgentId, TenantId, area::Endpoint, grant::CopilotTools};
use uuid::Uuid;

use super::{Key, entity};

entity!(copilot_package in "copilot_packages" {
    /// Also the app's id, by which Microsoft knows a later download for an update.
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: Uuid,
    pub tenant_id: TenantId,
    pub agent_id: AgentId,
    pub endpoint: Key<Endpoint>,
    pub client_id: String,
    pub tools: Key<CopilotTools>,
    /// Microsoft's name for the client. Empty until the first download.
    pub registration_id: String,
    pub downloads: i32,
    pub downloaded_at: Option<i64>,
    /// Of what the last download said, by which a later change shows.
    pub digest: Option<String>,
});
