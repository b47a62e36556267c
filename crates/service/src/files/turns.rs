//! An import or an export can hold hundreds of megabytes, so they take turns. Take none inside a transaction.

use std::time::Duration;

use plure_domain::msg;
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::{Error, Result};

pub(crate) const AT_ONCE: usize = 2;
const WAIT_LIMIT: Duration = Duration::from_secs(30);

pub(crate) static TURNS: Semaphore = Semaphore::const_new(AT_ONCE);

pub type Turn = SemaphorePermit<'static>;

pub async fn take() -> Result<Turn> {
    let busy = |_| Error::TooMany(msg!("Too many imports and exports are under way at once. Try again in a moment."));
    tokio::time::timeout(WAIT_LIMIT, TURNS.acquire()).await.map_err(busy)?.map_err(Error::internal)
}

/// Reads away from the threads that answer requests. The work holds the turn, since it goes on if its caller hangs up.
pub async fn read<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<(T, Turn)> {
    let turn = take().await?;
    tokio::task::spawn_blocking(move || Ok((work()?, turn))).await.map_err(Error::internal)?
}
