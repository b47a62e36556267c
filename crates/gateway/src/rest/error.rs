//! The one place where failures become statuses.

use axum::{
    Json,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use plure_bodies::Refusal;
use plure_service::{
    Error,
    api::{Code, Failure},
};
use serde::Serialize;
use utoipa::ToSchema;

pub type Answer<T> = Result<T, ApiError>;

#[derive(Serialize, ToSchema)]
#[schema(as = Error)]
pub struct ApiError {
    error: ErrorBody,
}

#[derive(Serialize, ToSchema)]
struct ErrorBody {
    code: Code,
    /// For a person to read. It may be reworded, so let programs go by `code`.
    message: String,
    /// For `invalid_request`, each thing that is wrong.
    details: Vec<ErrorDetail>,
}

#[derive(Serialize, ToSchema)]
struct ErrorDetail {
    /// A field's name, or in an import `file:line`. Empty for the request as a whole.
    field: String,
    message: String,
}

impl From<Failure> for ApiError {
    fn from(failure: Failure) -> Self {
        let mut details = Vec::new();
        let (code, message) = match failure {
            Failure::Coded(code, message) => (code, message),
            Failure::Other(Error::NotFound) => (Code::NotFound, "That does not exist.".to_owned()),
            Failure::Other(Error::Forbidden(message)) => (Code::Forbidden, message.to_string()),
            Failure::Other(Error::TooMany(message)) => (Code::TooManyRequests, message.to_string()),
            Failure::Other(Error::Invalid(problems)) => {
                details.extend(problems.0.into_iter().map(|problem| {
                    let text = problem.message.to_string();
                    // A problem in a file already starts with its place.
                    let message = text.strip_prefix(&format!("{}: ", problem.field)).unwrap_or(&text).to_owned();
                    ErrorDetail { field: problem.field, message }
                }));
                let line = |ErrorDetail { field, message }: &ErrorDetail| match field.as_str() {
                    "" => message.clone(),
                    _ => format!("{field}: {message}"),
                };
                (Code::InvalidRequest, details.iter().map(line).collect::<Vec<_>>().join("\n"))
            }
            Failure::Other(error) => (Code::InternalError, error.report("a request to the API failed")),
        };
        Self { error: ErrorBody { code, message, details } }
    }
}

impl From<Error> for ApiError {
    fn from(error: Error) -> Self {
        Failure::from(error).into()
    }
}

impl From<Refusal> for ApiError {
    fn from(refusal: Refusal) -> Self {
        Self::from(match refusal {
            Refusal::TooLarge { .. } | Refusal::TooManyValues => Code::TooLarge.saying(refusal),
            Refusal::NoRoom => Code::TooManyRequests.saying(refusal),
            Refusal::TooSlow | Refusal::Broken => Failure::invalid("", refusal.to_string()),
        })
    }
}

fn status(code: Code) -> StatusCode {
    use Code::*;
    match code {
        InvalidRequest
        | ConfirmTokenRequired
        | ImportNeedsMapping
        | AiAgentSystemUnknown
        | AiAgentSystemNotDeletable => StatusCode::BAD_REQUEST,
        Unauthorized => StatusCode::UNAUTHORIZED,
        Forbidden | AiAgentEditorRequired | AiAgentAccessDenied => StatusCode::FORBIDDEN,
        NotFound | AiAgentNotFound => StatusCode::NOT_FOUND,
        MethodNotAllowed => StatusCode::METHOD_NOT_ALLOWED,
        ConfirmTokenInvalid
        | ConfirmTokenMismatch
        | AiAgentPersonalizationExists
        | AiAgentInLiveSeat
        | AiAgentKnowledgeRemovalNotAllowed
        | AiAgentHasSubAgents
        | AiAgentDraftOpen => StatusCode::CONFLICT,
        TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        TooManyRequests => StatusCode::TOO_MANY_REQUESTS,
        InternalError => StatusCode::INTERNAL_SERVER_ERROR,
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let challenge = (self.error.code == Code::Unauthorized).then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
        (status(self.error.code), challenge, Json(self)).into_response()
    }
}
