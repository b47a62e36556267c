//! The audit log: append-only, and hash-chained per tenant.

mod activity;
mod chain;
mod event;
mod export;
mod index;
mod list;
mod retention;
pub(crate) mod sample;
mod verify;

pub use activity::{Activity, Tally};
pub(crate) use chain::{Head, append, start};
pub(crate) use event::{Actor, Event};
pub use export::Format;
pub use list::{Cursor, Filter, Log, Page, Row};
pub use retention::{prune, retention_days, set_retention_days};
pub use verify::{Fault, Intact, PLATFORM_CHAIN, Verdict, verify};
