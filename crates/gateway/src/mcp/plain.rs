//! A short cut for the commonest request: a well-formed tool call that is answered with one message.
//!
//! rmcp starts three tasks for each request, so that notifications can go out before its answer. This call has none.
//! It refuses nothing itself: a request that is unusual in any way goes to rmcp, which says what is wrong with it.

use std::sync::Arc;

use axum::{
    Json,
    http::{HeaderMap, HeaderName, header},
    response::{IntoResponse, Response},
};
use rmcp::model::{
    CallToolRequestMethod, JsonObject, JsonRpcVersion2_0, ProtocolVersion, RequestId, RequestMetaObject,
    ServerJsonRpcMessage, ServerResult,
};
use serde::Deserialize;

use super::{
    Exchange,
    admit::{self, PROTOCOL_VERSION, SESSION_ID},
    call,
};

const METHOD: HeaderName = HeaderName::from_static("mcp-method");
const NAME: HeaderName = HeaderName::from_static("mcp-name");

#[derive(Deserialize)]
pub struct Call {
    #[serde(rename = "jsonrpc")]
    _version: JsonRpcVersion2_0,
    #[serde(rename = "method")]
    _method: CallToolRequestMethod,
    id: RequestId,
    params: Params,
    /// Collected rather than denied, since only then does serde refuse a list in place of an object.
    #[serde(flatten)]
    others: JsonObject,
}

#[derive(Deserialize)]
struct Params {
    name: String,
    #[serde(default)]
    arguments: JsonObject,
    #[serde(default, rename = "_meta")]
    meta: RequestMetaObject,
    #[serde(flatten)]
    others: JsonObject,
}

impl Call {
    pub fn of(exchange: &Exchange, headers: &HeaderMap, body: &[u8]) -> Option<Self> {
        let call = serde_json::from_slice::<Self>(body).ok()?;
        let header = |name| admit::single(headers, &name).ok().flatten();
        let (Params { name, meta, others, .. }, revision) = (&call.params, header(PROTOCOL_VERSION)?);
        let revision = ProtocolVersion::KNOWN_VERSIONS.iter().find(|known| known.as_str() == revision)?;
        let fits_its_era = match exchange.is_sessionless {
            true => {
                (header(METHOD), header(NAME)) == (Some("tools/call"), Some(name))
                    && name.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'=')
                    && meta.protocol_version().as_ref() == Some(revision)
                    && meta.missing_required_keys(revision).is_empty()
            }
            false => meta.protocol_version().is_none() && !call::selects(exchange, name),
        };
        let is_usual = header(header::ACCEPT) == Some("application/json, text/event-stream")
            && header(header::CONTENT_TYPE) == Some("application/json")
            && admit::single(headers, &SESSION_ID).is_ok()
            && !headers.contains_key("last-event-id")
            && call.others.is_empty()
            && others.is_empty();
        (fits_its_era && is_usual && meta.get_progress_token().is_none()).then_some(call)
    }

    pub async fn answer(self, exchange: Arc<Exchange>) -> Response {
        let (is_sessionless, Params { name, arguments, .. }) = (exchange.is_sessionless, self.params);
        let message = match call::tool(exchange, name.into(), Some(arguments)).await {
            Ok(result) => {
                let mut result = ServerResult::CallToolResult(result);
                if is_sessionless {
                    result.fill_missing_result_type();
                } else {
                    result.strip_result_type_for_legacy_peer();
                    result.strip_non_object_output_for_legacy_peer();
                }
                ServerJsonRpcMessage::response(result, self.id)
            }
            Err(error) => ServerJsonRpcMessage::error(error, Some(self.id)),
        };
        Json(message).into_response()
    }
}
