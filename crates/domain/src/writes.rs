//! Whether a write that access allows goes at once, waits for a person, or is refused.

use serde::{Deserialize, Serialize};

use crate::{connection::WriteMode, keyed, msg};

pub const VALID_HOURS: i64 = 72;
pub const WAITING_LIMIT: u64 = 500;
pub const REASON_LIMIT: usize = 1_000;

keyed! {
    /// A trigger's setting.
    pub enum Writes {
        Deny = "deny" => msg!("Deny"),
        RequireApproval = "require_approval" => msg!("Require approval"),
        Allow = "allow" => msg!("Allow"),
    }
}

keyed! {
    pub enum WriteState {
        Waiting = "waiting" => msg!("Waiting"),
        Sending = "sending" => msg!("Sending"),
        Done = "done" => msg!("Done"),
        Failed = "failed" => msg!("Failed"),
        Unknown = "unknown" => msg!("Outcome unknown"),
        Rejected = "rejected" => msg!("Rejected"),
        Expired = "expired" => msg!("Expired"),
        Cancelled = "cancelled" => msg!("Cancelled"),
    }
}

impl WriteState {
    pub fn is_settled(self) -> bool {
        !matches!(self, Self::Waiting | Self::Sending)
    }
}

/// On whose word a caller writes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "mandate", rename_all = "snake_case")]
pub enum Mandate {
    /// A person is at the client, or has confirmed a delegation with writes.
    Interactive,
    ReadOnly,
    /// The root of a run that nobody attends.
    Triggered {
        writes: Writes,
        emails_at_once: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WriteKind {
    /// In an outside system, whose connection has this mode.
    Record(WriteMode),
    Email,
    /// Memory and proposals, which never wait.
    Own,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Go,
    Hold,
    Refuse,
}

impl Mandate {
    pub fn verdict(self, kind: WriteKind) -> Verdict {
        use {Mandate::*, WriteKind::*};
        match (self, kind) {
            (Triggered { emails_at_once: true, .. }, Email) => Verdict::Go,
            (ReadOnly | Triggered { writes: Writes::Deny, .. }, _) => Verdict::Refuse,
            (_, Own) => Verdict::Go,
            // A run meets every approval that a person would. For email, that is their own client's question.
            (_, Record(WriteMode::Approval)) | (Triggered { .. }, Email) => Verdict::Hold,
            (Triggered { writes: Writes::RequireApproval, .. }, _) => Verdict::Hold,
            (Interactive | Triggered { writes: Writes::Allow, .. }, _) => Verdict::Go,
        }
    }
}
