//! One request to an OData service: its turn, its token, and when it may be sent again.

use std::{sync::Arc, time::Duration};

use backon::{ExponentialBuilder, Retryable};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use plure_domain::odata::Dialect;
use serde_json::{Map, Value};
use tokio::{sync::Semaphore, time::timeout};
use url::Url;

use super::{Entra, Error, Result, cause, excerpt, garbled, parse_json};
use crate::http::{
    self, Method, Response, StatusCode,
    header::{self, HeaderValue},
};

const ANSWER_LIMIT: usize = 16 * 1024 * 1024;
/// Dataverse's own.
const URL_LIMIT: usize = 32 * 1024;
pub(super) const LONGEST_QUEUE: Duration = Duration::from_secs(20);
/// Clients give up at 45 seconds, so a longer `Retry-After` is passed on to them.
const LONGEST_PAUSE: Duration = Duration::from_secs(8);
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const RETRIES: usize = 3;
const IN_QUERY: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'$').remove(b'(').remove(b')').remove(b',').remove(b'-').remove(b'.').remove(b'_');
const ANNOTATIONS: &str = "odata.include-annotations=\"OData.Community.Display.V1.FormattedValue,\
    Microsoft.Dynamics.CRM.lookuplogicalname\"";

/// How many calls a connection may have under way. It outlives edits to the connection.
#[derive(Clone)]
pub struct Turns(Arc<Semaphore>);

impl Turns {
    pub fn new(dialect: Dialect) -> Self {
        // Each service's limit for one user, which an application is.
        Self(Arc::new(Semaphore::new(if dialect == Dialect::BusinessCentral { 5 } else { 52 })))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub method: Method,
    /// Segments below the service's address. Each is encoded, so none can add another.
    pub path: Vec<String>,
    pub options: Vec<(&'static str, String)>,
    pub page_size: Option<usize>,
    pub if_match: Option<String>,
    pub body: Option<Map<String, Value>>,
}

impl Request {
    pub fn get(path: Vec<String>) -> Self {
        Self { path, ..Self::default() }
    }

    pub fn at(mut self, segment: impl Into<String>) -> Self {
        self.path.push(segment.into());
        self
    }

    pub fn with(mut self, option: &'static str, value: impl Into<String>) -> Self {
        self.options.push((option, value.into()));
        self
    }
}

pub struct Remote {
    pub dialect: Dialect,
    pub address: String,
    pub entra: Entra,
    pub http: http::Client,
    pub turns: Turns,
}

impl Remote {
    pub async fn sign_in(&self) -> Result<()> {
        self.entra.header(&self.http, None).await.map(drop)
    }

    /// The object that the service answers, or null for an answer without a body.
    pub async fn json(&self, request: Request) -> Result<Value> {
        let body = self.send(&request, "application/json").await?;
        if body.is_empty() && request.method != Method::GET {
            return Ok(Value::Null);
        }
        Some(parse_json(&body)?).filter(Value::is_object).ok_or_else(|| garbled("it is not a JSON object"))
    }

    pub(super) async fn xml(&self, request: Request) -> Result<String> {
        String::from_utf8(self.send(&request, "application/xml").await?).map_err(garbled)
    }

    /// A write is sent again only after 429 or 401, which say that it was not begun.
    async fn send(&self, request: &Request, accept: &str) -> Result<Vec<u8>> {
        let (url, is_read) = (self.url(request)?, request.method == Method::GET);
        let may_repeat = |error: &Error| match error {
            Error::Status { retry_after: Some(pause), .. } if *pause > LONGEST_PAUSE => false,
            Error::Status { status, .. } => *status == 429 || (is_read && matches!(status, 502..=504)),
            _ => false,
        };
        let as_asked = |error: &Error, pause: Option<Duration>| match error {
            Error::Status { retry_after: Some(asked), .. } => pause.and(Some(*asked)),
            _ => pause,
        };
        let pauses = ExponentialBuilder::new().with_min_delay(FIRST_PAUSE).with_max_times(RETRIES).with_jitter();
        (|| self.take_turn(request, &url, accept)).retry(pauses).when(may_repeat).adjust(as_asked).await
    }

    fn url(&self, request: &Request) -> Result<Url> {
        let mut url = Url::parse(&self.address).map_err(|error| Error::Unreachable(error.to_string()))?;
        let no_path = |()| Error::Unreachable("the address has no path".to_owned());
        url.path_segments_mut().map_err(no_path)?.pop_if_empty().extend(&request.path);
        let option = |(name, value): &(&str, String)| format!("{name}={}", utf8_percent_encode(value, IN_QUERY));
        let query = request.options.iter().map(option).collect::<Vec<_>>().join("&");
        url.set_query((!query.is_empty()).then_some(&query));
        if url.as_str().len() > URL_LIMIT { Err(Error::TooLong(URL_LIMIT)) } else { Ok(url) }
    }

    async fn take_turn(&self, request: &Request, url: &Url, accept: &str) -> Result<Vec<u8>> {
        let _turn = timeout(LONGEST_QUEUE, self.turns.0.acquire()).await.map_err(|_| Error::Busy)?;
        let token = self.entra.header(&self.http, None).await?;
        let mut response = self.exchange(request, url, accept, &token).await?;
        if response.status() == StatusCode::UNAUTHORIZED {
            let token = self.entra.header(&self.http, Some(&token)).await?;
            response = self.exchange(request, url, accept, &token).await?;
        }
        let status = response.status();
        let retry_after =
            response.headers().get(header::RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
        match http::read(response, ANSWER_LIMIT).await {
            Ok(body) if status.is_success() => Ok(body),
            Err(error @ http::Error::TooLong(_)) if status.is_success() => Err(garbled(error)),
            Err(error) if status.is_success() => Err(Error::NoAnswer(cause(error))),
            body => {
                let answer = body.ok().and_then(|body| parse_json(&body).ok()).unwrap_or_default();
                let message = answer["error"]["message"].as_str().map(excerpt);
                Err(Error::Status {
                    status: status.as_u16(),
                    message,
                    retry_after: retry_after.map(Duration::from_secs),
                })
            }
        }
    }

    async fn exchange(&self, request: &Request, url: &Url, accept: &str, token: &HeaderValue) -> Result<Response> {
        let builder =
            self.http.request(request.method.clone(), url).map_err(|error| Error::Unreachable(cause(error)))?;
        let mut builder = builder.header(header::AUTHORIZATION, token).header(header::ACCEPT, accept);
        let mut preferences = Vec::from_iter(request.page_size.map(|size| format!("odata.maxpagesize={size}")));
        if self.dialect == Dialect::Dataverse {
            builder = builder.header("OData-Version", "4.0").header("OData-MaxVersion", "4.0");
            preferences.push(ANNOTATIONS.to_owned());
            match request.method == Method::GET {
                // Or expanded records may come from a cache.
                true => builder = builder.header(header::IF_NONE_MATCH, "null"),
                false => preferences.push("return=representation".to_owned()),
            }
        }
        if !preferences.is_empty() {
            builder = builder.header("Prefer", preferences.join(","));
        }
        if let Some(version) = &request.if_match {
            builder = builder.header(header::IF_MATCH, version);
        }
        builder = match &request.body {
            Some(body) => builder.json(body),
            None if request.method == Method::POST => builder.header(header::CONTENT_LENGTH, 0),
            None => builder,
        };
        builder.send().await.map_err(|error| match error.is_connect() || error.is_builder() {
            true => Error::Unreachable(cause(error)),
            false => Error::NoAnswer(cause(error)),
        })
    }
}
