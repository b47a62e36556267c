//! What AI clients keep between calls.

use plure_domain::{GrantId, grant::Selection};

use super::{Json, entity};

entity!(mcp_session in "mcp_sessions" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id_hash: String,
    /// Not a token, so that the session outlives a refresh.
    pub grant_id: GrantId,
    /// Until there is one, the choice at consent holds.
    pub selection: Option<Json<Selection>>,
    pub expires_at: i64,
});
