//! How a tool says no. The text is for a model: what went wrong, and what to call next.

use plure_domain::{Problem, Problems};
use plure_service::Error;

pub type Reply<T> = Result<T, Refusal>;

#[derive(Debug)]
pub enum Refusal {
    /// Nothing was done.
    Refused(String),
    /// The call was in order, and something outside this server failed.
    Failed(String),
    /// A write was sent and its answer was lost, so it may have happened.
    Unknown(String),
    /// Our own fault. The cause is logged, and the caller is told only its reference.
    Internal(Error),
}

impl Refusal {
    pub fn new(text: impl Into<String>) -> Self {
        Self::Refused(text.into())
    }

    pub fn argument(name: &str, problem: impl std::fmt::Display) -> Self {
        Self::Refused(format!("Argument `{name}`: {problem}"))
    }

    /// Adds what to do next.
    pub fn then(self, advice: &str) -> Self {
        match self {
            Self::Refused(text) => Self::Refused(format!("{text} {advice}")),
            other => other,
        }
    }
}

/// A problem's field is taken to be the argument of the same name.
impl From<Problems> for Refusal {
    fn from(problems: Problems) -> Self {
        let line = |Problem { field, message }: &Problem| match field.as_str() {
            "" => message.to_string(),
            _ => format!("Argument `{field}`: {message}"),
        };
        Self::Refused(problems.0.iter().map(line).collect::<Vec<_>>().join("\n"))
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        match error {
            Error::NotFound => Self::new("That does not exist, or you may not see it."),
            Error::Forbidden(message) | Error::TooMany(message) => Self::new(message.to_string()),
            Error::Invalid(problems) => problems.into(),
            Error::Database(_) | Error::Internal(_) => Self::Internal(error),
        }
    }
}
