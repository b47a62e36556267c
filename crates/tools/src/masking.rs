//! What people are shown of a call that a run has stored whole.

use crate::Toolbox;

impl Toolbox {
    /// Arguments or a result of `tool`, with what the audit log would mask.
    pub fn masked(&self, tool: &str, text: &str) -> String {
        let tool = self.tools.iter().find(|known| known.name == tool);
        plure_domain::run::masked(text, |value| tool.iter().for_each(|tool| (tool.mask)(value)))
    }
}
