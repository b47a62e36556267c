//! The management API's operations. Each acts for a key's person, on the same path as that person's own edits.
//!
//! Its refusals are read by programs and their authors, so they have a code and are not translated.

pub mod agents;
pub mod change;
pub mod import;
pub mod keys;
pub mod removal;

mod access_diff;
mod confirm;
mod error;
mod fields;
mod key_context;
mod view;

pub use access_diff::{AccessDiff, Effect, Items};
pub use confirm::{Sending, State};
pub use error::{Code, Failure, Outcome};
pub use fields::Fields;
pub use key_context::{KeyContext, authenticate};
pub use view::{Agent, SystemAgent};
