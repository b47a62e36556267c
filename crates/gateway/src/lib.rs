//! The HTTP edges for machines: MCP and OAuth.

pub mod oauth;

mod cors;
