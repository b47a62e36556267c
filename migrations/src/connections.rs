//! Links to outside systems, and the writes that wait to go there.

use sea_orm_migration::schema::*;

use crate::table::{NewTable, table};

#[rustfmt::skip]
pub fn tables() -> Vec<NewTable> {
    vec![
        table("connections", [
            uuid("id"), uuid("tenant_id"), integer("revision"), text("definition"), text_null("secret_sealed"),
            boolean("disabled"), big_integer_null("worked_at"),
            big_integer_null("failed_at"), text_null("last_error"),
        ]).key(&["id"]).index(&["tenant_id"]).within("tenant_id", "tenants"),

        table("held_writes", [
            uuid("id"), uuid("tenant_id"), uuid("user_id"), uuid_null("grant_id"), uuid_null("run_id"),
            uuid_null("connection_id"), text("origin"), text("tool"), text("summary"), text("request_sealed"),
            text("fingerprint"), text("state"), big_integer("created_at"), big_integer("expires_at"),
            text_null("decided_by"), big_integer_null("decided_at"), text("reason"), text_null("result_sealed"),
        ]).key(&["id"]).index(&["tenant_id", "state", "expires_at"]).index(&["tenant_id", "created_at"])
            .within("tenant_id", "tenants"),
    ]
}
