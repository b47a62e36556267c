//! Stand-ins for the four kinds of model provider. They speak the documented streaming formats, and have no model
//! behind them: what they say comes from a [`Mind`].

mod read;
mod script;
mod write;

use std::{sync::Arc, time::Duration};

use axum::{
    Json, Router,
    body::{Body, Bytes},
    extract::{Path, State},
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::post,
};
use futures_util::{FutureExt, StreamExt, future::BoxFuture, stream};
use plure_domain::{Keyed, model::Provider};
pub use script::follow_script;
use serde_json::{Value, json};

/// The key that all but the OpenAI-compatible one ask for.
pub const KEY: &str = "sample-key";
/// Stands for the signed reasoning that a provider wants back with a call.
const SIGNATURE: &str = "c2FtcGxl";

/// A request, whatever its format.
#[derive(Clone, Debug, Default)]
pub struct Heard {
    pub instructions: String,
    pub tools: Vec<String>,
    /// The user's last message.
    pub task: String,
    /// The results of calls since then.
    pub results: Vec<String>,
    pub reply_tokens: u64,
    pub body: Value,
}

#[derive(Clone, Debug, Default)]
pub struct Said {
    pub text: String,
    /// Each tool with its arguments, which need not be JSON.
    pub calls: Vec<(String, String)>,
    /// By default, a quarter of its bytes.
    pub tokens: Option<u64>,
    /// Between the words of the text.
    pub pause: Duration,
    /// An error to answer with instead, whose message is the text.
    pub status: Option<u16>,
    /// The stream ends halfway.
    pub breaks_off: bool,
}

pub type Mind = Arc<dyn Fn(Heard) -> BoxFuture<'static, Said> + Send + Sync>;

/// A provider's address is this router's, then the provider's key and a slash.
pub fn router() -> Router {
    router_with(Arc::new(|heard| async move { follow_script(&heard).await }.boxed()))
}

pub fn router_with(mind: Mind) -> Router {
    Router::new().route("/{provider}/{*operation}", post(answer)).with_state(mind)
}

fn complaint(status: u16, message: &str) -> Response {
    let (status, body) = (StatusCode::from_u16(status).unwrap_or_default(), json!({"error": {"message": message}}));
    let wait = (status == StatusCode::TOO_MANY_REQUESTS).then_some([(header::RETRY_AFTER, "0")]);
    (status, wait, Json(body)).into_response()
}

async fn answer(
    State(mind): State<Mind>,
    Path((provider, operation)): Path<(String, String)>,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let has = |name: &str, value: &str| headers.get(name).is_some_and(|given| given == value);
    let (provider, is_let_in) = match (Provider::from_key(&provider), operation.as_str()) {
        (Some(provider @ Provider::Anthropic), "messages") => {
            (provider, has("x-api-key", KEY) && headers.contains_key("anthropic-version"))
        }
        (Some(provider @ Provider::OpenAi), "responses") => (provider, has("authorization", &format!("Bearer {KEY}"))),
        (Some(provider @ Provider::Gemini), _) if operation.ends_with(":streamGenerateContent") => {
            (provider, has("x-goog-api-key", KEY))
        }
        (Some(provider @ Provider::Compatible), "chat/completions") => (provider, true),
        _ => return complaint(404, "There is no such operation."),
    };
    if !is_let_in {
        return complaint(401, "The API key is not valid.");
    }
    let is_sound = serde_json::from_slice::<plure_domain::json::Shape>(&body).is_ok_and(|shape| shape.check().is_ok());
    let request = is_sound.then(|| serde_json::from_slice(&body).ok()).flatten();
    let heard = match request.ok_or("The body is not JSON.").and_then(|request| read::request(provider, request)) {
        Ok(heard) => heard,
        Err(fault) => return complaint(400, fault),
    };
    let first_call = heard.results.len();
    let said = mind(heard).await;
    if let Some(status) = said.status {
        return complaint(status, &said.text);
    }
    let length = said.text.len() + said.calls.iter().map(|(_, arguments)| arguments.len()).sum::<usize>();
    let usage = (body.len() as u64 / 4, said.tokens.unwrap_or(length as u64 / 4 + 1));
    let (mut events, pause) = (write::events(provider, &said, first_call, usage), said.pause);
    events.truncate(if said.breaks_off { events.len() / 2 } else { usize::MAX });
    let paced = move |event: String| tokio::time::sleep(pause).map(|()| Ok::<_, std::convert::Infallible>(event));
    let body =
        if pause.is_zero() { events.concat().into() } else { Body::from_stream(stream::iter(events).then(paced)) };
    ([(header::CONTENT_TYPE, "text/event-stream")], body).into_response()
}
