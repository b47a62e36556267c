//! The management API, under `/v1`. Its OpenAPI document is made from the same handlers as its routes.

mod agents;
mod document;
mod error;
mod request;
mod transfer;

use axum::{
    Json, Router,
    middleware::map_response,
    routing::{any, get},
};
use error::ApiError;
use plure_service::{Service, api::Code};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::headers::never_stored;

pub use document::document;

pub const DOCUMENT_PATH: &str = "/v1/openapi.json";

fn operations() -> OpenApiRouter<Service> {
    OpenApiRouter::default()
        .routes(routes!(agents::list, agents::create))
        .routes(routes!(agents::get, agents::update, agents::delete))
        .routes(routes!(agents::system_agents))
        .routes(routes!(agents::restore))
        .routes(routes!(transfer::export))
        .routes(routes!(transfer::import))
}

/// It takes no cookie, so none of the pages' layers is for it.
pub fn router(service: Service) -> Router {
    let no_such_route =
        async || ApiError::from(Code::NotFound.saying(format!("There is no such route. See {DOCUMENT_PATH}.")));
    let no_such_method =
        async || ApiError::from(Code::MethodNotAllowed.saying("This route does not take that method."));
    (operations().split_for_parts().0)
        .route(DOCUMENT_PATH, get(async || Json(document())))
        .method_not_allowed_fallback(no_such_method)
        .route("/v1/{*rest}", any(no_such_route))
        .layer(map_response(never_stored))
        .with_state(service)
}
