//! The MCP endpoints, through their real router and a migrated database.

mod access;
mod admission;
mod audit;
mod bad_input;
mod bodies;
mod client;
#[path = "../../../service/tests/service/damage.rs"]
mod damage;
mod email;
mod erp;
mod hand_off;
mod knowledge;
mod memory;
mod notices;
mod plain;
mod proposals;
mod rest;
mod runs;
mod scim;
mod selection;
mod site;
mod staff;
#[allow(dead_code, reason = "shared with the service's tests")]
#[path = "../../../service/tests/service/support.rs"]
mod support;
mod upstream;
