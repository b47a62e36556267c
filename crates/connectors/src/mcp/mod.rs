//! A client for other MCP servers, over Streamable HTTP, in both eras of the protocol.
//!
//! It is a thin exchange of JSON-RPC rather than rmcp's client, which keeps a task for each session and reads results
//! into its own types. Here a call is one request on the caller's task, and what the server said is kept whole.

mod error;
mod headers;
pub mod oauth;
mod reply;

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

pub use error::Error;
pub use headers::Credential;
use headers::{Era, MODERN};
use parking_lot::Mutex;
pub use reply::Turn;
use reply::{Message, Messages, Places};
use reqwest::{Method, RequestBuilder, header};
use serde_json::{Map, Value, json};
use url::Url;

use crate::http;

pub const REPLY_LIMIT: usize = 16 * 1024 * 1024;
pub const TOOLS_CHANGED: &str = "notifications/tools/list_changed";
const LEGACY: &str = "2025-11-25";
const ANSWER_TIMEOUT: Duration = Duration::from_secs(35);
/// A stream that has died without a word is replaced at the latest after this.
const LISTEN_FOR: Duration = Duration::from_secs(15 * 60);

/// Is told the method and parameters of each notification that comes before the answer.
pub type Listener<'a> = &'a (dyn Fn(&str, &Value) + Sync);

pub struct Request<'a> {
    pub method: &'a str,
    pub params: Map<String, Value>,
    /// Of the tool that is called. It may ask for arguments to be repeated in headers.
    pub schema: Option<&'a Map<String, Value>>,
    pub wants_progress: bool,
    /// Whether it does no harm for the server to get it twice.
    pub is_repeatable: bool,
    /// Is given a large answer's turn, to keep until that answer has been passed on.
    pub keep_turn: &'a (dyn Fn(Turn) + Sync),
}

impl<'a> Request<'a> {
    pub fn new(method: &'a str, params: Value) -> Self {
        let params = if let Value::Object(params) = params { params } else { Map::new() };
        Self { method, params, schema: None, wants_progress: false, is_repeatable: true, keep_turn: &drop }
    }
}

/// One conversation with a server. It opens on first use, and again if the server forgets it.
pub struct Session {
    http: http::Client,
    url: Url,
    era: Mutex<Option<Arc<Era>>>,
    next_id: AtomicU64,
    places: Places,
}

impl Session {
    pub fn new(http: http::Client, url: Url) -> Self {
        Self { http, url, era: Mutex::default(), next_id: AtomicU64::new(1), places: Places::default() }
    }

    /// Once it is open: the protocol's revision, and whether the server says when its tools change.
    pub fn terms(&self) -> Option<(String, bool)> {
        self.era.lock().as_ref().map(|era| (era.revision.clone(), era.notifies))
    }

    /// The result. A write is sent again only when the server has turned it away unread.
    pub async fn ask(
        &self,
        credential: &Credential,
        request: &Request<'_>,
        listener: Listener<'_>,
    ) -> Result<Value, Error> {
        let era = self.era(credential).await?;
        match self.exchange(&era, credential, request, listener).await {
            // Servers say in both ways that a session has ended, but only 404 promises that nothing was done.
            Err(Error::Status(status @ (400 | 404))) => {
                self.forget(&era);
                if !request.is_repeatable && (status != 404 || era.session.is_none()) {
                    return Err(Error::Status(status));
                }
                self.exchange(&*self.era(credential).await?, credential, request, listener)
                    .await
                    .map(|(result, _)| result)
            }
            other => other.map(|(result, _)| result),
        }
    }

    /// Passes on the server's own notifications until their stream ends. False if the server sends none about tools.
    pub async fn listen(&self, credential: &Credential, listener: Listener<'_>) -> Result<bool, Error> {
        let era = self.era(credential).await?;
        if !era.notifies {
            return Ok(false);
        }
        let request = match era.is_modern() {
            true => {
                let wanted = json!({"notifications": {"toolsListChanged": true}});
                self.post(&era, credential, &Request::new("subscriptions/listen", wanted))?.0
            }
            false => self.start(Method::GET, &era, credential)?,
        };
        let mut messages = match Messages::of(request.timeout(LISTEN_FOR).send().await?, &self.places).await {
            Err(Error::Status(405)) => return Ok(false),
            Err(error) => {
                self.forget(&era);
                return Err(error);
            }
            Ok(messages) => messages,
        };
        while let Some(message) = messages.next().await? {
            self.attend(&era, credential, message, listener).await;
        }
        Ok(true)
    }

    /// Lets the server free what it keeps for this session.
    pub async fn end(&self, credential: &Credential) {
        let era = self.era.lock().take().filter(|era| era.session.is_some());
        if let Some(request) = era.and_then(|era| self.start(Method::DELETE, &era, credential).ok()) {
            _ = request.timeout(Duration::from_secs(2)).send().await;
        }
    }

    fn forget(&self, era: &Arc<Era>) {
        self.era.lock().take_if(|current| Arc::ptr_eq(current, era));
    }

    /// Calls that arrive together may each open a session: queueing them would add up a dead server's timeouts.
    async fn era(&self, credential: &Credential) -> Result<Arc<Era>, Error> {
        if let Some(era) = self.era.lock().clone() {
            return Ok(era);
        }
        let era = Box::pin(self.open(credential)).await.map_err(|error| match error {
            Error::Unauthorized | Error::Unreachable(_) => error,
            other => Error::Opening(other.into()),
        })?;
        Ok(self.era.lock().get_or_insert(era.into()).clone())
    }

    async fn open(&self, credential: &Credential) -> Result<Era, Error> {
        let modern = Era::of(MODERN, None, &Value::Null);
        match self.exchange(&modern, credential, &Request::new("server/discover", json!({})), &|_, _| {}).await {
            Ok((found, _)) if found["supportedVersions"].as_array().is_some_and(|all| all.contains(&MODERN.into())) => {
                return Ok(Era::of(MODERN, None, &found));
            }
            Err(error @ (Error::Unreachable(_) | Error::Unauthorized | Error::TooSlow)) => return Err(error),
            // Older servers refuse it in every imaginable way.
            _ => {}
        }
        let hello = json!({"protocolVersion": LEGACY, "capabilities": {}, "clientInfo": headers::client_info()});
        let (unopened, hello) = (Era::of(LEGACY, None, &Value::Null), Request::new("initialize", hello));
        let (found, session) = self.exchange(&unopened, credential, &hello, &|_, _| {}).await?;
        let revision = found["protocolVersion"].as_str().filter(|revision| revision.len() == 10 && *revision < MODERN);
        let revision = revision.ok_or_else(|| Error::Garbled("it names no protocol revision that is known".into()))?;
        let era = Era::of(revision, session, &found);
        self.tell(&era, credential, json!({"jsonrpc": "2.0", "method": "notifications/initialized"})).await?;
        Ok(era)
    }

    fn start(&self, method: Method, era: &Era, credential: &Credential) -> Result<RequestBuilder, Error> {
        let request = self.http.request(method, &self.url).map_err(|error| Error::Unreachable(error.to_string()))?;
        Ok(headers::common(request, era, credential))
    }

    fn post(&self, era: &Era, credential: &Credential, request: &Request) -> Result<(RequestBuilder, u64), Error> {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        Ok((headers::with_request(self.start(Method::POST, era, credential)?, era, request, id), id))
    }

    async fn tell(&self, era: &Era, credential: &Credential, message: Value) -> Result<(), Error> {
        self.start(Method::POST, era, credential)?.json(&message).send().await?;
        Ok(())
    }

    /// The result, and the session id that came with it.
    async fn exchange(
        &self,
        era: &Era,
        credential: &Credential,
        request: &Request<'_>,
        listener: Listener<'_>,
    ) -> Result<(Value, Option<header::HeaderValue>), Error> {
        let (post, id) = self.post(era, credential, request)?;
        let answering = async {
            let response = post.send().await?;
            let session = response.headers().get(headers::SESSION_ID).cloned();
            let mut messages = Messages::of(response, &self.places).await?;
            loop {
                match messages.next().await? {
                    Some(mut message) if message.answers(id) => {
                        message.turn.take().into_iter().for_each(request.keep_turn);
                        messages.finish();
                        return Ok((message.outcome()?, session));
                    }
                    Some(message) => Box::pin(self.attend(era, credential, message, listener)).await,
                    None => messages = Box::pin(self.resume(era, credential, messages)).await?,
                }
            }
        };
        tokio::time::timeout(ANSWER_TIMEOUT, answering).await.map_err(|_| Error::TooSlow)?
    }

    /// A server with sessions may close a stream early, for its client to come back for the rest.
    async fn resume(&self, era: &Era, credential: &Credential, ended: Messages) -> Result<Messages, Error> {
        let lost = || Error::Lost("its reply ended with no result".into());
        let (last, wait) = ended.resumption().filter(|_| era.session.is_some()).ok_or_else(lost)?;
        tokio::time::sleep(wait).await;
        let response = self.start(Method::GET, era, credential)?.header("last-event-id", last).send().await;
        // Whatever goes wrong now, the request itself has arrived.
        Messages::of(response.map_err(|_| lost())?, &self.places).await.map_err(|_| lost())
    }

    /// A server's own request is answered at once, or it would wait. No capability was declared, so only a ping works.
    async fn attend(&self, era: &Era, credential: &Credential, message: Message, listener: Listener<'_>) {
        drop(message.turn);
        let answer = match (message.method.as_deref(), message.id) {
            (None, _) => return,
            (Some(method), Value::Null) => return listener(method, &message.params),
            (Some("ping"), id) => json!({"jsonrpc": "2.0", "id": id, "result": {}}),
            (_, id) => json!({"jsonrpc": "2.0", "id": id, "error": {"code": -32601, "message": "Method not found"}}),
        };
        _ = self.tell(era, credential, answer).await;
    }
}
