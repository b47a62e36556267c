//! The HTTP edges for machines: MCP, OAuth and the management API.

pub mod mcp;
pub mod oauth;
pub mod rest;
pub mod scim;

mod cors;
pub mod webhooks;
