//! Our tools, resources, prompts and failures, in the protocol's types.

use plure_service::{
    calls::{Caller, Progress},
    random_token,
};
use plure_tools::{Effect, Offered, QuickPrompt};
use rmcp::model::{
    CallToolResult, ErrorData, ProgressNotificationParam, ProgressToken, Prompt, Resource, Tool, ToolAnnotations,
};

pub const MARKDOWN: &str = "text/markdown";

pub fn tool(Offered { tool, input_schema }: Offered) -> Tool {
    let is_read = tool.effect == Effect::Reads;
    let mut hints = ToolAnnotations::new().read_only(is_read);
    match &tool.relayed {
        // Whether it only reads is an administrator's word; the rest is its server's.
        Some(own) => {
            hints.destructive_hint = own.hint("destructiveHint");
            (hints.idempotent_hint, hints.open_world_hint) = (own.hint("idempotentHint"), own.hint("openWorldHint"));
        }
        None => {
            hints = (hints.destructive(matches!(tool.effect, Effect::Overwrites | Effect::Sends | Effect::Delegates)))
                .idempotent(is_read || tool.effect == Effect::Overwrites)
                .open_world(tool.effect == Effect::Sends);
        }
    }
    let mut shaped = Tool::new(tool.name.clone(), tool.description.clone(), input_schema);
    shaped.title = (!tool.title.is_empty()).then(|| tool.title.to_string());
    (hints.title, shaped.output_schema) = (shaped.title.clone(), tool.output_schema.clone());
    shaped.with_annotations(hints)
}

pub fn resource(resource: &plure_tools::Resource, caller: &Caller) -> Resource {
    Resource::new(resource.uri(caller), resource.name).with_description(resource.description).with_mime_type(MARKDOWN)
}

pub fn prompt(QuickPrompt { name, text }: QuickPrompt) -> Prompt {
    Prompt::new(name, Some(&text), None).with_title(text)
}

pub fn progress(token: &ProgressToken, Progress { progress, total, message }: Progress) -> ProgressNotificationParam {
    let mut notice = ProgressNotificationParam::new(token.clone(), progress);
    (notice.total, notice.message) = (total, message);
    notice
}

/// Conversations that share a grant share its selection, so each result names the agent that it ran under.
pub fn under_agent(mut result: CallToolResult, caller: &Caller) -> CallToolResult {
    let mut meta = result.meta.take().unwrap_or_default();
    meta.insert("plure/agent".to_owned(), caller.agent().map(|agent| agent.name()).into());
    result.with_meta(Some(meta))
}

/// The cause goes to the log, and only its reference to the client.
pub fn internal(error: impl std::fmt::Display) -> ErrorData {
    let reference = &random_token()[..12];
    tracing::error!(reference, %error, "an MCP request failed");
    ErrorData::internal_error(format!("Something went wrong on the server (reference {reference})."), None)
}

pub fn limit_or_internal(error: plure_service::Error) -> ErrorData {
    match error {
        plure_service::Error::TooMany(limit) => ErrorData::invalid_request(limit.to_string(), None),
        other => internal(other),
    }
}
