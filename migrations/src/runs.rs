//! Models, triggers, runs with their steps, and the agents that are paused.

use sea_orm_migration::schema::*;

use crate::table::{NewTable, table};

#[rustfmt::skip]
pub fn tables() -> Vec<NewTable> {
    vec![
        table("models", [
            uuid("id"), integer("revision"), text("definition"), boolean("is_default"), text_null("key_sealed"),
        ]).key(&["id"]),

        table("agent_pauses", [uuid("agent_id"), uuid("tenant_id")])
            .key(&["agent_id"]).index(&["tenant_id"]).within("agent_id", "agents"),

        table("triggers", [
            uuid("id"), uuid("tenant_id"), uuid("agent_id"), uuid("user_id"), uuid("owner_id"), integer("revision"),
            text("definition"), boolean("enabled"), text_null("secret_hash"), big_integer_null("next_run_at"),
            uuid_null("secret_by"), big_integer_null("ended_at"),
        ]).key(&["id"]).index(&["tenant_id"]).index(&["agent_id"]).index(&["next_run_at"]).within("agent_id", "agents"),

        // A run outlives its trigger, its agent and its model, so it keeps their names and has no key to them.
        table("runs", [
            uuid("id"), uuid("tenant_id"), uuid("user_id"), uuid("agent_id"), text("agent_name"), uuid("root_id"),
            uuid_null("parent_id"), text("kind"), uuid_null("trigger_id"), text_null("firing"), text("source"),
            text("title"), text("terms"), big_integer("budget"), big_integer("created_at"),
            text("state"), text_null("stop"), text("detail"), text("partial"), big_integer("lease"),
            big_integer_null("due_at"), uuid_null("awaits"), big_integer_null("ended_at"), big_integer("logged"),
            big_integer("steps"), big_integer("refusals"), big_integer("tokens"), big_integer("cost"),
            big_integer("reserved"),
        ]).key(&["id"]).index(&["user_id", "created_at"]).index(&["root_id"])
            .index(&["tenant_id", "due_at"]).index(&["user_id", "due_at"])
            // With all that the list is filtered by, so that counting and paging it read no row.
            .index(&["tenant_id", "created_at", "id", "parent_id", "agent_id", "trigger_id", "user_id", "state", "kind"])
            .index(&["trigger_id", "created_at"]).unique(&["trigger_id", "firing"]).index(&["due_at"])
            .within("tenant_id", "tenants"),

        table("run_steps", [
            uuid("run_id"), big_integer("seq"), big_integer("at"), text_null("brief_sealed"), text("step_sealed"),
        ]).key(&["run_id", "seq"]).within("run_id", "runs"),
    ]
}
