//! A server's reply, as JSON or as a stream of events, read within the limit.

use std::{io::Cursor, sync::Arc, time::Duration};

use futures_util::{
    StreamExt,
    stream::{self, BoxStream},
};
use plure_domain::json::Shape;
use reqwest::{Response, header};
use serde::Deserialize;
use serde_json::Value;
use sse_stream::{Sse, SseStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, SemaphorePermit};

use super::{Error, REPLY_LIMIT};

const RESUME_AFTER: Duration = Duration::from_millis(500);
/// How long a stream that has given its answer may take to end.
const LINGER: Duration = Duration::from_secs(1);

/// Once parsed and copied, a message can take a hundred times its length. So those longer than this take turns.
const LARGE: usize = 256 * 1024;

static TURNS: Semaphore = Semaphore::const_new(2);

/// It is taken once the message has arrived whole, so that no server can hold it by being slow.
pub type Turn = SemaphorePermit<'static>;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Message {
    pub id: Value,
    pub method: Option<String>,
    pub params: Value,
    result: Value,
    error: Value,
    #[serde(skip)]
    pub turn: Option<Turn>,
}

impl Message {
    async fn parse(bytes: &[u8]) -> Result<Self, Error> {
        let garbled = |error: serde_json::Error| Error::Garbled(format!("{:.200}", error.to_string()));
        let turn = if bytes.len() > LARGE { TURNS.acquire().await.ok() } else { None };
        let shape: Shape = serde_json::from_slice(bytes).map_err(garbled)?;
        shape.check().map_err(|why| Error::Garbled(why.to_string().trim_end_matches('.').to_owned()))?;
        Ok(Self { turn, ..serde_json::from_slice(bytes).map_err(garbled)? })
    }

    /// A server that could not read a request refuses it with no id.
    pub fn answers(&self, id: u64) -> bool {
        self.method.is_none() && (self.id == id || self.id.is_null())
    }

    pub fn outcome(self) -> Result<Value, Error> {
        match (self.result, self.error) {
            (_, error @ Value::Object(_)) => Err(Error::Refused(error)),
            (result @ Value::Object(_), _) => Ok(result),
            _ => Err(Error::Garbled("its answer has neither a result nor an error".into())),
        }
    }
}

pub enum Messages {
    One(Option<Box<Message>>),
    Stream { events: BoxStream<'static, Result<Sse, sse_stream::Error>>, last_id: Option<String>, retry: Duration },
}

/// For the large replies that one session reads at once. The rest of each other one waits with its server.
#[derive(Clone)]
pub struct Places(Arc<Semaphore>);

impl Default for Places {
    fn default() -> Self {
        Self(Semaphore::new(4).into())
    }
}

struct Reading {
    response: Response,
    length: usize,
    places: Places,
    place: Option<OwnedSemaphorePermit>,
}

impl Reading {
    async fn chunk(&mut self) -> Result<Option<impl AsRef<[u8]> + Send + use<>>, Error> {
        if self.length > LARGE && self.place.is_none() {
            self.place = self.places.0.clone().acquire_owned().await.ok();
        }
        let chunk = self.response.chunk().await?;
        self.length += chunk.as_ref().map_or(0, |chunk| chunk.len());
        if self.length > REPLY_LIMIT { Err(Error::TooLong) } else { Ok(chunk) }
    }

    async fn message(mut self) -> Result<Message, Error> {
        let mut body = Vec::new();
        while let Some(chunk) = self.chunk().await? {
            body.extend_from_slice(chunk.as_ref());
        }
        Message::parse(&body).await
    }
}

impl Messages {
    pub async fn of(response: Response, places: &Places) -> Result<Self, Error> {
        let kind = response.headers().get(header::CONTENT_TYPE);
        let is_stream = kind.is_some_and(|kind| kind.as_bytes().starts_with(b"text/event-stream"));
        let status = response.status().as_u16();
        let reading = Reading { response, length: 0, places: places.clone(), place: None };
        match status {
            200..300 if is_stream => Ok(Self::stream(reading)),
            200..300 => Ok(Self::One(Some(reading.message().await?.into()))),
            401 => Err(Error::Unauthorized),
            // The sessionless revision sends some refusals of the request itself with these.
            400 | 404 => match reading.message().await {
                Ok(message) if matches!(message.error["code"].as_i64(), Some(-32602 | -32021 | -32020)) => {
                    Err(Error::Refused(message.error))
                }
                _ => Err(Error::Status(status)),
            },
            _ => Err(Error::Status(status)),
        }
    }

    fn stream(reading: Reading) -> Self {
        let bounded = stream::try_unfold(reading, |mut reading| async move {
            Ok::<_, Error>(reading.chunk().await?.map(|chunk| (Cursor::new(chunk), reading)))
        });
        Self::Stream { events: SseStream::from_bytes_stream(bounded).boxed(), last_id: None, retry: RESUME_AFTER }
    }

    pub async fn next(&mut self) -> Result<Option<Message>, Error> {
        let (events, last_id, retry) = match self {
            Self::One(message) => return Ok(message.take().map(|message| *message)),
            Self::Stream { events, last_id, retry } => (events, last_id, retry),
        };
        while let Some(event) = events.next().await {
            let event = event.map_err(|error| match error {
                sse_stream::Error::Body(cause) => {
                    cause.downcast_ref::<Error>().cloned().unwrap_or_else(|| Error::Lost(cause.to_string()))
                }
                other => Error::Garbled(other.to_string()),
            })?;
            *last_id = event.id.or(last_id.take());
            *retry = event.retry.map_or(*retry, |wait| Duration::from_millis(wait).max(RESUME_AFTER));
            let is_message = event.event.is_none_or(|kind| kind == "message");
            if let Some(data) = event.data.filter(|data| is_message && !data.trim().is_empty()) {
                return Message::parse(data.as_bytes()).await.map(Some);
            }
        }
        Ok(None)
    }

    /// The last event's id, and how long the server asked to be left.
    pub fn resumption(self) -> Option<(String, Duration)> {
        match self {
            Self::Stream { last_id, retry, .. } => Some((last_id?, retry)),
            Self::One(_) => None,
        }
    }

    /// A connection is used again only if its reply was read to the end.
    pub fn finish(self) {
        if let Self::Stream { mut events, .. } = self {
            tokio::spawn(tokio::time::timeout(LINGER, async move { while let Some(Ok(_)) = events.next().await {} }));
        }
    }
}
