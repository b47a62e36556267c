//! Links to memory and to the audit log.

use super::Paths;

impl Paths {
    pub fn memory(&self) -> String {
        self.under("memory")
    }

    pub fn audit(&self) -> String {
        self.under("audit")
    }
}
