//! The binary's parts: settings, middleware and wiring.

pub mod demo;
pub mod http;
pub mod operator;
pub mod serve;
pub mod settings;

mod assets;
