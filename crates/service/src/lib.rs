//! Operations: each authorizes, works in one transaction, and writes its audit row there.
//!
//! The entities and the connection are private, so that no edge can query round a check. Nothing here calls out.

pub mod accounts;
pub mod agents;
pub mod api;
pub mod audit;
pub mod calls;
pub mod connections;
pub mod copilot;
pub mod drafts;
pub mod email;
pub mod grants;
pub mod home;
pub mod invitations;
pub mod jobs;
pub mod knowledge;
pub mod mail;
pub mod maintenance;
pub mod memory;
pub mod models;
pub mod oauth;
pub mod password_reset;
pub mod people;
pub mod platform;
pub mod profile;
pub mod roles;
pub mod runs;
pub mod sample;
pub mod scim;
pub mod second_factor;
pub mod sessions;
pub mod settings;
pub mod sidebar;
pub mod sign_on;
pub mod skills;
pub mod transfer;
pub mod trash;
pub mod triggers;
pub mod turns;
pub mod upstream;
pub mod versions;
pub mod writes;

mod approval;
mod clock;
mod context;
mod error;
mod files;
mod one_of;
mod paging;
mod policies;
mod proof;
mod ranking;
mod recent_diffs;
mod secrets;
mod store;
mod tenants;
mod transaction;
mod vault;

use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicU64, Ordering},
};

pub use approval::Approval;
pub use clock::{Clock, DAY, HOUR, MINUTE, Millis};
pub use context::{Account, ClientAddress, Membership, OpContext, StaffContext, Tenant};
pub use error::{Error, Result};
pub use one_of::OneOf;
pub use paging::{Paged, Paging};
pub use secrets::random_token;
pub use store::Location;
pub use vault::SecretKey;

/// The handle to one database. Cheap to clone.
#[derive(Clone)]
pub struct Service(Arc<Shared>);

impl std::ops::Deref for Service {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

/// What the clones of a [`Service`] have in common.
pub struct Shared {
    db: store::Database,
    policies: policies::Cache,
    vault: vault::Vault,
    credentials: connections::Credentials,
    noted_health: connections::Noted,
    lookups: calls::Lookups,
    calls: calls::Writer,
    leases: jobs::Leases,
    memories: memory::Indexes,
    knowledge: knowledge::Indexes,
    recent_diffs: recent_diffs::RecentDiffs,
    runs: Arc<runs::Signals>,
    clock: Clock,
    has_mail_server: AtomicBool,
    is_demo: AtomicBool,
    emails_per_day: AtomicU64,
}

impl Service {
    /// Connects, and brings the schema up to date.
    pub async fn open(location: &Location, clock: Clock, key: &SecretKey) -> Result<Self> {
        let db = store::Database::open(location).await?;
        let service = Self(Arc::new(Shared {
            lookups: calls::Lookups::start(db.clone()),
            calls: calls::Writer::start(db.clone()),
            db,
            policies: Default::default(),
            leases: Default::default(),
            vault: vault::Vault::new(key),
            credentials: Default::default(),
            noted_health: Default::default(),
            memories: Default::default(),
            knowledge: Default::default(),
            recent_diffs: Default::default(),
            runs: Default::default(),
            clock,
            has_mail_server: Default::default(),
            is_demo: Default::default(),
            emails_per_day: plure_domain::email::DAILY_LIMIT.into(),
        }));
        tenants::prepare_platform(&service, key).await?;
        service.db.remember_identity().await?;
        Ok(service)
    }

    pub fn now(&self) -> Millis {
        self.clock.now()
    }

    /// The demo's staff need no second factor.
    pub fn run_as_demo(&self) {
        self.is_demo.store(true, Ordering::Relaxed);
    }

    fn is_demo(&self) -> bool {
        self.is_demo.load(Ordering::Relaxed)
    }

    /// Says that a worker will send mail. Without one, none is queued, and links are shown for passing on.
    pub fn enable_mail(&self) {
        self.has_mail_server.store(true, Ordering::Relaxed);
    }

    pub fn sends_mail(&self) -> bool {
        self.has_mail_server.load(Ordering::Relaxed)
    }

    /// False from a failure to write a call's record until the audit log can be written again.
    pub fn records_calls(&self) -> bool {
        self.calls.is_working()
    }

    pub async fn ping(&self) -> Result<()> {
        Ok(self.db.reader.ping().await?)
    }

    /// Waits for work under way, and leaves SQLite as one file.
    pub async fn close(&self) -> Result<()> {
        self.db.close().await
    }
}
