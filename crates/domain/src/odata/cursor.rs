//! Paging. A next-page link is never followed: only its position is kept, and the request is built again.
//!
//! So neither a service's link nor a caller's cursor can lead to another table, company or host.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use sha2::{Digest, Sha256};
use url::form_urlencoded;

use super::{Outcome, Stop};

const POSITIONS: [&str; 2] = ["$skiptoken", "$skip"];
const DIGEST_LENGTH: usize = 6;

/// Makes and reads the cursors of one request.
pub struct Cursor([u8; 32]);

impl Cursor {
    pub fn of(path: &[String], options: &[(&'static str, String)]) -> Self {
        Self(Sha256::digest(serde_json::json!([path, options]).to_string()).into())
    }

    /// `None` if the link has no position.
    pub fn write(&self, next_link: &str) -> Option<String> {
        let (kind, position) = form_urlencoded::parse(next_link.split_once('?')?.1.as_bytes())
            .find_map(|(name, value)| Some((POSITIONS.iter().position(|known| *known == name)?, value)))?;
        Some(URL_SAFE_NO_PAD.encode([&self.0[..DIGEST_LENGTH], &[kind as u8], position.as_bytes()].concat()))
    }

    /// The option that leads to the cursor's page.
    pub fn read(&self, cursor: &str) -> Outcome<(&'static str, String)> {
        let read = || {
            let bytes = URL_SAFE_NO_PAD.decode(cursor).ok()?;
            let (&kind, position) = bytes.strip_prefix(&self.0[..DIGEST_LENGTH])?.split_first()?;
            Some((*POSITIONS.get(usize::from(kind))?, String::from_utf8(position.to_vec()).ok()?))
        };
        let advice = "`cursor`: it is not of this query. Send it with the same arguments as the call that gave it.";
        read().ok_or_else(|| Stop::Refused(advice.to_owned()))
    }
}
