//! The HTTP edges for machines: MCP, OAuth, the management API, SCIM and webhooks.

pub mod mcp;
pub mod oauth;
pub mod rest;
pub mod scim;
pub mod webhooks;

mod cors;
mod headers;

pub use headers::bearer;
