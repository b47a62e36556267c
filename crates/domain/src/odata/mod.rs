//! OData requests built from a tool's structured arguments, and their answers made compact.
//!
//! Nothing that a caller writes reaches a request as syntax. A name must be one of the table's, a value is written
//! out again by its field's kind, and each step to another table goes through [`Tables::reach`].

mod answer;
mod body;
mod cursor;
mod filter;
mod query;
mod table;
#[cfg(test)]
mod tests;
mod value;

use std::sync::Arc;

pub use answer::Projection;
pub use body::{body, parameters};
pub use cursor::Cursor;
pub use query::{Built, Query};
pub use table::{Action, Choice, Field, Kind, Link, Table, Target, Verb};
pub use value::{escape_member, is_identifier, unescape_member};

pub const FILTER_DEPTH_LIMIT: usize = 10;
pub const FILTER_TERMS_LIMIT: usize = 200;
pub const NESTING_LIMIT: usize = 3;
/// Dataverse's own.
pub const EXPANSIONS_LIMIT: usize = 15;
pub const PAGE_LIMIT: usize = 1_000;
/// A model pays for each row, so it has to ask for more.
pub const USUAL_PAGE: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    BusinessCentral,
    Dataverse,
}

/// What a request does to a table that it reaches from another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Need {
    Read,
    /// Points a lookup at one of its records.
    Refer,
    Write,
}

#[derive(Debug, PartialEq)]
pub enum Stop {
    /// For a model: what is wrong, and what would be right.
    Refused(String),
    /// The caller may reach this table, but its definition has yet to be fetched. Fetch it, and build again.
    Unloaded(String),
}

pub type Outcome<T> = Result<T, Stop>;

/// The tables of one system, as far as one caller may reach them.
pub trait Tables {
    fn dialect(&self) -> Dialect;
    fn reach(&self, table: &str, need: Need) -> Outcome<Arc<Table>>;
}

fn refuse<T>(reason: impl Into<String>) -> Outcome<T> {
    Err(Stop::Refused(reason.into()))
}

impl Stop {
    /// Says where in the arguments the refusal arose.
    pub fn at(self, place: impl std::fmt::Display) -> Self {
        match self {
            Self::Refused(reason) => Self::Refused(format!("{place}: {reason}")),
            unloaded @ Self::Unloaded(_) => unloaded,
        }
    }
}

/// A caller's word, cut to a length that a refusal can quote.
pub fn quoted(word: &str) -> String {
    format!("`{}`", word.chars().take(80).collect::<String>())
}
