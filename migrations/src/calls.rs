//! What AI clients keep between calls.

use sea_orm_migration::schema::*;

use crate::table::{NewTable, table};

#[rustfmt::skip]
pub fn tables() -> Vec<NewTable> {
    vec![
        table("mcp_sessions", [text("id_hash"), uuid("grant_id"), text_null("selection"), big_integer("expires_at")])
            .key(&["id_hash"]).index(&["grant_id", "expires_at"]).within("grant_id", "grants"),
    ]
}
