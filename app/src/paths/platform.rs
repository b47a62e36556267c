//! Links into the staff's area.

pub const PLATFORM: &str = "/platform";
