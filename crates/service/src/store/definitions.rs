//! Roles, agents and skills, with their drafts and versions.

use plure_domain::{
    AgentId, DraftId, RoleId, SkillId, TenantId, UserId,
    agent::{Definition, KeptLimits},
    area::Endpoint,
    draft::{Content, DraftState, SubjectKind},
    role::RoleDefinition,
};
use uuid::Uuid;

use super::{Json, Key, entity};

entity!(role in "roles" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: RoleId,
    pub tenant_id: TenantId,
    pub revision: i32,
    pub definition: Json<RoleDefinition>,
});

entity!(
    /// Every version of what Plur-e set. The highest is in force.
    system_agent in "system_agents" {
        #[sea_orm(primary_key, auto_increment = false)]
        pub key: String,
        #[sea_orm(primary_key, auto_increment = false)]
        pub version: i32,
        pub definition: Json<Definition>,
    }
);

entity!(
    /// Each tenant has a row for each system agent too, whose definition is the tenant's overlay.
    agent in "agents" {
        #[sea_orm(primary_key, auto_increment = false)]
        pub id: AgentId,
        pub tenant_id: TenantId,
        pub system_key: Option<String>,
        pub version: i32,
        pub definition: Json<Definition>,
        pub disabled: bool,
        pub staff_block: Option<String>,
        pub created_by: Option<UserId>,
        pub created_at: i64,
        pub deleted_at: Option<i64>,
        /// In the trash: its ancestors' limits when it was deleted.
        pub former_limits: Option<Json<Vec<KeptLimits>>>,
        /// The key of the system agent of which it began as a duplicate.
        pub based_on: Option<String>,
    }
);

entity!(skill in "skills" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: SkillId,
    pub tenant_id: TenantId,
    pub name: String,
    pub description: String,
    pub endpoint: Key<Endpoint>,
    pub version: i32,
});

entity!(draft in "drafts" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: DraftId,
    pub tenant_id: TenantId,
    pub kind: Key<SubjectKind>,
    pub subject_id: Uuid,
    /// The content's, so that lists need not read the content.
    pub name: String,
    pub author_id: UserId,
    pub state: Key<DraftState>,
    /// Raised whenever the content changes.
    pub revision: i32,
    pub base_version: i32,
    pub content: Json<Content>,
    pub updated_at: i64,
    pub submitted_at: Option<i64>,
    pub decided_by: Option<UserId>,
    /// The name of the AI client that last wrote it. That makes it a proposal for good, whoever edits it later.
    pub client: Option<String>,
});

entity!(
    /// A comment, or a change of state with its reason.
    draft_note in "draft_notes" {
        #[sea_orm(primary_key, auto_increment = false)]
        pub id: Uuid,
        pub draft_id: DraftId,
        pub author_id: UserId,
        pub state: Option<Key<DraftState>>,
        pub text: String,
        pub at: i64,
    }
);

entity!(version in "versions" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub tenant_id: TenantId,
    #[sea_orm(primary_key, auto_increment = false)]
    pub subject_id: Uuid,
    #[sea_orm(primary_key, auto_increment = false)]
    pub number: i32,
    pub content: Json<Content>,
    pub draft_id: Option<DraftId>,
    pub author_id: UserId,
    pub approver_id: UserId,
    pub published_at: i64,
});
