//! Gives freed memory back to the system. By itself, glibc keeps most of what a burst of work once needed.

use std::time::Duration;

use tokio::runtime::Handle;

const EVERY: Duration = Duration::from_secs(2);
/// Less work than this between two looks is rest.
const LITTLE: Duration = Duration::from_millis(20);

/// Only at rest, because the allocator's locks are held meanwhile.
pub async fn trim_after_work() {
    let metrics = Handle::current().metrics();
    let worked = || (0..metrics.num_workers()).map(|worker| metrics.worker_total_busy_duration(worker)).sum();
    let mut trimmed_at = None;
    loop {
        let before: Duration = worked();
        tokio::time::sleep(EVERY).await;
        let now = worked();
        if now - before < LITTLE && trimmed_at.is_none_or(|at| now - at > LITTLE) {
            #[expect(unsafe_code, reason = "no crate wraps it; it takes no pointer, and any thread may call it")]
            unsafe {
                libc::malloc_trim(0);
            }
            trimmed_at = Some(now);
        }
    }
}
