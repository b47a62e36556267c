//! The one schema, for SQLite and PostgreSQL.
//!
//! Times are epoch milliseconds. JSON is kept in text columns, where it can hold any character on both databases.

mod api;
mod calls;
mod connections;
mod copilot;
mod definitions;
mod foundation;
mod grants;
mod identities;
mod knowledge;
mod people;
mod records;
mod runs;
mod staff;
mod table;
mod upstream;

use sea_orm_migration::MigrationTrait;
pub use sea_orm_migration::MigratorTrait;

pub struct Migrator;

impl MigratorTrait for Migrator {
    fn migrations() -> Vec<Box<dyn MigrationTrait>> {
        vec![
            Box::new(table::Tables("0001_foundation", foundation::tables)),
            Box::new(table::Tables("0002_definitions", definitions::tables)),
            Box::new(table::Tables("0003_records", records::tables)),
            Box::new(table::Tables("0004_people", people::tables)),
            Box::new(table::Tables("0005_staff", staff::tables)),
            Box::new(table::Tables("0006_grants", grants::tables)),
            Box::new(table::Tables("0007_calls", calls::tables)),
            Box::new(table::Tables("0008_connections", connections::tables)),
            Box::new(table::Tables("0009_upstream", upstream::tables)),
            Box::new(table::Tables("0010_runs", runs::tables)),
            Box::new(table::Tables("0011_api", api::tables)),
            Box::new(table::Tables("0012_knowledge", knowledge::tables)),
            Box::new(table::Tables("0013_identities", identities::tables)),
            Box::new(table::Tables("0014_copilot", copilot::tables)),
        ]
    }
}
