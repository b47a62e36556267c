//! The settings of a connection to another MCP server.

use serde::{Deserialize, Serialize};

use crate::Problems;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct McpSettings {
    pub url: String,
}

impl McpSettings {
    pub fn address(&self) -> String {
        self.url.clone()
    }

    pub fn recipient(&self) -> String {
        self.address()
    }

    pub fn needs_secret(&self) -> bool {
        false
    }

    pub fn tidy(&mut self) -> Problems {
        let mut problems = Problems::default();
        problems.check_address("url", &mut self.url);
        problems
    }
}
