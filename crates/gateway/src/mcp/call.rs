//! A call of a tool, from its name and arguments to its result in the protocol's types.

use std::{borrow::Cow, sync::Arc};

use futures_util::TryFutureExt;
use plure_tools::{Answer, Effect, Output};
use rmcp::model::{CallToolResult, ContentBlock, ErrorData, JsonObject};
use tracing::{Instrument, Span};

use super::{Exchange, shapes};

/// On a task of its own, so that a client that leaves cannot part what a call did from its record.
///
/// Not `async`: the call's large future would then lie inside rmcp's, which is copied often enough to fill a stack.
pub fn to_the_end(
    span: Span,
    call: impl Future<Output = Answer> + Send + 'static,
) -> impl Future<Output = Result<Answer, ErrorData>> {
    tokio::spawn(Box::pin(call).instrument(span)).map_err(shapes::internal)
}

/// Whether the tool changes what the client's lists hold.
pub fn selects(Exchange { endpoints, caller, .. }: &Exchange, name: &str) -> bool {
    endpoints.toolbox.tool(caller, name).is_some_and(|tool| tool.effect == Effect::Selects)
}

pub async fn tool(
    exchange: Arc<Exchange>,
    name: Cow<'static, str>,
    arguments: Option<JsonObject>,
) -> Result<CallToolResult, ErrorData> {
    let Exchange { endpoints, caller, span, .. } = &*exchange;
    let call = {
        // The whole exchange, since the server does not stop while that is held.
        let (held, name, arguments) = (exchange.clone(), name.clone(), arguments.unwrap_or_default());
        to_the_end(span.clone(), async move { held.endpoints.toolbox.call(&held.caller, &name, arguments).await })
    };
    let has_schema = || endpoints.toolbox.tool(caller, &name).is_some_and(|tool| tool.output_schema.is_some());
    let failure = |text: String| CallToolResult::error(vec![ContentBlock::text(text)]);
    let result = match call.await? {
        Answer::Done(Output::Whole(result)) => serde_json::from_value(result)
            .unwrap_or_else(|error| failure(format!("The server's result is not valid MCP: {error}."))),
        // A client rejects a result that does not fit the tool's output schema, unless it is an error.
        Answer::Held { result, .. } if has_schema() => failure(result.to_string()),
        Answer::Done(Output::Structured(result)) | Answer::Held { result, .. } => CallToolResult::structured(result),
        Answer::Refused(reason) => failure(reason),
        Answer::Unknown(reason) => return Err(ErrorData::invalid_params(reason, None)),
    };
    Ok(shapes::under_agent(result, caller))
}
