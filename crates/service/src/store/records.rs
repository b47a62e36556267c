//! Memory, the count of agents' email, and the index behind the audit log's filters.

use plure_domain::{
    MemoryId, TenantId, UserId,
    memory::{Entry, Kind, MemoryArea, Source},
};

use super::{Json, Key, entity};

entity!(memory_entry in "memory_entries" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: MemoryId,
    pub tenant_id: TenantId,
    pub key: String,
    pub content: String,
    pub kind: Key<Kind>,
    pub area: Key<MemoryArea>,
    pub owner_id: Option<UserId>,
    pub tags: Json<Vec<String>>,
    pub disabled: bool,
    pub source: Key<Source>,
    pub use_count: i64,
    pub last_used_at: Option<i64>,
    /// Raised by every change, so that a stale tab is noticed.
    pub revision: i32,
    pub updated_at: i64,
    /// A name, which survives the account.
    pub updated_by: String,
    pub deleted_at: Option<i64>,
    /// Folded here, since the two databases disagree on accents and capitals.
    pub sort_key: String,
    pub search_text: String,
});

entity!(
    /// What an entry said before it was changed.
    memory_history in "memory_history" {
        #[sea_orm(primary_key, auto_increment = false)]
        pub entry_id: MemoryId,
        #[sea_orm(primary_key, auto_increment = false)]
        pub revision: i32,
        pub entry: Json<Entry>,
        pub source: Key<Source>,
        pub replaced_at: i64,
        pub replaced_by: String,
    }
);

entity!(
    /// One email that counts against its tenant's daily limit. What it said is in the audit log.
    agent_email in "agent_emails" {
        #[sea_orm(primary_key, auto_increment = false)]
        pub id: uuid::Uuid,
        pub tenant_id: TenantId,
        pub at: i64,
    }
);

entity!(
    /// Which rows of one block of an audit chain have one value, such as one person.
    audit_index in "audit_index" {
        #[sea_orm(primary_key, auto_increment = false)]
        pub tenant_id: TenantId,
        #[sea_orm(primary_key, auto_increment = false)]
        pub facet: String,
        #[sea_orm(primary_key, auto_increment = false)]
        pub value: String,
        #[sea_orm(primary_key, auto_increment = false)]
        pub block: i64,
        pub members: Vec<u8>,
    }
);
