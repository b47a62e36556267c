//! Invitations, password resets, imports that await their confirmation, and background jobs.

use std::collections::BTreeSet;

use plure_domain::{
    InvitationId, RoleId, TenantId, UserId,
    invitation::Delivery,
    people::{Language, Standing},
};
use uuid::Uuid;

use super::{Json, Key, entity};

entity!(
    /// Gone once it is accepted or revoked.
    invitation in "invitations" {
        #[sea_orm(primary_key, auto_increment = false)]
        pub id: InvitationId,
        pub tenant_id: TenantId,
        pub email: String,
        pub name: String,
        /// The name and the address, as searches compare them.
        pub folded: String,
        pub standing: Key<Standing>,
        pub roles: Json<BTreeSet<RoleId>>,
        pub language: Key<Language>,
        /// The administrator on whose standing it rests. Staff's rest on none.
        pub invited_by: Option<UserId>,
        pub inviter_name: String,
        pub delivery: Key<Delivery>,
        pub expires_at: i64,
    }
);

entity!(
    /// An invitation has several only if its mail was tried more than once.
    invitation_link in "invitation_links" {
        #[sea_orm(primary_key, auto_increment = false)]
        pub token_hash: String,
        pub invitation_id: InvitationId,
    }
);

entity!(password_reset in "password_resets" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub token_hash: String,
    pub user_id: UserId,
    pub expires_at: i64,
});

entity!(people_import in "people_imports" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: Uuid,
    pub tenant_id: TenantId,
    pub user_id: UserId,
    pub file_name: String,
    /// The file's rows, as JSON.
    pub content: String,
    pub created_at: i64,
});

entity!(job in "jobs" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: Uuid,
    pub task: Json<crate::jobs::Task>,
    /// The lowest goes first.
    pub priority: i32,
    /// Raised by each claim, so it also tells whose lease is in force.
    pub attempts: i32,
    pub created_at: i64,
    /// When to try it next; while a worker has it, the end of the lease.
    pub due_at: i64,
});
