//! Receives a request's body, for the pages and for every edge.
//!
//! A limit on each body does not bound a thousand of them. So a large one is read only once there is [`Room`] for it,
//! and until then its bytes wait with their sender.

mod room;

use std::time::Duration;

use axum::{
    body::{Body, BodyDataStream, Bytes, HttpBody},
    http::StatusCode,
};
use futures_util::StreamExt;
pub use room::{Room, Sender};
use tokio::time::{Instant, timeout, timeout_at};

/// Bytes, of any body but a file's.
pub const SIZE_LIMIT: usize = 4 << 20;
/// A form's fields, or the values in JSON. Once parsed, each takes far more memory than its few bytes.
pub const VALUES_LIMIT: usize = 250_000;
/// So much costs no more than its connection does, and needs no room.
const SMALL: usize = 64 << 10;
const TIME_LIMIT: Duration = Duration::from_secs(35);
/// Each byte that arrives earns this much more time, so a large file needs 50 KB a second.
const TIME_PER_BYTE: Duration = Duration::from_micros(20);
const LINGER: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("The body can be at most {} MiB.", .limit >> 20)]
    TooLarge { limit: usize },
    #[error("The body can hold at most {VALUES_LIMIT} values.")]
    TooManyValues,
    #[error("The body did not arrive in time.")]
    TooSlow,
    #[error("The body did not arrive whole.")]
    Broken,
    #[error("Too many large requests are under way at once. Send this one again in a moment.")]
    NoRoom,
}

impl Refusal {
    pub fn status(self) -> StatusCode {
        match self {
            Self::TooLarge { .. } | Self::TooManyValues => StatusCode::PAYLOAD_TOO_LARGE,
            Self::TooSlow => StatusCode::REQUEST_TIMEOUT,
            Self::Broken => StatusCode::BAD_REQUEST,
            Self::NoRoom => StatusCode::TOO_MANY_REQUESTS,
        }
    }
}

/// Keep the room for as long as the bytes, or what is made of them.
///
/// `sender` says whose room to take, and is asked only for a large body. All who are unknown share a little.
pub async fn receive(
    body: Body,
    limit: usize,
    sender: impl Future<Output = Option<Sender>>,
) -> Result<(Bytes, Room), Refusal> {
    let declared = body.size_hint().exact().map(|size| usize::try_from(size).unwrap_or(usize::MAX));
    let mut chunks = body.into_data_stream();
    let received = read(&mut chunks, declared, limit, sender).await;
    if let Err(Refusal::TooLarge { .. } | Refusal::NoRoom) = received {
        // Many clients read no answer until they have sent everything, and would see only a broken connection.
        tokio::spawn(timeout(LINGER, async move { while let Some(Ok(_)) = chunks.next().await {} }));
    }
    received
}

async fn read(
    chunks: &mut BodyDataStream,
    declared: Option<usize>,
    limit: usize,
    sender: impl Future<Output = Option<Sender>>,
) -> Result<(Bytes, Room), Refusal> {
    let most = declared.unwrap_or(limit);
    if most > limit {
        return Err(Refusal::TooLarge { limit });
    }
    let (mut bytes, mut room) = (Vec::new(), Room::default());
    // The start comes first, so that no room is taken for a body that is only announced.
    if !read_up_to(SMALL.min(most), chunks, &mut bytes).await? {
        room = Room::wait_for(most, sender.await).await?;
        bytes.reserve_exact(declared.unwrap_or_default().saturating_sub(bytes.len()));
        if !read_up_to(most, chunks, &mut bytes).await? {
            return Err(Refusal::TooLarge { limit });
        }
    }
    Ok((bytes.into(), room))
}

/// Whether the body ended within `most` bytes.
async fn read_up_to(most: usize, chunks: &mut BodyDataStream, bytes: &mut Vec<u8>) -> Result<bool, Refusal> {
    let mut deadline = Instant::now() + TIME_LIMIT;
    while bytes.len() <= most {
        let Some(chunk) = timeout_at(deadline, chunks.next()).await.map_err(|_| Refusal::TooSlow)? else {
            return Ok(true);
        };
        let chunk = chunk.map_err(|_| Refusal::Broken)?;
        // Time is not saved up, or a sender could stall for minutes after a quick start.
        deadline = (deadline + TIME_PER_BYTE * chunk.len() as u32).min(Instant::now() + TIME_LIMIT);
        bytes.extend_from_slice(&chunk);
    }
    Ok(false)
}
