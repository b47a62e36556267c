//! The three layers by which an agent narrows access, and the audience that may use it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{RoleId, UserId, area::Endpoint};

/// The mode is stored as such. An empty `Only` allows nothing; it never becomes `Inherit`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "mode", content = "items", rename_all = "snake_case")]
pub enum Layer<T: Ord> {
    #[default]
    Inherit,
    Only(BTreeSet<T>),
}

impl<T: Ord> Layer<T> {
    pub fn only(items: impl IntoIterator<Item = impl Into<T>>) -> Self {
        Self::Only(items.into_iter().map(Into::into).collect())
    }

    pub fn listed(&self) -> Option<&BTreeSet<T>> {
        match self {
            Self::Inherit => None,
            Self::Only(items) => Some(items),
        }
    }

    pub fn items(&self) -> impl Iterator<Item = &T> {
        self.listed().into_iter().flatten()
    }

    pub fn lists(&self, item: &T) -> bool {
        self.listed().is_some_and(|items| items.contains(item))
    }

    pub fn lists_nothing(&self) -> bool {
        self.listed().is_some_and(BTreeSet::is_empty)
    }
}

/// One choice per endpoint. Items are section keys and the ids of custom skills.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SkillLayers {
    pub bc: Layer<String>,
    pub crm: Layer<String>,
    pub mcp: Layer<String>,
}

impl SkillLayers {
    pub fn on(&self, endpoint: Endpoint) -> &Layer<String> {
        match endpoint {
            Endpoint::Bc => &self.bc,
            Endpoint::Crm => &self.crm,
            Endpoint::Mcp => &self.mcp,
        }
    }

    pub fn from_fn(mut layer: impl FnMut(Endpoint) -> Layer<String>) -> Self {
        Self { bc: layer(Endpoint::Bc), crm: layer(Endpoint::Crm), mcp: layer(Endpoint::Mcp) }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "mode", content = "items", rename_all = "snake_case")]
pub enum Audience {
    #[default]
    Everyone,
    Roles(BTreeSet<RoleId>),
    People(BTreeSet<UserId>),
}

impl Audience {
    pub fn includes(&self, person: UserId, roles: &BTreeSet<RoleId>) -> bool {
        match self {
            Self::Everyone => true,
            Self::Roles(chosen) => !chosen.is_disjoint(roles),
            Self::People(chosen) => chosen.contains(&person),
        }
    }
}

/// Everything in a definition that bears on access.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    pub roles: Layer<RoleId>,
    pub skills: SkillLayers,
    pub tools: Layer<String>,
    /// Apart from `tools`, because Inherit never includes it.
    pub send_email: bool,
    pub audience: Audience,
}

impl Limits {
    /// Whether these take anything away from the agents below them.
    pub fn narrow(&self) -> bool {
        *self != Self { send_email: self.send_email, ..Self::default() }
    }

    pub fn name_role(&self, role: RoleId) -> bool {
        self.roles.lists(&role) || matches!(&self.audience, Audience::Roles(roles) if roles.contains(&role))
    }
}
