//! The platform, its tenants, their people, and the audit log.

use std::collections::BTreeSet;

use plure_domain::{
    AgentId, RoleId, TenantId, UserId,
    people::{Language, Standing},
};
use uuid::Uuid;

use super::{Json, Key, entity};

entity!(
    /// One row.
    platform in "platform" {
        #[sea_orm(primary_key, auto_increment = false)]
        pub id: i32,
        /// Raised by any change that bears on access in every tenant.
        pub revision: i64,
        pub setup_token_hash: Option<String>,
        pub email_enabled: bool,
        pub runner_enabled: bool,
        /// Of the key with which this database's secrets are encrypted.
        pub key_fingerprint: String,
    }
);

entity!(tenant in "tenants" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: TenantId,
    pub slug: String,
    pub name: String,
    pub is_sample: bool,
    pub created_at: i64,
    /// Staff's reason, while it is suspended.
    pub suspension: Option<String>,
    /// Raised by any change that bears on access.
    pub revision: i64,
    /// Raised when its people change, who are the slow part of a policy to read.
    pub people_revision: i64,
    /// Raised by any change to its memory, other than a use count.
    pub memory_revision: i64,
    pub email_domains: Json<Vec<String>>,
    pub two_person: bool,
    pub two_person_off_asked_by: Option<UserId>,
    pub retention_days: i32,
});

entity!(user in "users" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: UserId,
    pub email: String,
    pub name: String,
    pub password_hash: Option<String>,
    /// Without one, the browser's language is used.
    pub language: Option<Key<Language>>,
    pub is_staff: bool,
    /// The tenant whose provider made it, or else the platform. An address is unique under each.
    pub managed_by: TenantId,
    pub created_at: i64,
});

entity!(membership in "memberships" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub tenant_id: TenantId,
    #[sea_orm(primary_key, auto_increment = false)]
    pub user_id: UserId,
    pub standing: Key<Standing>,
    pub roles: Json<BTreeSet<RoleId>>,
    pub active: bool,
    pub joined_at: i64,
});

entity!(session in "sessions" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id_hash: String,
    pub user_id: UserId,
    pub data: Json<std::collections::HashMap<String, serde_json::Value>>,
    pub created_at: i64,
    pub expires_at: i64,
});

entity!(sign_in_attempt in "sign_in_attempts" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: Uuid,
    pub key: String,
    pub at: i64,
});

entity!(
    /// The two ends of one chain: its last row, and the last row that retention removed.
    audit_head in "audit_heads" {
        #[sea_orm(primary_key, auto_increment = false)]
        pub tenant_id: TenantId,
        pub seq: i64,
        pub hash: String,
        pub at: i64,
        pub pruned_seq: i64,
        pub pruned_hash: String,
    }
);

entity!(
    /// Its columns are plain text, so that an altered row can still be read and reported.
    audit_row in "audit_log" {
        #[sea_orm(primary_key, auto_increment = false)]
        pub tenant_id: TenantId,
        #[sea_orm(primary_key, auto_increment = false)]
        pub seq: i64,
        pub at: i64,
        pub actor_id: Option<UserId>,
        pub actor_name: String,
        pub by_staff: bool,
        pub action: String,
        pub outcome: String,
        pub object_kind: String,
        pub object_id: Option<Uuid>,
        pub object_name: String,
        pub agent_id: Option<AgentId>,
        pub client: Option<String>,
        /// A JSON object.
        pub details: String,
        pub hash: String,
    }
);
