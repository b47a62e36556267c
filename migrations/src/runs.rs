//! Models, and the runs that use them.

use sea_orm_migration::schema::*;

use crate::table::{NewTable, table};

#[rustfmt::skip]
pub fn tables() -> Vec<NewTable> {
    vec![table("models", [uuid("id"), text("provider"), text("model"), text("label"), boolean("for_agents")]).key(&["id"])]
}
