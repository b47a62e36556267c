//! An AI client's call: who makes it, what it may do, what it selects, and its record in the audit log.
//!
//! One query resolves a request. All else is decided in memory, on the policy of the revisions that the query read.

mod batches;
mod behalf;
mod caller;
mod commit;
mod context;
mod decide;
mod lookup;
mod progress;
mod rate;
mod record;
mod resolve;
mod selection;
pub mod sessions;
mod writer;

pub use behalf::{Behalf, on_behalf};
pub use caller::Caller;
pub use context::CallContext;
pub(crate) use context::Via;
pub(crate) use lookup::Lookups;
pub use progress::Progress;
pub use rate::RateLimit;
pub(crate) use record::kept_result;
pub use record::{Ending, Record};
pub use resolve::{AgentHeader, Presented, Rejection, resolve};
pub(crate) use writer::Writer;

use crate::Error;

/// A refusal in plain English: a model reads it, so it is not translated.
fn refusal(text: impl Into<String>) -> Error {
    Error::Forbidden(plure_domain::Message::verbatim(text))
}
