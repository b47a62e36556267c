//! Second factors, single sign-on and provisioning.

use std::collections::BTreeSet;

use plure_domain::{TenantId, UserId, scim::Resource, sign_on::Mapping};
use uuid::Uuid;

use super::{Json, entity};
use crate::vault::Sealed;

entity!(second_factor in "second_factors" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub user_id: UserId,
    pub secret_sealed: Sealed,
    /// The half minute of the last code that was accepted. No code works twice.
    pub last_step: i64,
});

entity!(recovery_code in "recovery_codes" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub user_id: UserId,
    #[sea_orm(primary_key, auto_increment = false)]
    pub hash: String,
});

entity!(sign_on_rule in "sign_on_rules" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub tenant_id: TenantId,
    pub requires_sign_on: bool,
    pub requires_second_factor: bool,
    pub mappings: Json<Vec<Mapping>>,
});

entity!(
    /// Another issuer or client is another row, so the identities of the old one go with it.
    identity_provider in "identity_providers" {
        #[sea_orm(primary_key, auto_increment = false)]
        pub id: Uuid,
        pub tenant_id: TenantId,
        pub issuer: String,
        pub client_id: String,
        pub secret_sealed: Sealed,
        pub groups_claim: String,
        pub admits_anyone: bool,
    }
);

entity!(identity in "identities" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: Uuid,
    pub provider_id: Uuid,
    pub tenant_id: TenantId,
    pub user_id: UserId,
    pub subject: String,
    /// What their last token proved: the subject, Entra's object id, and a verified address.
    pub known_as: Json<BTreeSet<String>>,
    /// The groups in their last token.
    pub group_keys: Json<BTreeSet<String>>,
});

entity!(
    /// A browser that has been sent to the provider, and has not come back yet.
    sign_on_attempt in "sign_on_attempts" {
        #[sea_orm(primary_key, auto_increment = false)]
        pub state: String,
        pub provider_id: Uuid,
        /// The account whose owner asked to link it.
        pub linking: Option<UserId>,
        pub next: String,
        pub expires_at: i64,
    }
);

entity!(scim_token in "scim_tokens" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub tenant_id: TenantId,
    pub hash: String,
    pub created_by: UserId,
    pub created_at: i64,
    pub last_used_at: Option<i64>,
});

entity!(scim_user in "scim_users" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: Uuid,
    pub tenant_id: TenantId,
    pub user_id: UserId,
    /// Of its `userName`.
    pub name_key: String,
    pub external_id: Option<String>,
    pub email: String,
    /// As it was sent, less what the server sets.
    pub resource: Json<Resource>,
    pub created_at: i64,
    pub updated_at: i64,
});

entity!(
    /// Someone whom the directory has deleted.
    scim_leaver in "scim_leavers" {
        #[sea_orm(primary_key, auto_increment = false)]
        pub tenant_id: TenantId,
        #[sea_orm(primary_key, auto_increment = false)]
        pub user_id: UserId,
        pub external_id: String,
    }
);

entity!(scim_group in "scim_groups" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: Uuid,
    pub tenant_id: TenantId,
    pub name: String,
    pub name_key: String,
    pub external_id: Option<String>,
    pub created_at: i64,
    pub updated_at: i64,
});

entity!(scim_member in "scim_members" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub group_id: Uuid,
    #[sea_orm(primary_key, auto_increment = false)]
    pub member_id: Uuid,
});
