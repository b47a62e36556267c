//! Typed ids, so that one kind cannot stand in for another.

/// Declares id types. They are UUIDv7, so new rows land at the end of their index.
macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "sql", derive(sea_orm::DeriveValueType))]
        pub struct $name(pub Uuid);

        impl $name {
            pub fn generate() -> Self {
                Self(Uuid::now_v7())
            }
        }

        #[cfg(feature = "sql")]
        impl sea_orm::TryFromU64 for $name {
            fn try_from_u64(_: u64) -> Result<Self, sea_orm::DbErr> {
                Err(sea_orm::DbErr::ConvertFromU64(stringify!($name)))
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(f)
            }
        }

        impl std::str::FromStr for $name {
            type Err = uuid::Error;
            fn from_str(text: &str) -> Result<Self, Self::Err> {
                text.parse().map(Self)
            }
        }
    )*};
}

use uuid::Uuid;

ids!(TenantId, UserId, RoleId, AgentId, SkillId, DraftId, InvitationId, MemoryId, GrantId);
ids!(ConnectionId, WriteId, ModelId, RunId, TriggerId, KnowledgeId, ApiKeyId);

impl TenantId {
    /// Stands for the platform where a tenant is expected, as in the audit chain of what staff do outside tenants.
    pub const PLATFORM: Self = Self(Uuid::nil());
}
