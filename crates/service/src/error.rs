//! The ways in which an operation fails. Each edge maps them once.

use plure_domain::{Message, Problems, msg};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Also the answer for what belongs to another tenant, or is hidden from the caller.
    #[error("not found")]
    NotFound,
    /// The caller can see it, but may not do this.
    #[error("{0}")]
    Forbidden(Message),
    /// Nothing was changed.
    #[error("{0}")]
    Invalid(Problems),
    #[error("{0}")]
    TooMany(Message),
    #[error("database: {0}")]
    Database(#[from] sea_orm::DbErr),
    #[error("{0}")]
    Internal(String),
}

impl Error {
    pub fn invalid(field: &str, message: Message) -> Self {
        Self::Invalid(Problems::of(field, message))
    }

    /// A refusal that concerns no one field.
    pub fn refused(message: Message) -> Self {
        Self::invalid("", message)
    }

    /// What the caller saw, named by the field `seen`, is no longer what is stored.
    pub(crate) fn stale() -> Self {
        Self::invalid("seen", msg!("This was changed elsewhere after you opened it, so nothing was saved."))
    }

    pub(crate) fn internal(cause: impl ToString) -> Self {
        Self::Internal(cause.to_string())
    }
}

impl From<Problems> for Error {
    fn from(problems: Problems) -> Self {
        Self::Invalid(problems)
    }
}
