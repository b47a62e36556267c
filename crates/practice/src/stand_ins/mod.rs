//! Stand-ins for systems that cannot run here. They follow documented behaviour, and hold only sample data.

pub mod mcp;
pub mod microsoft;
pub mod models;

use axum::Router;

/// Where the demo serves them.
pub const PATH: &str = "/practice";

/// Each call makes a fresh set, with its data in memory.
pub fn router() -> Router {
    Router::new()
        .nest("/models", models::router())
        .merge(microsoft::router(microsoft::ALLOWANCE))
        .nest("/mcp", mcp::Server::sample().router())
}
