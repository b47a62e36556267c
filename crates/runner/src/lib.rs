//! What the server does in the background. Every replica runs all of it, and all of it is safe to repeat.

pub mod housekeeping;
pub mod knowledge;
mod worker;

pub use worker::Worker;
