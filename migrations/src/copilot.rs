//! Agents' packages for Microsoft 365 Copilot.

use sea_orm_migration::schema::*;

use crate::table::{NewTable, table};

#[rustfmt::skip]
pub fn tables() -> Vec<NewTable> {
    vec![
        table("copilot_packages", [
            uuid("id"), uuid("tenant_id"), uuid("agent_id"), text("endpoint"), text("client_id"), text("tools"),
            text("registration_id"), integer("downloads"), big_integer_null("downloaded_at"), text_null("digest"),
        ]).key(&["id"]).unique(&["agent_id", "endpoint"]).unique(&["client_id"])
            .within("tenant_id", "tenants").within("agent_id", "agents").within("client_id", "clients"),
    ]
}
