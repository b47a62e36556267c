//! Has every request take its turn.

use std::{num::NonZero, sync::Arc};

use axum::{
    Router,
    extract::{Request, State},
    http::header,
    middleware::{Next, from_fn_with_state},
    response::Response,
};
use plure_domain::{Keyed, grant::Resource};
use plure_service::turns::{Kind, Turns};

pub fn share(router: Router) -> Router {
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    router.layer(from_fn_with_state(Arc::new(Turns::for_cores(cores)), take_turn))
}

async fn take_turn(State(turns): State<Arc<Turns>>, request: Request, next: Next) -> Response {
    let headers = request.headers();
    let Some(credential) = headers.get(header::AUTHORIZATION).or(headers.get(header::COOKIE)).cloned() else {
        return next.run(request).await;
    };
    let is_call = request.uri().path().strip_prefix('/').and_then(Resource::from_key).is_some();
    turns.take(credential, if is_call { Kind::Call } else { Kind::Other }, next.run(request)).await
}
