//! The HTTP edges for machines: MCP and OAuth.
