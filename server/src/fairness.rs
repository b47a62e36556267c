//! Has every request take its turn.

use std::{num::NonZero, sync::Arc};

use axum::{
    Router,
    extract::{Request, State},
    http::{HeaderMap, header},
    middleware::{Next, from_fn_with_state},
    response::Response,
};
use plure_domain::{Keyed, grant::Resource};
use plure_service::turns::{Kind, Turns};
use tower_sessions::cookie::Cookie;

use crate::http::SESSION_COOKIE;

pub fn share(router: Router) -> Router {
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    router.layer(from_fn_with_state(Arc::new(Turns::for_cores(cores)), take_turn))
}

async fn take_turn(State(turns): State<Arc<Turns>>, request: Request, next: Next) -> Response {
    let Some(credential) = credential(request.headers()) else { return next.run(request).await };
    let is_call = request.uri().path().strip_prefix('/').and_then(Resource::from_key).is_some();
    turns.take(&credential, if is_call { Kind::CALL } else { Kind::OTHER }, next.run(request)).await
}

/// The token or the session's id, however the rest of its header is written.
fn credential(headers: &HeaderMap) -> Option<String> {
    let lists = headers.get_all(header::COOKIE).into_iter().filter_map(|value| value.to_str().ok());
    let mut cookies = lists.flat_map(Cookie::split_parse_encoded).flatten();
    let session = || Some(cookies.find(|cookie| cookie.name() == SESSION_COOKIE)?.value().to_owned());
    plure_gateway::bearer(headers).map(str::to_owned).or_else(session)
}
