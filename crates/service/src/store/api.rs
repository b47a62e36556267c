//! The management API's keys and confirm tokens, and the files of imports that are still open.

use std::collections::BTreeSet;

use plure_domain::{ApiKeyId, DraftId, TenantId, UserId, api_key::Permission};
use uuid::Uuid;

use super::{Json, entity};

entity!(
    /// Revoking a key deletes its row.
    api_key in "api_keys" {
        #[sea_orm(primary_key, auto_increment = false)]
        pub id: ApiKeyId,
        pub tenant_id: TenantId,
        pub user_id: UserId,
        pub name: String,
        pub token_hash: String,
        /// Its last characters, by which its holder can tell it from others.
        pub ending: String,
        pub permissions: Json<BTreeSet<Permission>>,
        pub expires_at: i64,
        pub last_used_at: Option<i64>,
    }
);

entity!(api_confirmation in "api_confirmations" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub token_hash: String,
    pub key_id: ApiKeyId,
    pub request_digest: String,
    pub gains_digest: String,
    /// Gives what the request creates the ids that it had in the dry run, on which the gains' digest depends.
    pub seed: Uuid,
    pub expires_at: i64,
});

entity!(
    /// Kept so that an import can be planned again. It goes when its draft closes.
    import_source in "import_sources" {
        #[sea_orm(primary_key, auto_increment = false)]
        pub draft_id: DraftId,
        pub digest: String,
        pub archive: Vec<u8>,
    }
);
