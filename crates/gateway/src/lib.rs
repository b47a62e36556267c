//! The HTTP edges for machines: MCP, OAuth and the management API.

pub mod mcp;
pub mod oauth;
pub mod rest;

mod cors;
pub mod webhooks;
