//! The ways in which an operation fails. Each edge maps them once.

use plure_domain::{Message, Problems, msg};

use crate::random_token;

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

    /// Words for the one failure of the database that a person can do something about.
    pub fn out_of_space(&self) -> Option<Message> {
        // SQLite's FULL, IOERR_WRITE (a quota or a file-size limit) and IOERR_SHMSIZE, and PostgreSQL's disk_full.
        matches!(self.database_code().as_deref(), Some("13" | "778" | "4874" | "53100"))
            .then(|| msg!("The server's disk is full or cannot be written, so nothing was saved. Tell its operator."))
    }

    /// For a failure of ours: logs `what` with the cause, and gives the words that a program's caller may read.
    pub fn report(&self, what: &str) -> String {
        let reference = &random_token()[..12];
        tracing::error!(reference, error = %self, "{what}");
        let unknown = || format!("The server could not do this. Give its operator this reference: {reference}");
        self.out_of_space().map_or_else(unknown, |message| message.to_string())
    }

    pub(crate) fn database_code(&self) -> Option<String> {
        use sea_orm::{DbErr::*, RuntimeErr::SqlxError};
        let Self::Database(Conn(SqlxError(cause)) | Exec(SqlxError(cause)) | Query(SqlxError(cause))) = self else {
            return None;
        };
        Some(cause.as_database_error()?.code()?.into_owned())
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

#[cfg(test)]
mod tests {
    use sea_orm::ConnectionTrait;

    use super::*;

    #[tokio::test]
    async fn a_database_that_cannot_grow_is_told_from_other_failures() {
        let db = sea_orm::Database::connect("sqlite::memory:").await.unwrap();
        db.execute_unprepared("PRAGMA max_page_count = 4; CREATE TABLE t (b blob)").await.unwrap();
        let failure = async |sql| Error::from(db.execute_unprepared(sql).await.unwrap_err()).out_of_space();
        assert!(failure("INSERT INTO t VALUES (zeroblob(100000))").await.is_some());
        assert!(failure("INSERT INTO missing VALUES (1)").await.is_none());
    }
}
