//! Agents' knowledge.

use plure_domain::{
    KnowledgeId, TenantId,
    knowledge::{Kind, Status},
};
use uuid::Uuid;

use super::{Key, entity};

entity!(knowledge_entry in "knowledge_entries" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: Uuid,
    pub tenant_id: TenantId,
    /// What definitions name it by. Two tenants that hold the same file have a row each.
    pub knowledge_id: KnowledgeId,
    pub title: String,
    pub kind: Key<Kind>,
    pub size: i64,
    pub status: Key<Status>,
    pub passages: i32,
    pub pages: i32,
    pub attempts: i32,
    /// When an indexer may take it. Empty once it is indexed, or has failed.
    pub due_at: Option<i64>,
    /// When it was last stored, or found to be listed.
    pub needed_at: i64,
    /// About how many bytes its index takes in memory. 0 until it is indexed.
    pub index_size: i64,
});

entity!(
    /// An entry's bytes, in pieces, so that no row is large.
    knowledge_part in "knowledge_parts" {
        #[sea_orm(primary_key, auto_increment = false)]
        pub entry_id: Uuid,
        #[sea_orm(primary_key, auto_increment = false)]
        pub number: i32,
        pub bytes: Vec<u8>,
    }
);

entity!(knowledge_passage in "knowledge_passages" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub entry_id: Uuid,
    /// From 0, without gaps.
    #[sea_orm(primary_key, auto_increment = false)]
    pub number: i32,
    pub page: Option<i32>,
    pub text: String,
});
