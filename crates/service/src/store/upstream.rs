//! Other MCP servers: their stored tools, and sign-ins to them.

use plure_domain::{ConnectionId, UserId, upstream::Entries};
use uuid::Uuid;

use super::{Json, entity};
use crate::vault::Sealed;

entity!(tool_list in "tool_lists" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub connection_id: ConnectionId,
    pub revision: i64,
    pub entries: Json<Entries>,
});

entity!(tool_reading in "tool_readings" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub connection_id: ConnectionId,
    /// When the last reading that succeeded began.
    pub read_at: Option<i64>,
    pub due_at: i64,
    /// Whether the server then promised to say when its tools change.
    pub notifies: bool,
});

entity!(server_sign_in in "server_sign_ins" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: Uuid,
    pub connection_id: ConnectionId,
    pub holder_id: UserId,
    /// The connection's when the tokens were got. They go to no other.
    pub recipient: String,
    pub tokens_sealed: Sealed,
    pub made_by: String,
    pub made_at: i64,
    pub renewals: i64,
    /// A lease, since a refresh token may work only once.
    pub renewing_until: i64,
});

entity!(server_secret_binding in "server_secret_bindings" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub connection_id: ConnectionId,
    /// Of the only authorization server to which the OAuth client's secret is sent.
    pub origin: String,
});

entity!(server_sign_in_attempt in "server_sign_in_attempts" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: Uuid,
    pub connection_id: ConnectionId,
    pub user_id: UserId,
    pub state_hash: String,
    pub recipient: String,
    pub kept_sealed: Sealed,
    pub expires_at: i64,
});
