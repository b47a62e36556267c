//! Links to outside systems, and the writes that wait to go there.

use plure_domain::{
    ConnectionId, GrantId, Message, RunId, TenantId, UserId, WriteId, connection::ConnectionDefinition,
    writes::WriteState,
};

use super::{Json, Key, entity};
use crate::{vault::Sealed, writes::Origin};

entity!(connection in "connections" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: ConnectionId,
    pub tenant_id: TenantId,
    pub revision: i32,
    pub definition: Json<ConnectionDefinition>,
    pub secret_sealed: Option<Sealed>,
    pub disabled: bool,
    pub worked_at: Option<i64>,
    pub failed_at: Option<i64>,
    pub last_error: Option<Json<Message>>,
});

entity!(held_write in "held_writes" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: WriteId,
    pub tenant_id: TenantId,
    pub user_id: UserId,
    pub grant_id: Option<GrantId>,
    pub run_id: Option<RunId>,
    /// `None` for an email.
    pub connection_id: Option<ConnectionId>,
    pub origin: Json<Origin>,
    pub tool: String,
    pub summary: Json<Message>,
    /// A [`crate::writes::Request`], whose arguments are exact and so may hold anything.
    pub request_sealed: Sealed,
    /// Equal for the same request sent again.
    pub fingerprint: String,
    pub state: Key<WriteState>,
    pub created_at: i64,
    pub expires_at: i64,
    pub decided_by: Option<String>,
    pub decided_at: Option<i64>,
    pub reason: Json<Option<Message>>,
    pub result_sealed: Option<Sealed>,
});
