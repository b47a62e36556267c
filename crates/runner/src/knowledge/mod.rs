//! Indexes uploaded files, one at a time.

pub mod pdf;

use std::time::Duration;

use plure_service::{Error, Result, Service, knowledge::indexing};

/// For files that came through another replica, or whose indexer died. This process's own wake it at once.
const POLL_EVERY: Duration = Duration::from_secs(3);

pub struct Indexer {
    pub service: Service,
    pub pdf: pdf::Reader,
}

impl Indexer {
    /// Runs until it is dropped. A file that is under way then falls due again when its lease ends.
    pub async fn run(self) {
        loop {
            if let Err(error) = self.drain().await {
                tracing::error!(%error, "a knowledge file could not be indexed");
            }
            _ = tokio::time::timeout(POLL_EVERY, indexing::woken(&self.service)).await;
        }
    }

    pub async fn drain(&self) -> Result<()> {
        while let Some(claim) = indexing::claim(&self.service).await? {
            let content = claim.content(&self.service).await?;
            let read = match claim.is_pdf() {
                true => self.pdf.read(content).await.map_err(|error| Error::Internal(error.to_string()))?,
                false => Ok(vec![String::from_utf8_lossy(&content).into_owned()]),
            };
            indexing::finish(&self.service, claim, read).await?;
        }
        Ok(())
    }
}
