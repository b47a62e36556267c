//! Stopping without losing anything: leave the load balancer, finish what is under way, and hand the rest back.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use tokio::{sync::watch, time::sleep};

use crate::settings::Settings;

/// A signal is the whole process's.
static LEAVING: AtomicBool = AtomicBool::new(false);

pub fn is_leaving() -> bool {
    LEAVING.load(Ordering::Relaxed)
}

/// Ends when requests under way have had their time, or at a second signal. `stop` turns true on the way.
pub async fn countdown(settings: &Settings, stop: &watch::Sender<bool>) {
    signal().await;
    LEAVING.store(true, Ordering::Relaxed);
    let patience = async {
        sleep(Duration::from_secs(settings.drain_seconds.into())).await;
        stop.send_replace(true);
        sleep(Duration::from_secs(settings.grace_seconds.into())).await;
        tracing::warn!("requests were still under way when PLURE_GRACE_SECONDS ran out");
    };
    tokio::select! { () = patience => {}, () = signal() => {} }
}

async fn signal() {
    #[cfg(unix)]
    if let Ok(mut terminate) = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate()) {
        return tokio::select! { _ = terminate.recv() => {}, _ = tokio::signal::ctrl_c() => {} };
    }
    _ = tokio::signal::ctrl_c().await;
}
