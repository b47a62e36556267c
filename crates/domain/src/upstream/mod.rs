//! Other MCP servers' tools: what they are called here, how they are screened, and which of them are offered.

mod arguments;
mod definition;
mod list;
mod reach;
mod schema;
mod screening;

pub use definition::{Definition, offered_name};
pub use list::{Entries, Entry, Latest, Status, TOOLS_LIMIT, Tally, ToolList};
pub use screening::{Finding, Rule};
