//! The ways in which a request to a server fails.

use plure_domain::{Message, msg};
use serde_json::Value;

use crate::http;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", self.message())]
pub enum Error {
    Unreachable(String),
    Unauthorized,
    Status(u16),
    /// A JSON-RPC error object.
    Refused(Value),
    TooLong,
    TooSlow,
    Garbled(String),
    Lost(String),
    /// From the opening exchange, so the request itself was never sent.
    Opening(Box<Error>),
}

impl Error {
    pub fn message(&self) -> Message {
        match self {
            Self::Unreachable(cause) => msg!("The server cannot be reached: {cause}.", cause = cause),
            Self::Unauthorized => msg!("The server answered 401: it wants a credential, or another one."),
            Self::Status(300..400) => msg!("The server redirects elsewhere. Use the address that it redirects to."),
            Self::Status(404 | 405) => {
                msg!("There is no Streamable HTTP endpoint at this address. It often ends in /mcp.")
            }
            Self::Status(status) => msg!("The server answered with HTTP status {status}.", status = u32::from(*status)),
            Self::Refused(error) => {
                msg!("The server answered with an error: {error}", error = format!("{:.300}", error.to_string()))
            }
            Self::TooLong => msg!("The server sent more than 16 MiB, which is the limit of a reply."),
            Self::TooSlow => msg!("The server did not finish its answer within 35 seconds."),
            Self::Garbled(cause) => msg!("The server sent something that is not MCP: {cause}.", cause = cause),
            Self::Lost(cause) => msg!("The server broke off before it had answered: {cause}.", cause = cause),
            Self::Opening(cause) => cause.message(),
        }
    }

    /// Whether the server may have acted on the request all the same.
    pub fn may_have_acted(&self) -> bool {
        matches!(self, Self::Status(500..) | Self::TooLong | Self::TooSlow | Self::Garbled(_) | Self::Lost(_))
    }
}

impl From<reqwest::Error> for Error {
    fn from(error: reqwest::Error) -> Self {
        match (error.is_connect() || error.is_builder(), error.is_timeout()) {
            (true, _) => Self::Unreachable(http::Error::from(error).to_string()),
            (_, true) => Self::TooSlow,
            _ => Self::Lost(http::Error::from(error).to_string()),
        }
    }
}
