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

use reqwest::{
    dns::{Addrs, Name, Resolve, Resolving},
    header::{self, HeaderMap},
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

/// Cheap to clone.
#[derive(Clone)]
pub struct Client {
    networks: Networks,
    /// Made on first use, so that a machine without root certificates can still serve.
    inner: Arc<OnceLock<Result<reqwest::Client, Error>>>,
}

impl Client {
    pub fn new(networks: Networks) -> Self {
        Self { networks, inner: Arc::default() }
    }

    fn build(&self) -> Result<reqwest::Client, Error> {
        #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but the database and mail use it too")]
        let provider = rustls::crypto::ring::default_provider();
        // It fails only if there is one already.
        _ = provider.install_default();
        let networks = self.networks.clone();
        let builder = reqwest::Client::builder()
            // A proxy would resolve names itself, out of our sight.
            .no_proxy()
            .dns_resolver(Resolver(networks.clone()))
            .redirect(Policy::custom(move |attempt| judge_redirect(&networks, attempt)))
            .connect_timeout(CONNECT_TIMEOUT)
            .timeout(ANSWER_TIMEOUT)
            .user_agent(concat!("plure/", env!("CARGO_PKG_VERSION")));
        Ok(builder.build()?)
    }

    /// The body of a successful answer, of at most `limit` bytes.
    pub async fn get_json(&self, url: &Url, limit: usize) -> Result<Fetched, Error> {
        check_literal(&self.networks, url)?;
        let client = self.inner.get_or_init(|| self.build()).clone()?;
        let mut response = client.get(url.clone()).header(header::ACCEPT, "application/json").send().await?;
        if !response.status().is_success() {
            return Err(Error::Status(response.status().as_u16()));
        }
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await? {
            if body.len() + chunk.len() > limit {
                return Err(Error::TooLong(limit));
            }
            body.extend_from_slice(&chunk);
        }
        Ok(Fetched { url: response.url().clone(), body, max_age: max_age(response.headers()) })
    }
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
