//! Everything that calls out of the server.

pub mod smtp;
