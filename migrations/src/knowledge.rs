//! Agents' knowledge: each entry, its bytes, and the passages that were taken from them.

use sea_orm_migration::schema::*;

use crate::table::{NewTable, table};

#[rustfmt::skip]
pub fn tables() -> Vec<NewTable> {
    vec![
        table("knowledge_entries", [
            uuid("id"), uuid("tenant_id"), uuid("knowledge_id"), text("title"), text("kind"), big_integer("size"),
            text("status"), integer("passages"), integer("pages"), integer("attempts"), big_integer_null("due_at"),
            big_integer("needed_at"), big_integer("index_size"),
        ]).key(&["id"]).unique(&["tenant_id", "knowledge_id"]).index(&["due_at"]).within("tenant_id", "tenants"),

        table("knowledge_parts", [uuid("entry_id"), integer("number"), blob("bytes")])
            .key(&["entry_id", "number"]).within("entry_id", "knowledge_entries"),

        table("knowledge_passages", [uuid("entry_id"), integer("number"), integer_null("page"), text("text")])
            .key(&["entry_id", "number"]).within("entry_id", "knowledge_entries"),
    ]
}
