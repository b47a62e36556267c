//! Links to the pages about the management API, export and import.

use plure_domain::AgentId;

use super::{Paths, with_query};

pub const API_REFERENCE: &str = "/v1/docs";
pub const API_DOCUMENT: &str = "/v1/openapi.json";

impl Paths {
    pub fn api_keys(&self) -> String {
        self.under("settings/api-keys")
    }

    pub fn transfer(&self) -> String {
        self.under("agents/transfer")
    }

    /// Of `root` and its descendants, or of the whole tenant.
    pub fn definitions_file(&self, root: Option<AgentId>) -> String {
        with_query(&self.under("agents/export.zip"), root.map(|id| ("agent", id.to_string())))
    }
}
