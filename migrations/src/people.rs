//! Invitations, password resets, imports that await their confirmation, and background jobs.

use sea_orm_migration::schema::*;

use crate::table::{NewTable, table};

#[rustfmt::skip]
pub fn tables() -> Vec<NewTable> {
    vec![
        table("invitations", [
            uuid("id"), uuid("tenant_id"), text("email"), text("name"), text("folded"), text("standing"),
            text("roles"), text("language"), uuid_null("invited_by"), text("inviter_name"), text("delivery"),
            big_integer("expires_at"),
        ]).key(&["id"]).unique(&["tenant_id", "email"]).within("tenant_id", "tenants"),

        table("invitation_links", [text("token_hash"), uuid("invitation_id")])
            .key(&["token_hash"]).index(&["invitation_id"]).within("invitation_id", "invitations"),

        table("password_resets", [text("token_hash"), uuid("user_id"), big_integer("expires_at")])
            .key(&["token_hash"]).index(&["user_id"]).within("user_id", "users"),

        table("people_imports", [
            uuid("id"), uuid("tenant_id"), uuid("user_id"), text("file_name"), text("content"),
            big_integer("created_at"),
        ]).key(&["id"]).within("tenant_id", "tenants").within("user_id", "users"),

        table("jobs", [
            uuid("id"), text("task"), integer("priority"), integer("attempts"), big_integer("created_at"),
            big_integer("due_at"),
        ]).key(&["id"]).index(&["priority", "due_at"]),
    ]
}
