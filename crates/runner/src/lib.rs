//! What the server does in the background. Every replica runs all of it, and all of it is safe to repeat.

pub mod housekeeping;
pub mod knowledge;
mod runs;
mod worker;

pub use runs::Runner;
pub use worker::Worker;
