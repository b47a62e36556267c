//! What an operator does to a whole database. Tables are found in its catalog, so a new one needs no line here.
//!
//! Failures are in plain English, for a terminal.

mod archive;
mod backup;
mod examine;
mod gauges;
mod restore;
mod rotation;
mod schema;
mod unfinished;

pub use archive::{Summary, check};
pub use backup::backup;
pub use examine::{Finding, examine_database, examine_key};
pub use gauges::note_gauges;
pub use restore::{Existing, restore};
pub use rotation::{Rotated, rotate_key};
pub use unfinished::{Unfinished, cancel_unfinished, unfinished};
