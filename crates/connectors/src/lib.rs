//! Everything that calls out of the server.

pub mod erp;
pub mod http;
pub mod mcp;
pub mod models;
pub mod oidc;
pub mod smtp;

mod network;
