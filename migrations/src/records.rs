//! Memory, the count of agents' email, and the index behind the audit log's filters.

use sea_orm_migration::schema::*;

use crate::table::{NewTable, table};

#[rustfmt::skip]
pub fn tables() -> Vec<NewTable> {
    vec![
        table("memory_entries", [
            uuid("id"), uuid("tenant_id"), text("key"), text("content"), text("kind"), text("area"),
            uuid_null("owner_id"), text("tags"), boolean("disabled"), text("source"), big_integer("use_count"),
            big_integer_null("last_used_at"), integer("revision"), big_integer("updated_at"), text("updated_by"),
            big_integer_null("deleted_at"), text("sort_key"), text("search_text"),
        ]).key(&["id"]).index(&["tenant_id", "deleted_at", "sort_key", "id"])
            .index(&["tenant_id", "owner_id", "deleted_at"]).within("tenant_id", "tenants"),

        table("memory_history", [
            uuid("entry_id"), integer("revision"), text("entry"), text("source"), big_integer("replaced_at"),
            text("replaced_by"),
        ]).key(&["entry_id", "revision"]).within("entry_id", "memory_entries"),

        table("agent_emails", [uuid("id"), uuid("tenant_id"), big_integer("at")])
            .key(&["id"]).index(&["tenant_id", "at"]).within("tenant_id", "tenants"),

        table("audit_index", [uuid("tenant_id"), text("facet"), text("value"), big_integer("block"), blob("members")])
            .key(&["tenant_id", "facet", "value", "block"]),
    ]
}
