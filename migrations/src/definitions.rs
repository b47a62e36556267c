//! Roles, agents and skills, with their drafts and versions.

use sea_orm_migration::schema::*;

use crate::table::{NewTable, table};

#[rustfmt::skip]
pub fn tables() -> Vec<NewTable> {
    vec![
        table("roles", [uuid("id"), uuid("tenant_id"), integer("revision"), text("definition")])
            .key(&["id"]).index(&["tenant_id"]).within("tenant_id", "tenants"),

        table("system_agents", [
            text("key"), integer("version"), text("definition"),
        ]).key(&["key", "version"]),

        table("agents", [
            uuid("id"), uuid("tenant_id"), text_null("system_key"), integer("version"), text("definition"),
            boolean("disabled"), text_null("staff_block"), uuid_null("created_by"), big_integer("created_at"),
            big_integer_null("deleted_at"), text_null("former_limits"), text_null("based_on"),
        ]).key(&["id"]).index(&["tenant_id", "deleted_at"]).within("tenant_id", "tenants"),

        table("skills", [
            uuid("id"), uuid("tenant_id"), text("name"), text("description"), text("endpoint"), integer("version"),
        ]).key(&["id"]).unique(&["tenant_id", "name"]).within("tenant_id", "tenants"),

        table("drafts", [
            uuid("id"), uuid("tenant_id"), text("kind"), uuid("subject_id"), text("name"), uuid("author_id"),
            text("state"), integer("revision"), integer("base_version"), text("content"),
            big_integer("updated_at"), big_integer_null("submitted_at"), uuid_null("decided_by"), text_null("client"),
        ]).key(&["id"]).index(&["tenant_id", "state", "kind"]).index(&["tenant_id", "subject_id"])
            .index(&["tenant_id", "updated_at"]).within("tenant_id", "tenants"),

        table("draft_notes", [
            uuid("id"), uuid("draft_id"), uuid("author_id"), text_null("state"), text("text"), big_integer("at"),
        ]).key(&["id"]).index(&["draft_id"]).within("draft_id", "drafts"),

        table("versions", [
            uuid("tenant_id"), uuid("subject_id"), integer("number"), text("content"), uuid_null("draft_id"),
            uuid("author_id"), uuid("approver_id"), big_integer("published_at"),
        ]).key(&["tenant_id", "subject_id", "number"]).within("tenant_id", "tenants"),
    ]
}
