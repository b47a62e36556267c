//! Gathering the requests that can share a trip to the database.

use tokio::sync::mpsc::UnboundedReceiver;

/// At least one, and at most `limit`. `None` once every sender is gone.
pub async fn next<T>(queue: &mut UnboundedReceiver<T>, limit: usize) -> Option<Vec<T>> {
    let first = queue.recv().await?;
    // The first would otherwise set off alone, ahead of those that are ready to run. An idle server loses no time.
    tokio::task::yield_now().await;
    Some([first].into_iter().chain(std::iter::from_fn(|| queue.try_recv().ok())).take(limit).collect())
}
