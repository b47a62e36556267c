//! What a service says of itself, kept for a while.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;

use super::Result;

/// How long a new company or column can go unnoticed. `Test connection` reads everything afresh.
const KEPT_FOR: Duration = Duration::from_secs(600);

pub struct Cache<T>(Mutex<HashMap<String, (Instant, Arc<T>)>>);

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Cache<T> {
    /// A failure is not kept.
    pub async fn get_or(&self, key: &str, fetch: impl Future<Output = Result<T>>) -> Result<Arc<T>> {
        let kept = self.0.lock().get(key).filter(|(since, _)| since.elapsed() < KEPT_FOR).cloned();
        if let Some((_, value)) = kept {
            return Ok(value);
        }
        let value = Arc::new(fetch.await?);
        self.0.lock().insert(key.to_owned(), (Instant::now(), value.clone()));
        Ok(value)
    }
}
