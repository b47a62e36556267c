//! The log, on standard error.

use std::io::{IsTerminal, stderr};

use tracing::level_filters::LevelFilter;
use tracing_subscriber::{filter::Targets, fmt, prelude::*};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Level {
    Error,
    Warn,
    Info,
    Debug,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

pub fn start(level: Level, format: Format) {
    let ours = match level {
        Level::Error => LevelFilter::ERROR,
        Level::Warn => LevelFilter::WARN,
        Level::Info => LevelFilter::INFO,
        Level::Debug => LevelFilter::DEBUG,
    };
    // Below warnings, libraries log what they send and receive, secrets included. rmcp calls it a fault whenever a
    // client is refused, or leaves.
    let libraries = Targets::new().with_default(ours.min(LevelFilter::WARN)).with_target("rmcp", LevelFilter::OFF);
    // genai logs a provider's whole complaint, which may quote the key. The runner logs the failure itself.
    let libraries = libraries.with_target("genai", LevelFilter::OFF);
    let log = tracing_subscriber::registry().with(libraries.with_target("plure", ours));
    let lines = fmt::layer().with_writer(stderr);
    match format {
        Format::Text => log.with(lines.with_ansi(stderr().is_terminal())).init(),
        Format::Json => {
            log.with(lines.json().flatten_event(true).with_span_list(false)).init();
            std::panic::set_hook(Box::new(|panic| tracing::error!(%panic, "a task panicked")));
        }
    }
}
