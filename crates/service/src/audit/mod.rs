//! The audit log: append-only, and hash-chained per tenant.

mod chain;
mod event;

pub(crate) use chain::{append, start};
pub(crate) use event::{Actor, Event};
