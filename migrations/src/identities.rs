//! Second factors, single sign-on and provisioning.

use sea_orm_migration::schema::*;

use crate::table::{NewTable, table};

#[rustfmt::skip]
pub fn tables() -> Vec<NewTable> {
    vec![
        table("second_factors", [uuid("user_id"), text("secret_sealed"), big_integer("last_step")])
            .key(&["user_id"]).within("user_id", "users"),

        table("recovery_codes", [uuid("user_id"), text("hash")]).key(&["user_id", "hash"]).within("user_id", "users"),

        table("sign_on_rules", [
            uuid("tenant_id"), boolean("requires_sign_on"), boolean("requires_second_factor"), text("mappings"),
        ]).key(&["tenant_id"]).within("tenant_id", "tenants"),

        table("identity_providers", [
            uuid("id"), uuid("tenant_id"), text("issuer"), text("client_id"), text("secret_sealed"),
            text("groups_claim"), boolean("admits_anyone"),
        ]).key(&["id"]).unique(&["tenant_id"]).within("tenant_id", "tenants"),

        table("identities", [
            uuid("id"), uuid("provider_id"), uuid("tenant_id"), uuid("user_id"), text("subject"), text("known_as"),
            text("group_keys"),
        ]).key(&["id"]).unique(&["provider_id", "subject"]).unique(&["tenant_id", "user_id"])
            .within("provider_id", "identity_providers").within("user_id", "users"),

        table("sign_on_attempts", [
            text("state"), uuid("provider_id"), uuid_null("linking"), text("next"), big_integer("expires_at"),
        ]).key(&["state"]).within("provider_id", "identity_providers"),

        table("scim_tokens", [
            uuid("tenant_id"), text("hash"), uuid("created_by"), big_integer("created_at"),
            big_integer_null("last_used_at"),
        ]).key(&["tenant_id"]).unique(&["hash"]).within("tenant_id", "tenants"),

        table("scim_users", [
            uuid("id"), uuid("tenant_id"), uuid("user_id"), text("name_key"), text_null("external_id"), text("email"),
            text("resource"), big_integer("created_at"), big_integer("updated_at"),
        ]).key(&["id"]).unique(&["tenant_id", "user_id"]).unique(&["tenant_id", "name_key"])
            .index(&["tenant_id", "external_id"]).index(&["tenant_id", "email"])
            .within("tenant_id", "tenants").within("user_id", "users"),

        table("scim_leavers", [uuid("tenant_id"), uuid("user_id"), text("external_id")])
            .key(&["tenant_id", "user_id"]).within("tenant_id", "tenants").within("user_id", "users"),

        table("scim_groups", [
            uuid("id"), uuid("tenant_id"), text("name"), text("name_key"), text_null("external_id"),
            big_integer("created_at"), big_integer("updated_at"),
        ]).key(&["id"]).unique(&["tenant_id", "name_key"]).within("tenant_id", "tenants"),

        table("scim_members", [uuid("group_id"), uuid("member_id")]).key(&["group_id", "member_id"])
            .index(&["member_id"]).within("group_id", "scim_groups").within("member_id", "scim_users"),
    ]
}
