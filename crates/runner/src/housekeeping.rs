//! Removing what has outlived its time.

use std::time::Duration;

use plure_service::{
    Result, Service, accounts, audit, calls, grants, knowledge, memory, password_reset, people, runs, sessions,
    sign_on, trash, writes,
};

const EVERY: Duration = Duration::from_secs(60 * 60);

/// Sweeps now and then every hour, until it is dropped.
pub async fn run(service: Service) {
    loop {
        sweep(&service).await;
        tokio::time::sleep(EVERY).await;
    }
}

/// One chore's failure does not stop the others.
async fn sweep(service: &Service) {
    report("trash", trash::purge_expired(service).await);
    report("knowledge", knowledge::purge_unused(service).await);
    report("sessions", sessions::purge_expired(service).await);
    report("MCP sessions", calls::sessions::purge_expired(service).await);
    report("sign-in attempts", accounts::purge_attempts(service).await);
    report("single sign-on attempts", sign_on::purge_expired(service).await);
    report("grants", grants::purge_expired(service).await);
    report("waiting writes", writes::sweep(service).await);
    report("reset links", password_reset::purge_expired(service).await);
    report("uploaded people", people::import::purge_expired(service).await);
    report("runs", runs::purge_expired(service).await);
    report("memory history", memory::purge_expired(service).await);
    report("audit log", audit::prune(service).await);
}

fn report<T>(chore: &str, result: Result<T>) {
    if let Err(error) = result {
        tracing::error!(chore, %error, "housekeeping failed");
    }
}
