//! What belongs to Plur-e staff and to no tenant.

use sea_orm_migration::schema::*;

use crate::table::{NewTable, table};

#[rustfmt::skip]
pub fn tables() -> Vec<NewTable> {
    vec![
        table("platform_agents", [
            uuid("id"), integer("revision"), text("definition"), boolean("disabled"), big_integer("updated_at"),
        ]).key(&["id"]),
    ]
}
