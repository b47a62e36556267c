//! The counts that every page of a tenant shows beside its links.

use plure_domain::{draft::SubjectKind, people::Standing};

use crate::{OpContext, Result, drafts, store::Key, writes};

/// What the caller could decide on now.
#[derive(Clone, Copy, Debug, Default)]
pub struct Waiting {
    /// Others' proposals. Imports wait with the agents.
    pub agents: u64,
    pub skills: u64,
    pub writes: u64,
    /// Other MCP servers', in quarantine.
    pub tools: u64,
}

pub async fn waiting(cx: &OpContext) -> Result<Waiting> {
    let mut waiting = Waiting::default();
    if cx.is(Standing::Administrator) {
        waiting.writes = writes::waiting(cx).await?;
        waiting.tools = cx.policy().await?.connections.in_quarantine() as u64;
    }
    for (Key(kind), count) in drafts::count_to_review(cx).await? {
        match kind {
            SubjectKind::Agent | SubjectKind::Import => waiting.agents += count as u64,
            SubjectKind::Skill => waiting.skills = count as u64,
        }
    }
    Ok(waiting)
}
