//! A key for the management API. It acts for one person, and never exceeds them.

use crate::{keyed, msg};

pub const NAME_LIMIT: usize = 100;
pub const DAYS: std::ops::RangeInclusive<i64> = 1..=365;
pub const KEYS_PER_PERSON: u64 = 20;

keyed! {
    /// What an administrator can add to a key. Any key reads.
    pub enum Permission {
        Create = "create_ai_agents" => msg!("Propose new agents"),
        Live = "live_ai_agents" => msg!("Read instructions, update, export and import"),
        Delete = "delete_ai_agents" => msg!("Delete and restore agents"),
    }
}
