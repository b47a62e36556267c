//! News of a call that is still under way.

use tokio::sync::mpsc;

use super::Caller;

/// More are dropped, so that a client that does not read cannot hold up a call or fill the memory.
const UNREAD_LIMIT: usize = 256;

#[derive(Clone, Debug, PartialEq)]
pub struct Progress {
    pub progress: f64,
    pub total: Option<f64>,
    pub message: Option<String>,
}

impl Caller {
    /// For the edge, before the call, if its client has asked for progress.
    pub fn follow_progress(&self) -> mpsc::Receiver<Progress> {
        let (sender, receiver) = mpsc::channel(UNREAD_LIMIT);
        _ = self.0.progress.set(sender);
        receiver
    }

    pub fn wants_progress(&self) -> bool {
        self.0.progress.get().is_some()
    }

    pub fn report(&self, progress: Progress) {
        self.0.progress.get().into_iter().for_each(|sender| _ = sender.try_send(progress.clone()));
    }
}
