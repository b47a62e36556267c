//! Everything that calls out of the server.

pub mod http;
pub mod smtp;

mod network;
