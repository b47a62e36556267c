//! The API's error codes.

use serde::Serialize;
use utoipa::ToSchema;

use crate::Error;

pub type Outcome<T> = Result<T, Failure>;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ErrorCode)]
pub enum Code {
    InvalidRequest,
    ConfirmTokenRequired,
    ImportNeedsMapping,
    AiAgentSystemUnknown,
    AiAgentSystemNotDeletable,
    Unauthorized,
    Forbidden,
    AiAgentEditorRequired,
    AiAgentAccessDenied,
    NotFound,
    AiAgentNotFound,
    MethodNotAllowed,
    ConfirmTokenInvalid,
    ConfirmTokenMismatch,
    AiAgentPersonalizationExists,
    AiAgentInLiveSeat,
    AiAgentKnowledgeRemovalNotAllowed,
    AiAgentHasSubAgents,
    AiAgentDraftOpen,
    TooLarge,
    TooManyRequests,
    InternalError,
}

#[derive(Debug)]
pub enum Failure {
    Coded(Code, String),
    Other(Error),
}

impl Code {
    pub fn saying(self, message: impl ToString) -> Failure {
        Failure::Coded(self, message.to_string())
    }
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Other(error.into())
    }
}

impl Failure {
    pub fn invalid(field: &str, message: impl Into<String>) -> Self {
        Self::Other(Error::invalid(field, plure_domain::Message::verbatim(message)))
    }

    pub fn no_such_agent() -> Self {
        Code::AiAgentNotFound
            .saying("There is no published agent with this id. System agents have a list of their own.")
    }

    /// Gives the problems' fields the names that they have in this API.
    pub(super) fn in_api_terms(mut self) -> Self {
        if let Self::Other(Error::Invalid(problems)) = &mut self {
            for problem in &mut problems.0 {
                problem.field = match problem.field.as_str() {
                    "instructions" => "system_prompt".to_owned(),
                    "parent" => "parent_id".to_owned(),
                    "audience" => "access_mode".to_owned(),
                    "knowledge" => "knowledge_entries".to_owned(),
                    other => other.replace("skills_", "skills."),
                };
            }
        }
        self
    }
}
