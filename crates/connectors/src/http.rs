//! The one HTTP client. It reaches only its [`Networks`], however an address is named.
//!
//! A name is checked in the resolver, so what was checked is what is dialled. A literal address never passes through
//! the resolver, so it is checked before the request, and again at each redirect.

use std::{
    error::Error as _,
    net::SocketAddr,
    sync::{Arc, OnceLock},
    time::Duration,
};

pub use reqwest::{Method, RequestBuilder, Response, StatusCode, header};
use reqwest::{
    dns::{Addrs, Name, Resolve, Resolving},
    header::HeaderMap,
    redirect::{Action, Attempt, Policy},
};
use url::{Host, Url};

pub use crate::network::Networks;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const ANSWER_TIMEOUT: Duration = Duration::from_secs(35);
const REDIRECTS_LIMIT: usize = 5;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("{0} is not a public address; PLURE_ALLOW_PRIVATE_NETWORKS can allow its range")]
    NotPublic(String),
    #[error("the answer has status {0}")]
    Status(u16),
    #[error("the answer is longer than {0} bytes")]
    TooLong(usize),
    #[error("{0}")]
    Failed(String),
}

impl From<reqwest::Error> for Error {
    /// Our own refusals come back wrapped in reqwest's errors. Of the others, the innermost cause says most.
    fn from(error: reqwest::Error) -> Self {
        let causes = || std::iter::successors(error.source(), |&cause| cause.source());
        let ours = causes().find_map(|cause| cause.downcast_ref::<Self>()).cloned();
        ours.unwrap_or_else(|| Self::Failed(causes().last().map_or_else(|| error.to_string(), ToString::to_string)))
    }
}

#[derive(Debug)]
pub struct Fetched {
    /// After any redirects.
    pub url: Url,
    pub body: Vec<u8>,
    /// How long it may be kept, if its server says.
    pub max_age: Option<Duration>,
}

/// Made on first use, so that a machine without root certificates can still serve.
type Lazy = Arc<OnceLock<Result<reqwest::Client, Error>>>;

/// Cheap to clone.
#[derive(Clone, Default)]
pub struct Client {
    networks: Networks,
    /// It follows no redirect, which could take a credential or a write elsewhere.
    direct: Lazy,
    following: Lazy,
}

impl Client {
    pub fn new(networks: Networks) -> Self {
        Self { networks, ..Self::default() }
    }

    fn build(&self, redirects: impl Fn() -> Policy) -> Result<reqwest::Client, Error> {
        #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but the database and mail use it too")]
        let provider = rustls::crypto::ring::default_provider();
        // It fails only if there is one already.
        _ = provider.install_default();
        let builder = || {
            reqwest::Client::builder()
                // A proxy would resolve names itself, out of our sight.
                .no_proxy()
                .dns_resolver(Resolver(self.networks.clone()))
                .redirect(redirects())
                .connect_timeout(CONNECT_TIMEOUT)
                .user_agent(concat!("plure/", env!("CARGO_PKG_VERSION")))
        };
        Ok(builder().build().or_else(|error| {
            // Plain HTTP, as to the demo's stand-ins, needs none.
            tracing::warn!(cause = %Error::from(error), "no root certificates, so every HTTPS request will fail");
            builder().tls_certs_only([]).build()
        })?)
    }

    /// For a library that calls only below `url`: a literal address elsewhere would go unchecked.
    /// It has no limit on the time to answer, so the caller sets one.
    pub fn for_library(&self, url: &Url) -> Result<reqwest::Client, Error> {
        check_literal(&self.networks, url)?;
        self.direct.get_or_init(|| self.build(Policy::none)).clone()
    }

    /// Its time limit covers the whole answer. Read the body with [`read`].
    pub fn request(&self, method: Method, url: &Url) -> Result<RequestBuilder, Error> {
        Ok(self.for_library(url)?.request(method, url.clone()).timeout(ANSWER_TIMEOUT))
    }

    /// The body of a successful answer, of at most `limit` bytes. It follows redirects.
    pub async fn get_json(&self, url: &Url, limit: usize) -> Result<Fetched, Error> {
        check_literal(&self.networks, url)?;
        let policy = || {
            let networks = self.networks.clone();
            Policy::custom(move |attempt| judge_redirect(&networks, attempt))
        };
        let request = self.following.get_or_init(|| self.build(policy)).clone()?.get(url.clone());
        let response = request.timeout(ANSWER_TIMEOUT).header(header::ACCEPT, "application/json").send().await?;
        if !response.status().is_success() {
            return Err(Error::Status(response.status().as_u16()));
        }
        let (url, max_age) = (response.url().clone(), max_age(response.headers()));
        Ok(Fetched { url, max_age, body: read(response, limit).await? })
    }
}

/// A body of at most `limit` bytes.
pub async fn read(mut response: Response, limit: usize) -> Result<Vec<u8>, Error> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > limit {
            return Err(Error::TooLong(limit));
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

fn check_literal(networks: &Networks, url: &Url) -> Result<(), Error> {
    let address = match url.host() {
        Some(Host::Ipv4(address)) => address.into(),
        Some(Host::Ipv6(address)) => address.into(),
        _ => return Ok(()),
    };
    networks.include(address).then_some(()).ok_or_else(|| Error::NotPublic(address.to_string()))
}

fn judge_redirect(networks: &Networks, attempt: Attempt) -> Action {
    let leaves_tls = attempt.url().scheme() != "https" && attempt.previous().iter().any(|url| url.scheme() == "https");
    match check_literal(networks, attempt.url()) {
        Err(error) => attempt.error(error),
        Ok(()) if leaves_tls || attempt.previous().len() > REDIRECTS_LIMIT => attempt.stop(),
        Ok(()) => attempt.follow(),
    }
}

struct Resolver(Networks);

impl Resolve for Resolver {
    fn resolve(&self, name: Name) -> Resolving {
        let networks = self.0.clone();
        Box::pin(async move {
            let found = tokio::net::lookup_host((name.as_str(), 0)).await?;
            let allowed: Vec<SocketAddr> = found.filter(|address| networks.include(address.ip())).collect();
            if allowed.is_empty() {
                return Err(Error::NotPublic(name.as_str().to_owned()).into());
            }
            Ok(Box::new(allowed.into_iter()) as Addrs)
        })
    }
}

fn max_age(headers: &HeaderMap) -> Option<Duration> {
    let lists = headers.get_all(header::CACHE_CONTROL).iter().filter_map(|value| value.to_str().ok());
    let seconds = |directive: &str| match directive.trim().to_ascii_lowercase().as_str() {
        "no-store" | "no-cache" => Some(0),
        other => other.strip_prefix("max-age=")?.parse::<u32>().ok(),
    };
    let shortest = lists.flat_map(|list| list.split(',')).filter_map(seconds).min()?;
    let age = headers.get(header::AGE).and_then(|age| age.to_str().ok()?.parse().ok()).unwrap_or(0);
    Some(Duration::from_secs(shortest.saturating_sub(age).into()))
}
