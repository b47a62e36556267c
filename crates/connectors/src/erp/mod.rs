//! Business Central and Dataverse: OData services that take a token from Microsoft Entra.

mod cache;
mod csdl;
mod dataverse;
mod entra;
mod remote;

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use cache::Cache;
use plure_domain::{
    Message,
    json::{self, Unreadable},
    msg,
    odata::{Dialect, Table},
};
use serde::Deserialize;

use crate::http;

pub use entra::Entra;
pub use remote::{Remote, Request, Turns};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{}", self.message())]
pub enum Error {
    SignInUnreachable(String),
    /// `code` is the number after `AADSTS`.
    SignInRefused {
        code: Option<u64>,
        message: String,
    },
    /// Nothing was sent.
    Unreachable(String),
    /// Nothing was sent.
    Busy,
    TooLong(usize),
    /// The request may have arrived.
    NoAnswer(String),
    Garbled(String),
    /// `message` is the service's own, if the answer was an OData error.
    Status {
        status: u16,
        message: Option<String>,
        retry_after: Option<Duration>,
    },
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// A clause, which the caller puts in a sentence.
    pub fn message(&self) -> Message {
        let quoted = |words: &String| words.trim_end_matches('.').to_owned();
        match self {
            Self::SignInUnreachable(cause) => msg!("Microsoft Entra did not answer: {cause}", cause = quoted(cause)),
            Self::SignInRefused { message, .. } => {
                msg!("Microsoft Entra refused the sign-in: {cause}", cause = quoted(message))
            }
            Self::Unreachable(cause) => msg!("it could not be reached: {cause}", cause = quoted(cause)),
            Self::Busy => msg!("too many calls are waiting for it"),
            Self::TooLong(limit) => msg!("the request would be longer than {limit} bytes", limit = *limit),
            Self::NoAnswer(cause) => msg!("its answer did not arrive: {cause}", cause = quoted(cause)),
            Self::Garbled(cause) => msg!("its answer cannot be used: {cause}", cause = quoted(cause)),
            Self::Status { status, message: None, .. } => msg!("it answered {status}", status = u32::from(*status)),
            Self::Status { status, message: Some(message), .. } => {
                msg!("it answered {status}: {cause}", status = u32::from(*status), cause = quoted(message))
            }
        }
    }

    pub fn status(&self) -> Option<u16> {
        match self {
            Self::Status { status, .. } => Some(*status),
            _ => None,
        }
    }

    /// Whether a write that ended so may have happened all the same.
    pub fn leaves_doubt(&self) -> bool {
        match self {
            Self::NoAnswer(_) | Self::Garbled(_) => true,
            // The service's own error ends its transaction. A gateway's says nothing of it.
            Self::Status { status, message, .. } => matches!((status, message), (408 | 502.., _) | (500, None)),
            _ => false,
        }
    }

    /// Whether the same request would fare the same later, as for a record that is gone.
    pub fn is_final(&self) -> bool {
        matches!(
            self,
            Self::TooLong(_) | Self::Status { status: 400 | 404 | 405 | 409 | 412 | 501, message: Some(_), .. }
        )
    }

    /// Whether it says something of the connection, and not only of one request.
    pub fn is_of_connection(&self) -> bool {
        match self {
            Self::Status { status, message, .. } => message.is_none() || matches!(status, 401 | 408 | 429 | 502..),
            Self::TooLong(_) | Self::Busy => false,
            _ => true,
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Company {
    pub id: uuid::Uuid,
    pub name: String,
    #[serde(default)]
    pub display_name: String,
}

/// An API of the customer's own: its tables, by the names of their entity sets.
pub type Api = BTreeMap<String, Arc<Table>>;

/// One connection's service, and what has been learnt of it.
pub struct System {
    pub remote: Remote,
    companies: Cache<Vec<Company>>,
    apis: Cache<Api>,
    tables: Cache<Table>,
    table_names: Cache<Vec<(String, String)>>,
}

impl System {
    pub fn new(remote: Remote) -> Self {
        let (companies, apis, tables, table_names) = Default::default();
        Self { remote, companies, apis, tables, table_names }
    }

    /// What a path in Business Central starts with. `api` is `v2.0`, or such as `contoso/warehouse/v1.0`.
    pub fn api_path(api: &str) -> Vec<String> {
        ["api"].into_iter().chain(api.split('/')).map(str::to_owned).collect()
    }

    /// What a path in Dataverse starts with.
    pub fn data_path() -> Vec<String> {
        Self::api_path("data/v9.2")
    }

    pub async fn companies(&self) -> Result<Arc<Vec<Company>>> {
        let fetch = async {
            let mut answer = self.remote.json(Request::get(Self::api_path("v2.0")).at("companies")).await?;
            let companies = answer.get_mut("value").map(|value| serde_json::from_value(value.take()));
            companies.and_then(std::result::Result::ok).ok_or_else(|| garbled("it is not a list of companies"))
        };
        self.companies.get_or("", fetch).await
    }

    pub async fn api(&self, api: &str) -> Result<Arc<Api>> {
        let fetch =
            async { csdl::read(api, &self.remote.xml(Request::get(Self::api_path(api)).at("$metadata")).await?) };
        self.apis.get_or(api, fetch).await
    }

    /// A Dataverse table by its logical name, or an entity set of Business Central as `api/set`.
    /// `None` if the service has no such thing.
    pub async fn table(&self, name: &str) -> Result<Option<Arc<Table>>> {
        let found = match (self.remote.dialect, name.rsplit_once('/')) {
            (Dialect::BusinessCentral, Some((api, set))) => self.api(api).await.map(|api| api.get(set).cloned()),
            (Dialect::BusinessCentral, None) => Ok(None),
            (Dialect::Dataverse, _) => self.tables.get_or(name, dataverse::table(&self.remote, name)).await.map(Some),
        };
        found.or_else(|error| if error.status() == Some(404) { Ok(None) } else { Err(error) })
    }

    /// Dataverse's tables, each by its logical name and its label.
    pub async fn table_names(&self) -> Result<Arc<Vec<(String, String)>>> {
        self.table_names.get_or("", dataverse::table_names(&self.remote)).await
    }
}

fn garbled(why: impl ToString) -> Error {
    Error::Garbled(why.to_string())
}

fn parse_json(body: &[u8]) -> Result<serde_json::Value> {
    json::read(body).map_err(|fault| match fault {
        Unreadable::Syntax(_) => garbled("it is not JSON"),
        Unreadable::Shape(why) => garbled(why),
    })
}

/// A service's own words, on one line and of a length that a page or a model can take.
fn excerpt(text: &str) -> String {
    text.lines().next().unwrap_or_default().chars().filter(|letter| !letter.is_control()).take(600).collect()
}

fn cause(error: impl Into<http::Error>) -> String {
    error.into().to_string()
}
