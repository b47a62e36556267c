//! AI clients, what people have granted them, and the codes and tokens that stand for a grant.

use sea_orm_migration::schema::*;

use crate::table::{NewTable, table};

#[rustfmt::skip]
pub fn tables() -> Vec<NewTable> {
    vec![
        table("clients", [
            text("id"), text("registration"), text("name"), text("redirect_uris"), text_null("secret_hash"),
            uuid_null("tenant_id"), big_integer("created_at"), big_integer_null("fresh_until"),
            big_integer_null("expires_at"),
        ]).key(&["id"]).index(&["tenant_id"]).within("tenant_id", "tenants"),

        // `tenant_id` is no foreign key here or below: a grant for `/super` has the platform's nil id.
        table("grants", [
            uuid("id"), uuid("user_id"), text_null("client_id"), text("client_name"), text("resource"),
            uuid("tenant_id"), uuid_null("agent_id"), boolean("pinned"), text_null("selection"),
            big_integer("created_at"), big_integer("expires_at"), big_integer_null("first_used_at"),
            big_integer_null("last_used_at"), big_integer_null("revoked_at"),
        ]).key(&["id"]).index(&["user_id"]).index(&["client_id"]).within("user_id", "users"),

        table("grant_tenants", [uuid("grant_id"), uuid("tenant_id")])
            .key(&["grant_id", "tenant_id"]).index(&["tenant_id"]).within("grant_id", "grants"),

        table("access_tokens", [text("hash"), uuid("grant_id"), big_integer("expires_at")])
            .key(&["hash"]).index(&["grant_id"]).within("grant_id", "grants"),

        table("refresh_tokens", [
            text("hash"), uuid("grant_id"), big_integer("expires_at"), big_integer_null("spent_at"),
        ]).key(&["hash"]).index(&["grant_id"]).within("grant_id", "grants"),

        table("authorization_codes", [
            text("hash"), uuid("grant_id"), text("redirect_uri"), text("challenge"), big_integer("expires_at"),
            boolean("spent"),
        ]).key(&["hash"]).index(&["grant_id"]).within("grant_id", "grants"),
    ]
}
