//! The binary's parts: settings, middleware and wiring.

pub mod arguments;
pub mod as_code;
pub mod backup;
pub mod demo;
pub mod doctor;
pub mod http;
pub mod key;
pub mod logs;
pub mod operator;
pub mod serve;
pub mod settings;

mod assets;
mod fairness;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod heap;
mod monitoring;
mod shutdown;
