//! Other MCP servers: their stored tools, and sign-ins to them.

use sea_orm_migration::schema::*;

use crate::table::{NewTable, table};

#[rustfmt::skip]
pub fn tables() -> Vec<NewTable> {
    vec![
        table("tool_lists", [uuid("connection_id"), big_integer("revision"), text("entries")])
            .key(&["connection_id"]).within("connection_id", "connections"),

        // Apart from the lists, which may be large and seldom change.
        table("tool_readings", [
            uuid("connection_id"), big_integer_null("read_at"), big_integer("due_at"), boolean("notifies"),
        ]).key(&["connection_id"]).within("connection_id", "connections"),

        // `holder_id` is no foreign key: a shared sign-in has the nil id.
        table("server_sign_ins", [
            uuid("id"), uuid("connection_id"), uuid("holder_id"), text("recipient"), text("tokens_sealed"),
            text("made_by"), big_integer("made_at"), big_integer("renewals"), big_integer("renewing_until"),
        ]).key(&["id"]).unique(&["connection_id", "holder_id"]).within("connection_id", "connections"),

        table("server_secret_bindings", [uuid("connection_id"), text("origin")])
            .key(&["connection_id"]).within("connection_id", "connections"),

        table("server_sign_in_attempts", [
            uuid("id"), uuid("connection_id"), uuid("user_id"), text("state_hash"), text("recipient"),
            text("kept_sealed"), big_integer("expires_at"),
        ]).key(&["id"]).index(&["user_id"]).within("connection_id", "connections").within("user_id", "users"),
    ]
}
