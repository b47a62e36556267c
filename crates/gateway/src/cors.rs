//! Lets clients that run in a browser read our answers. No cookie counts on these routes, so any page may.
//!
//! The MCP endpoints check `Origin` themselves, as their protocol demands; another site can read only their refusal.

use axum::{
    extract::Request,
    http::{HeaderValue, Method, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};

pub async fn allow(request: Request, next: Next) -> Response {
    if !request.headers().contains_key(header::ORIGIN) {
        return next.run(request).await;
    }
    let mut response = match request.method() {
        &Method::OPTIONS => preflight(&request),
        _ => next.run(request).await,
    };
    let exposed = HeaderValue::from_static("www-authenticate, mcp-session-id, retry-after");
    response.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"));
    response.headers_mut().insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, exposed);
    response
}

/// The headers asked for are named back, since a wildcard would not cover `Authorization`.
fn preflight(request: &Request) -> Response {
    let asked = request.headers().get(header::ACCESS_CONTROL_REQUEST_HEADERS).cloned();
    let terms = [(header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, DELETE"), (header::ACCESS_CONTROL_MAX_AGE, "7200")];
    (StatusCode::NO_CONTENT, terms, asked.map(|names| [(header::ACCESS_CONTROL_ALLOW_HEADERS, names)]), ())
        .into_response()
}
