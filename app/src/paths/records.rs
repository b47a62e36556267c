//! Links to memory and to the audit log.

use plure_domain::{AgentId, MemoryId};

use super::Paths;

pub const PLATFORM_AUDIT: &str = "/platform/audit";

impl Paths {
    pub fn memory(&self) -> String {
        self.under("memory")
    }

    pub fn memory_entry(&self, id: MemoryId) -> String {
        self.under(format_args!("memory/{id}"))
    }

    pub fn deleted_memory(&self) -> String {
        self.under("memory/deleted")
    }

    pub fn memory_import(&self) -> String {
        self.under("memory/import")
    }

    /// `extension` is `json` or `csv`.
    pub fn memory_file(&self, extension: &str) -> String {
        self.under(format_args!("memory.{extension}"))
    }

    pub fn activity(&self, agent: AgentId) -> String {
        format!("{}/activity", self.agent(agent))
    }

    pub fn audit(&self) -> String {
        self.under("audit")
    }
}

/// `log` is the path of a tenant's audit log, or the platform's.
pub fn audit_row(log: &str, seq: i64) -> String {
    format!("{log}/{seq}")
}

/// `extension` is `jsonl` or `csv`.
pub fn audit_file(log: &str, extension: &str) -> String {
    format!("{log}.{extension}")
}
