//! A connection: a tenant's link to an outside system.

mod all;
pub mod erp;
pub mod upstream;

pub use all::{Connections, Server};
use serde::{Deserialize, Serialize};

use crate::{ConnectionId, Problems, area::Endpoint, keyed, msg};

pub const NAME_LIMIT: usize = 100;
pub const SECRET_LIMIT: usize = 8_000;
/// Each server is a column of `Scopes`.
pub const SERVERS_LIMIT: usize = 50;

keyed! {
    /// What becomes of a write that access allows.
    pub enum WriteMode {
        Approval = "approval" => msg!("Wait for approval"),
        Allow = "allow" => msg!("Allow"),
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "system", rename_all = "snake_case")]
pub enum Target {
    BusinessCentral(erp::BusinessCentralSettings),
    Dataverse(erp::DataverseSettings),
    Mcp(upstream::McpSettings),
}

/// It holds no secret.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ConnectionDefinition {
    pub name: String,
    pub writes: WriteMode,
    pub target: Target,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Connection {
    pub id: ConnectionId,
    /// Raised by every edit, so that a stale tab is noticed and what was cached for it is dropped.
    pub revision: i32,
    pub disabled: bool,
    pub has_secret: bool,
    pub definition: ConnectionDefinition,
}

impl Target {
    pub fn endpoint(&self) -> Endpoint {
        match self {
            Self::BusinessCentral(_) => Endpoint::Bc,
            Self::Dataverse(_) => Endpoint::Crm,
            Self::Mcp(_) => Endpoint::Mcp,
        }
    }

    /// Where the system is, as people would recognize it.
    pub fn address(&self) -> String {
        match self {
            Self::BusinessCentral(settings) => settings.address(),
            Self::Dataverse(settings) => settings.address(),
            Self::Mcp(settings) => settings.address(),
        }
    }

    /// All that decides who receives the secret, or a token got with it. A secret never follows a change of this.
    pub fn recipient(&self) -> String {
        match self {
            Self::BusinessCentral(settings) => settings.recipient(),
            Self::Dataverse(settings) => settings.recipient(),
            Self::Mcp(settings) => settings.recipient(),
        }
    }

    pub fn needs_secret(&self) -> bool {
        match self {
            Self::BusinessCentral(_) | Self::Dataverse(_) => true,
            Self::Mcp(settings) => settings.needs_secret(),
        }
    }

    fn tidy(&mut self) -> Problems {
        match self {
            Self::BusinessCentral(settings) => settings.tidy(),
            Self::Dataverse(settings) => settings.tidy(),
            Self::Mcp(settings) => settings.tidy(),
        }
    }
}

impl ConnectionDefinition {
    pub fn tidy(&mut self) -> Problems {
        let mut problems = Problems::default();
        problems.check_name("name", &mut self.name, NAME_LIMIT);
        problems.extend(self.target.tidy());
        problems
    }
}

impl Connection {
    pub fn name(&self) -> &str {
        &self.definition.name
    }

    pub fn endpoint(&self) -> Endpoint {
        self.definition.target.endpoint()
    }
}

/// Whether what is sent there is encrypted, or stays on this machine.
pub fn is_protected(url: &url::Url) -> bool {
    let is_local = match url.host() {
        Some(url::Host::Ipv4(address)) => address.is_loopback(),
        Some(url::Host::Ipv6(address)) => address.is_loopback(),
        _ => url.host_str() == Some("localhost"),
    };
    url.scheme() == "https" || (url.scheme() == "http" && is_local)
}

impl Problems {
    /// An address to which a secret may be sent. Whether it is public is known only when it is called.
    pub fn check_address(&mut self, field: &str, text: &mut String) {
        self.check_address_that(is_protected, field, text);
    }

    fn check_address_that(&mut self, fits: fn(&url::Url) -> bool, field: &str, text: &mut String) {
        let parsed = url::Url::parse(text.trim()).ok().filter(fits);
        match parsed {
            None => self.add(field, msg!("Write a full address, starting with https://.")),
            Some(url) if !url.username().is_empty() || url.password().is_some() => {
                self.add(field, msg!("Leave the user name and password out of the address."));
            }
            Some(url) => *text = url.into(),
        }
    }
}
