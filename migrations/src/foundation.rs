//! The platform, its tenants, their people, and the audit log.

use sea_orm_migration::schema::*;

use crate::table::{NewTable, table};

#[rustfmt::skip]
pub fn tables() -> Vec<NewTable> {
    vec![
        table("platform", [
            integer("id"), big_integer("revision"), text_null("setup_token_hash"),
            boolean("email_enabled"), boolean("runner_enabled"), text("key_fingerprint"),
        ]).key(&["id"]),

        table("tenants", [
            uuid("id"), text("slug"), text("name"), boolean("is_sample"), big_integer("created_at"),
            text_null("suspension"), big_integer("revision"), big_integer("people_revision"),
            text("email_domains"), boolean("two_person"), uuid_null("two_person_off_asked_by"),
            integer("retention_days"), big_integer("memory_revision"),
        ]).key(&["id"]).unique(&["slug"]),

        table("users", [
            uuid("id"), text("email"), text("name"), text_null("password_hash"), text_null("language"),
            boolean("is_staff"), big_integer("created_at"), uuid("managed_by"),
        ]).key(&["id"]).unique(&["email", "managed_by"]).index(&["managed_by"]),

        table("memberships", [
            uuid("tenant_id"), uuid("user_id"), text("standing"), text("roles"), boolean("active"),
            big_integer("joined_at"),
        ]).key(&["tenant_id", "user_id"]).index(&["user_id"]).index(&["tenant_id", "active"])
            .within("tenant_id", "tenants").within("user_id", "users"),

        table("sessions", [
            text("id_hash"), uuid("user_id"), text("data"), big_integer("created_at"), big_integer("expires_at"),
        ]).key(&["id_hash"]).index(&["user_id"]).within("user_id", "users"),

        table("sign_in_attempts", [uuid("id"), text("key"), big_integer("at")]).key(&["id"]).index(&["key", "at"]),

        // `tenant_id` is no foreign key here: the platform has a chain too, under the nil id.
        table("audit_heads", [
            uuid("tenant_id"), big_integer("seq"), text("hash"), big_integer("at"),
            big_integer("pruned_seq"), text("pruned_hash"),
        ]).key(&["tenant_id"]),

        table("audit_log", [
            uuid("tenant_id"), big_integer("seq"), big_integer("at"),
            uuid_null("actor_id"), text("actor_name"), boolean("by_staff"),
            text("action"), text("outcome"), text("object_kind"), uuid_null("object_id"), text("object_name"),
            uuid_null("agent_id"), text_null("client"), text("details"), text("hash"),
        ]).key(&["tenant_id", "seq"]).index(&["tenant_id", "at", "seq"]),
    ]
}
