//! How a tenant's people must sign in, its identity provider, and the roles that the provider's groups give.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use url::Url;

use crate::{Message, Problems, RoleId, connection::is_protected, msg, people::Standing, text::name_key};

pub const SETTING_LIMIT: usize = 500;
pub const MAPPINGS_LIMIT: usize = 500;
pub const DEFAULT_GROUPS_CLAIM: &str = "groups";

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Rules {
    pub requires_sign_on: bool,
    pub requires_second_factor: bool,
}

/// What someone who came with a password must do before a tenant, or the platform, opens.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gate {
    SignOn,
    SecondFactor,
}

impl Rules {
    /// An administrator's password works whatever the rules, with a second factor, so that a provider that is
    /// broken or gone locks nobody out of mending it.
    pub fn gate(self, standing: Standing, has_second_factor: bool) -> Option<Gate> {
        if self.requires_sign_on && standing < Standing::Administrator {
            Some(Gate::SignOn)
        } else {
            ((self.requires_sign_on || self.requires_second_factor) && !has_second_factor).then_some(Gate::SecondFactor)
        }
    }
}

impl Gate {
    pub fn reason(self, place: &str) -> Message {
        match self {
            Self::SignOn => msg!("{name} requires single sign-on.", name = place),
            Self::SecondFactor => msg!("{name} requires a second factor.", name = place),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Provider {
    /// Exactly as the provider writes it in its tokens.
    pub issuer: String,
    pub client_id: String,
    pub groups_claim: String,
    /// Whether someone whom the tenant does not know yet becomes a member by signing in.
    pub admits_anyone: bool,
}

impl Provider {
    pub fn tidy(&mut self) -> Problems {
        let mut problems = Problems::default();
        self.issuer = self.issuer.trim().trim_end_matches("/.well-known/openid-configuration").to_owned();
        problems.check_line("issuer", &mut self.issuer, SETTING_LIMIT);
        let is_plain = |url: Url| {
            is_protected(&url) && url.authority().find('@').is_none() && url.query().or(url.fragment()).is_none()
        };
        if !Url::parse(&self.issuer).is_ok_and(is_plain) {
            let example = "https://login.microsoftonline.com/DIRECTORY-ID/v2.0";
            problems.add("issuer", msg!("Enter an https address, such as {example}.", example = example));
        }
        problems.check_name("client_id", &mut self.client_id, SETTING_LIMIT);
        problems.check_name("groups_claim", &mut self.groups_claim, SETTING_LIMIT);
        problems
    }

    /// A subject means nothing under another issuer, and Entra gives each client different ones.
    pub fn has_subjects_of(&self, other: &Self) -> bool {
        (&self.issuer, &self.client_id) == (&other.issuer, &other.client_id)
    }
}

/// The one-time values that tie a provider's answer to the browser that asked.
#[derive(Clone, Debug)]
pub struct Challenge {
    pub state: String,
    pub nonce: String,
    pub verifier: String,
}

/// What a provider has said of someone, in a token whose signature, issuer, audience and nonce were checked.
#[derive(Clone, Debug, Default)]
pub struct Claims {
    pub subject: String,
    /// Entra's id of the person in its directory.
    pub object_id: Option<String>,
    pub email: String,
    pub is_email_verified: bool,
    pub name: String,
    pub groups: BTreeSet<String>,
    /// Why `groups` may not be all of them.
    pub groups_unread: Option<String>,
}

impl Claims {
    /// What they have proved themselves to be.
    pub fn known_as(&self) -> BTreeSet<String> {
        let email = self.is_email_verified.then(|| self.email.trim().to_lowercase());
        [Some(self.subject.clone()), self.object_id.clone(), email].into_iter().flatten().collect()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Mapping {
    /// A group's id or name.
    pub group: String,
    pub role: RoleId,
}

/// The roles that `groups` give. They are written as [`name_key`] leaves them.
pub fn roles_of<'a>(mappings: &'a [Mapping], groups: &'a BTreeSet<String>) -> impl Iterator<Item = RoleId> + 'a {
    mappings.iter().filter(|mapping| groups.contains(&name_key(&mapping.group))).map(|mapping| mapping.role)
}
