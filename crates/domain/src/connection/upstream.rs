//! The settings of a connection to another MCP server.

use serde::{Deserialize, Serialize};

use crate::{
    Keyed, Problems, keyed, msg,
    text::{fold, slug},
};

/// It leaves most of a name's 64 characters to the tool.
pub const PREFIX_LIMIT: usize = 20;
/// What the built-in tools' names start with.
const RESERVED_PREFIXES: [&str; 5] = ["ai", "bc", "crm", "plure", "select"];
/// The transport's own.
const RESERVED_HEADERS: [&str; 7] =
    ["accept", "connection", "content-", "host", "last-event-id", "mcp-", "transfer-encoding"];

keyed! {
    /// What becomes of a change to the server's tools that passes screening.
    pub enum Mode {
        Dynamic = "dynamic" => msg!("Dynamic"),
        Pinned = "pinned" => msg!("Pinned"),
    }
}

keyed! {
    pub enum Auth {
        None = "none" => msg!("No credential"),
        Bearer = "bearer" => msg!("Bearer token"),
        Header = "header" => msg!("Key in a header"),
        SharedOAuth = "oauth_shared" => msg!("OAuth, one shared sign-in"),
        PersonalOAuth = "oauth_personal" => msg!("OAuth, each person's own sign-in"),
    }
}

impl Auth {
    pub fn is_oauth(self) -> bool {
        matches!(self, Self::SharedOAuth | Self::PersonalOAuth)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct McpSettings {
    pub url: String,
    /// What its tools' names start with. It never changes, since agents list tools by name.
    pub prefix: String,
    pub mode: Mode,
    pub auth: Auth,
    /// The name of the header that carries the key.
    pub header: String,
    /// Empty where the server registers clients itself. The connection's secret is this client's.
    pub client_id: String,
    /// Empty for those that the server names.
    pub scopes: String,
}

impl McpSettings {
    pub fn address(&self) -> String {
        self.url.clone()
    }

    pub fn recipient(&self) -> String {
        format!("{} {} {}", self.url, self.auth.key(), self.client_id)
    }

    pub fn needs_secret(&self) -> bool {
        matches!(self.auth, Auth::Bearer | Auth::Header)
    }

    pub fn tidy(&mut self) -> Problems {
        let mut problems = Problems::default();
        match self.auth {
            // Servers inside a cluster often have neither a credential nor a certificate.
            Auth::None => {
                problems.check_address_that(|url| matches!(url.scheme(), "http" | "https"), "url", &mut self.url)
            }
            _ => problems.check_address("url", &mut self.url),
        }
        if let Some(name) = credential_in(&self.url) {
            let message = msg!(
                "An address is shown and logged, so it cannot hold “{name}”. Send that as a token or in a header.",
                name = name
            );
            problems.add("url", message);
        }
        if !self.auth.is_oauth() {
            (self.client_id, self.scopes) = Default::default();
        }
        problems.check_line("client_id", &mut self.client_id, 500);
        problems.check_line("scopes", &mut self.scopes, 2_000);

        self.header = if self.auth == Auth::Header { self.header.trim().to_owned() } else { String::new() };
        let is_plain = self.header.bytes().all(|c| c.is_ascii_alphanumeric() || b"-_".contains(&c));
        if self.auth == Auth::Header && !(is_plain && (1..=100).contains(&self.header.len())) {
            problems.add("header", msg!("Write the header's name alone, such as X-API-Key."));
        } else if RESERVED_HEADERS.iter().any(|reserved| fold(&self.header).starts_with(reserved)) {
            problems.add("header", msg!("The protocol itself uses this header."));
        }
        problems
    }

    /// For a new connection. Left blank, the prefix is made from its `name`.
    pub(super) fn choose_prefix(&mut self, name: &str, taken: &[&str]) -> Problems {
        let is_free = |prefix: &str| !RESERVED_PREFIXES.contains(&prefix) && !taken.contains(&prefix);
        self.prefix = self.prefix.trim().trim_end_matches('_').to_ascii_lowercase();
        if self.prefix.is_empty() {
            let stem = stem_of(name);
            let mut choices = (1..).map(|number| if number == 1 { stem.clone() } else { format!("{stem}-{number}") });
            self.prefix = choices.find(|choice| is_free(choice)).unwrap_or_default();
        }
        let is_plain = self.prefix.starts_with(|c: char| c.is_ascii_lowercase())
            && self.prefix.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'-');
        if !is_plain || self.prefix.len() > PREFIX_LIMIT {
            let message = msg!("Use up to {limit} letters, digits and hyphens, a letter first.", limit = PREFIX_LIMIT);
            Problems::of("prefix", message)
        } else if !is_free(&self.prefix) {
            Problems::of("prefix", msg!("Other tools' names already start with this. Choose another."))
        } else {
            Problems::default()
        }
    }
}

/// The first name in the query that suggests a credential.
fn credential_in(address: &str) -> Option<String> {
    const ENDINGS: [&str; 8] = ["key", "token", "secret", "password", "auth", "authorization", "sig", "signature"];
    let url = url::Url::parse(address).ok()?;
    url.query_pairs()
        .map(|(name, _)| name.into_owned())
        .find(|name| ENDINGS.iter().any(|ending| fold(name).ends_with(ending)))
}

/// It leaves room for a number.
fn stem_of(name: &str) -> String {
    let mut stem = slug(name).trim_start_matches(|c: char| !c.is_ascii_lowercase()).to_owned();
    stem.truncate(PREFIX_LIMIT - 3);
    if stem.is_empty() { "server".to_owned() } else { stem.trim_end_matches('-').to_owned() }
}
