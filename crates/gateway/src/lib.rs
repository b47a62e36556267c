//! The HTTP edges for machines: MCP and OAuth.

pub mod mcp;
pub mod oauth;

mod cors;
pub mod webhooks;
