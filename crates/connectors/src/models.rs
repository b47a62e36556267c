//! One call to an AI model, streamed, in its provider's own format. The loop round it is the runner's.

use std::time::Duration;

use futures_util::StreamExt;
use genai::{
    ModelIden, ServiceTarget,
    adapter::AdapterKind,
    chat::{
        ChatMessage, ChatOptions, ChatRequest, ChatStreamEvent, ContentPart, MessageContent, ReasoningEffort,
        StopReason, StreamEnd, Tool, ToolResponse,
    },
    resolver::{AuthData, Endpoint},
};
use plure_domain::{
    audit::MASK,
    json::Shape,
    model::{Effort, ModelDefinition, Provider},
    run::{Call, Reply, shortened},
};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;

use crate::http;

/// A model may reason for minutes before it says anything.
const SILENCE_LIMIT: Duration = Duration::from_secs(300);
/// In bytes, for a server that ignores the limit on tokens.
const REPLY_LIMIT: usize = 4 << 20;
const QUOTE_LIMIT: usize = 300;
/// A call's arguments come in pieces of about a token.
const BYTES_PER_PIECE: usize = 4;

pub struct ToolOffer {
    pub name: String,
    pub description: String,
    pub schema: Value,
}

pub enum Turn<'a> {
    User(String),
    Model(&'a Reply),
    Results(Vec<(&'a Call, String)>),
}

pub struct Question<'a> {
    pub instructions: String,
    pub tools: Vec<ToolOffer>,
    pub turns: Vec<Turn<'a>>,
    pub temperature: Option<f64>,
    pub reply_tokens: u32,
}

#[derive(Debug)]
pub struct Failure {
    /// Fit for a tenant to read: it names no host and quotes no key.
    pub summary: String,
    /// For staff.
    pub cause: String,
    /// The same question may yet be answered.
    pub is_passing: bool,
    pub retry_after: Option<Duration>,
}

impl Failure {
    fn new(is_passing: bool, summary: &str, cause: impl ToString) -> Self {
        Self { summary: summary.to_owned(), cause: cause.to_string(), is_passing, retry_after: None }
    }

    fn unreadable(cause: impl ToString) -> Self {
        Self::new(false, "Its answer could not be read.", cause)
    }

    fn of_status(status: u16, body: &str, headers: &reqwest::header::HeaderMap) -> Self {
        let said = serde_json::from_str::<Complaint>(body).map(|body| body.error.message);
        let cause = format!("It answered with status {status}. {}", said.unwrap_or_default());
        // The others may quote a part of the key, or name Plur-e's account.
        let summary = if status == 400 { cause.clone() } else { format!("It answered with status {status}.") };
        let seconds = headers.get("retry-after").and_then(|value| value.to_str().ok()?.parse().ok());
        let is_passing = matches!(status, 408 | 409 | 429 | 500..);
        Self { summary, cause, is_passing, retry_after: seconds.map(Duration::from_secs) }
    }
}

/// All four formats word an error like this.
#[derive(serde::Deserialize)]
struct Complaint {
    error: Said,
}

#[derive(serde::Deserialize)]
struct Said {
    message: String,
}

impl From<http::Error> for Failure {
    fn from(error: http::Error) -> Self {
        Self::new(!matches!(error, http::Error::NotPublic(_)), "It could not be reached.", error)
    }
}

impl From<genai::Error> for Failure {
    fn from(error: genai::Error) -> Self {
        match error {
            genai::Error::HttpError { status, body, headers, .. } => Self::of_status(status.as_u16(), &body, &headers),
            genai::Error::WebStream { error, cause, .. } => match error.downcast::<genai::Error>() {
                Ok(inner) => (*inner).into(),
                Err(other) => match other.downcast::<reqwest::Error>() {
                    Ok(inner) => http::Error::from(*inner).into(),
                    Err(_) => http::Error::Failed(cause).into(),
                },
            },
            genai::Error::ChatResponse { body, .. } => Self::new(true, "It broke off with an error.", body),
            other => Self::unreadable(other),
        }
    }
}

/// `heard` is given the reply's text as it arrives, with about how many bytes have come in all, reasoning and calls
/// included. Tokens that the provider did not report are 0.
pub async fn ask(
    http: &http::Client,
    (model, key): (&ModelDefinition, Option<&SecretString>),
    question: Question<'_>,
    heard: impl FnMut(&str, usize),
) -> Result<Reply, Failure> {
    // A server may echo the key in its complaint.
    let quoted = |text: String| {
        shortened(&key.into_iter().fold(text, |text, key| text.replace(key.expose_secret(), MASK)), QUOTE_LIMIT)
    };
    let answered = stream(http, (model, key), question, heard).await;
    answered.map_err(|failure| Failure { summary: quoted(failure.summary), cause: quoted(failure.cause), ..failure })
}

/// The key and the tenants' data cross no public network unencrypted.
async fn check_cleartext(url: &url::Url) -> Result<(), Failure> {
    if url.scheme() == "https" {
        return Ok(());
    }
    let place = format!("{}:0", url.host_str().unwrap_or_default());
    let mut addresses = tokio::net::lookup_host(place).await.map_err(|cause| http::Error::Failed(cause.to_string()))?;
    let refusal = "Its address is public, so it must start with https.";
    let is_public = addresses.any(|address| http::Networks::default().include(address.ip()));
    if is_public { Err(Failure::new(false, refusal, refusal)) } else { Ok(()) }
}

async fn stream(
    http: &http::Client,
    (model, key): (&ModelDefinition, Option<&SecretString>),
    question: Question<'_>,
    mut heard: impl FnMut(&str, usize),
) -> Result<Reply, Failure> {
    let url = model.base_url().parse().map_err(|cause| Failure::new(false, "Its address is not valid.", cause))?;
    check_cleartext(&url).await?;
    let client = genai::Client::builder().with_reqwest(http.for_library(&url)?).build()?;
    let adapter = match model.provider {
        Provider::Anthropic => AdapterKind::Anthropic,
        Provider::OpenAi => AdapterKind::OpenAIResp,
        Provider::Gemini => AdapterKind::Gemini,
        Provider::Compatible => AdapterKind::OpenAI,
    };
    let target = ServiceTarget {
        endpoint: Endpoint::from_owned(model.base_url()),
        // Local servers want none, but the library always sends one.
        auth: AuthData::from_single(key.map_or("none", |key| key.expose_secret())),
        model: ModelIden::new(adapter, model.name.clone()),
    };
    let options = options(model, &question);
    let mut stream = client.exec_chat_stream(target, request(question), Some(&options)).await?.stream;
    let mut length = 0;
    while let Some(event) = stream.next().await {
        let event = event?;
        let (text, bytes) = match &event {
            ChatStreamEvent::Start | ChatStreamEvent::Heartbeat => continue,
            ChatStreamEvent::Chunk(chunk) => (chunk.content.as_str(), chunk.content.len()),
            ChatStreamEvent::ReasoningChunk(chunk) => ("", chunk.content.len()),
            _ => ("", BYTES_PER_PIECE),
        };
        length += bytes;
        heard(text, length);
        match event {
            ChatStreamEvent::End(end) if end.captured_stop_reason.is_some() => return Ok(reply(end)),
            ChatStreamEvent::ToolCallChunk(chunk) => {
                check_arguments(chunk.tool_call.fn_arguments.as_str().unwrap_or_default())?;
            }
            _ => {}
        }
        if length > REPLY_LIMIT {
            return Err(Failure::unreadable(http::Error::TooLong(REPLY_LIMIT)));
        }
    }
    Err(Failure::new(true, "Its answer ended too soon.", "The stream ended before the reply did."))
}

/// The library is about to read them into a `Value`, and a model can be talked into writing anything.
fn check_arguments(text: &str) -> Result<(), Failure> {
    if text.len() > REPLY_LIMIT {
        return Err(Failure::unreadable(http::Error::TooLong(REPLY_LIMIT)));
    }
    let whole = text.trim_end().ends_with(['}', ']']).then(|| serde_json::from_str::<Shape>(text).ok());
    whole.flatten().map_or(Ok(()), Shape::check).map_err(Failure::unreadable)
}

fn options(model: &ModelDefinition, question: &Question) -> ChatOptions {
    let effort = match model.effort {
        Effort::ModelDefault => None,
        Effort::Low => Some(ReasoningEffort::Low),
        Effort::Medium => Some(ReasoningEffort::Medium),
        Effort::High => Some(ReasoningEffort::High),
        Effort::ExtraHigh => Some(ReasoningEffort::XHigh),
        Effort::Max => Some(ReasoningEffort::Max),
    };
    // With OpenAI it also asks for reasoning, which a model without any refuses.
    let keeps_reasoning =
        model.provider == Provider::Anthropic || (model.provider == Provider::OpenAi && effort.is_some());
    let mut options = (ChatOptions::default().with_max_tokens(question.reply_tokens))
        .with_capture_usage(true)
        .with_capture_content(true)
        .with_capture_tool_calls(true)
        .with_capture_reasoning_content(keeps_reasoning)
        .with_stream_header_timeout(SILENCE_LIMIT)
        .with_stream_read_timeout(SILENCE_LIMIT);
    // Anthropic's current models take no temperature, and nor do others while they reason.
    options.temperature = question.temperature.filter(|_| effort.is_none() && model.provider != Provider::Anthropic);
    options.reasoning_effort = effort;
    options
}

fn request(Question { instructions, tools, turns, .. }: Question) -> ChatRequest {
    let message = |turn| match turn {
        Turn::User(text) => ChatMessage::user(text),
        Turn::Model(reply) => {
            let original = serde_json::from_str(&reply.original);
            ChatMessage::assistant(original.unwrap_or_else(|_| MessageContent::from_text(&reply.text)))
        }
        Turn::Results(results) => {
            let response = |(call, content): (&Call, String)| ToolResponse {
                call_id: call.id.clone(),
                fn_name: Some(call.tool.clone()),
                content,
            };
            results.into_iter().map(response).collect::<Vec<_>>().into()
        }
    };
    let request = ChatRequest::new(turns.into_iter().map(message).collect()).with_system(instructions);
    let tool = |offer: ToolOffer| Tool::new(offer.name).with_description(offer.description).with_schema(offer.schema);
    if tools.is_empty() { request } else { request.with_tools(tools.into_iter().map(tool)) }
}

fn reply(end: StreamEnd) -> Reply {
    let (mut content, usage) = (end.captured_content.unwrap_or_default(), end.captured_usage.unwrap_or_default());
    let mut calls = Vec::new();
    for part in content.iter_mut() {
        let ContentPart::ToolCall(call) = part else { continue };
        let arguments = match &call.fn_arguments {
            Value::Null => "{}".to_owned(),
            Value::String(text) if text.trim().is_empty() => "{}".to_owned(),
            Value::String(malformed) => malformed.clone(),
            other => other.to_string(),
        };
        // A provider refuses a conversation in which earlier arguments are no object.
        if !call.fn_arguments.is_object() {
            call.fn_arguments = Value::Object(Default::default());
        }
        calls.push(Call { id: call.call_id.clone(), tool: call.fn_name.clone(), arguments });
    }
    let tokens = |count: Option<i32>| count.and_then(|count| count.try_into().ok()).unwrap_or_default();
    Reply {
        text: content.joined_texts().unwrap_or_default(),
        original: if calls.is_empty() { String::new() } else { serde_json::to_string(&content).unwrap_or_default() },
        calls,
        is_cut_off: matches!(end.captured_stop_reason, Some(StopReason::MaxTokens(_) | StopReason::ContentFilter(_))),
        input_tokens: tokens(usage.prompt_tokens),
        output_tokens: tokens(usage.completion_tokens),
        cost: Default::default(),
    }
}
