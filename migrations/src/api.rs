//! The management API's keys and confirm tokens, and the files of imports that are still open.

use sea_orm_migration::schema::*;

use crate::table::{NewTable, table};

#[rustfmt::skip]
pub fn tables() -> Vec<NewTable> {
    vec![
        table("api_keys", [
            uuid("id"), uuid("tenant_id"), uuid("user_id"), text("name"), text("token_hash"), text("ending"),
            text("permissions"), big_integer("expires_at"), big_integer_null("last_used_at"),
        ]).key(&["id"]).unique(&["token_hash"]).index(&["tenant_id", "user_id"])
            .within("tenant_id", "tenants").within("user_id", "users"),

        table("api_confirmations", [
            text("token_hash"), uuid("key_id"), text("request_digest"), text("gains_digest"), uuid("seed"),
            big_integer("expires_at"),
        ]).key(&["token_hash"]).index(&["key_id", "expires_at"]).within("key_id", "api_keys"),

        table("import_sources", [uuid("draft_id"), text("digest"), blob("archive")])
            .key(&["draft_id"]).within("draft_id", "drafts"),
    ]
}
