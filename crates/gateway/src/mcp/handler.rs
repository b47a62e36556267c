//! The protocol's methods. Each finds its caller, asks the toolbox, and shapes the reply.

use std::sync::Arc;

use axum::http::request::Parts;
use plure_domain::Keyed;
use plure_service::calls::{Caller, sessions};
use plure_tools::{Answer, Output, quick_prompts};
use rmcp::{
    RoleServer, ServerHandler,
    handler::server::common::reject_cursor,
    model::*,
    service::{RequestContext, SubscriptionContext},
};
use serde_json::Value;

use super::{
    Exchange, call,
    shapes::{self, internal},
    watch::{self, Watch},
};

type Context = RequestContext<RoleServer>;
type Page = Option<PaginatedRequestParams>;
type Result<T> = std::result::Result<T, ErrorData>;

const PROGRESS_PATIENCE: std::time::Duration = std::time::Duration::from_secs(5);

pub struct Handler;

fn exchange(context: &Context) -> Result<Arc<Exchange>> {
    let admitted = context.extensions.get::<Parts>().and_then(|request| request.extensions.get());
    admitted.cloned().ok_or_else(|| internal("a request reached the protocol without being admitted"))
}

/// Lists have one page.
async fn listing(page: &Page, context: &Context) -> Result<(Arc<Exchange>, Caller)> {
    reject_cursor(page.as_ref())?;
    let exchange = exchange(context)?;
    let caller = exchange.listed_for(exchange.caller.clone()).await.map_err(internal)?;
    Ok((exchange, caller))
}

async fn relaying_progress<T>(call: impl Future<Output = T>, caller: &Caller, context: &Context) -> T {
    let Some(token) = context.meta.get_progress_token() else { return call.await };
    let (mut news, mut call) = (caller.follow_progress(), std::pin::pin!(call));
    loop {
        tokio::select! {
            // All the news goes out before the result.
            biased;
            Some(progress) = news.recv() => {
                let sending = context.peer.notify_progress(shapes::progress(&token, progress));
                // A client that does not read must not keep what its call holds, such as a large reply's turn.
                if tokio::time::timeout(PROGRESS_PATIENCE, sending).await.is_err() {
                    return call.await;
                }
            }
            answer = &mut call => return answer,
        }
    }
}

impl Handler {
    /// `info`, for the agent that was chosen at consent or by the header.
    async fn introduce(info: ServerConfig, exchange: &Exchange) -> Result<ServerConfig> {
        let caller = exchange.caller.before_selecting().await.map_err(internal)?;
        let name = format!("plure-{}", caller.resource().key());
        let title = format!("Plur-e: {}", caller.resource().label());
        let server = Implementation::new(name, env!("CARGO_PKG_VERSION")).with_title(title);
        Ok(info.with_server_info(server).with_instructions(exchange.endpoints.toolbox.instructions(&caller)))
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_prompts()
            .enable_prompts_list_changed()
            .enable_resources()
            .enable_resources_list_changed()
            .enable_tools()
            .enable_tool_list_changed();
        ServerConfig::new(capabilities.build())
            .with_server_info(Implementation::new("plure", env!("CARGO_PKG_VERSION")))
    }

    async fn initialize(&self, request: InitializeRequestParams, context: Context) -> Result<InitializeResult> {
        let exchange = exchange(&context)?;
        exchange.endpoints.toolbox.limits().admit(&exchange.caller).map_err(shapes::limit_or_internal)?;
        let info = Self::introduce(self.negotiate_initialize(&request)?, &exchange).await?;
        _ = exchange.opened.set(sessions::open(&exchange.caller).await.map_err(internal)?);
        Ok(info)
    }

    async fn discover(&self, context: Context) -> Result<DiscoverResult> {
        let info = Self::introduce(self.get_info(), &*exchange(&context)?).await?;
        let mut result = DiscoverResult::from_server_info(self.supported_protocol_versions().into_owned(), info);
        (result.ttl_ms, result.cache_scope) = (0, CacheScope::Private);
        Ok(result)
    }

    async fn list_tools(&self, page: Page, context: Context) -> Result<ListToolsResult> {
        let (exchange, caller) = listing(&page, &context).await?;
        let tools = exchange.endpoints.toolbox.tools(&caller).into_iter().map(shapes::tool);
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    async fn call_tool(&self, request: CallToolRequestParams, context: Context) -> Result<CallToolResponse> {
        let exchange = exchange(&context)?;
        let tells = !exchange.is_sessionless && call::selects(&exchange, &request.name);
        let call = call::tool(exchange.clone(), request.name, request.arguments);
        let result = relaying_progress(call, &exchange.caller, &context).await?;
        if tells && result.is_error != Some(true) {
            for notice in watch::NOTICES {
                _ = context.peer.send_notification(notice()).await;
            }
        }
        Ok(result.into())
    }

    async fn list_resources(&self, page: Page, context: Context) -> Result<ListResourcesResult> {
        let (exchange, caller) = listing(&page, &context).await?;
        let resources = exchange.endpoints.toolbox.resources(&caller).into_iter();
        Ok(ListResourcesResult::with_all_items(resources.map(|each| shapes::resource(each, &caller)).collect()))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: Context,
    ) -> Result<ReadResourceResponse> {
        let (exchange, uri) = (exchange(&context)?, request.uri.clone());
        let span = exchange.span.clone();
        match call::to_the_end(span, async move { exchange.endpoints.toolbox.read(&exchange.caller, &uri).await })
            .await?
        {
            Answer::Done(Output::Structured(Value::String(text))) => {
                let contents = ResourceContents::text(text, request.uri);
                Ok(ReadResourceResult::new(vec![contents.with_mime_type(shapes::MARKDOWN)]).into())
            }
            Answer::Done(_) | Answer::Held { .. } => Err(internal("a resource answered like a tool")),
            Answer::Refused(reason) | Answer::Unknown(reason) => {
                Err(ErrorData::resource_not_found(reason, Some(serde_json::json!({"uri": request.uri}))))
            }
        }
    }

    async fn list_prompts(&self, page: Page, context: Context) -> Result<ListPromptsResult> {
        let (_, caller) = listing(&page, &context).await?;
        Ok(ListPromptsResult::with_all_items(quick_prompts(&caller).into_iter().map(shapes::prompt).collect()))
    }

    async fn get_prompt(&self, request: GetPromptRequestParams, context: Context) -> Result<GetPromptResponse> {
        let (_, caller) = listing(&None, &context).await?;
        let prompt = quick_prompts(&caller).into_iter().find(|prompt| prompt.name == request.name);
        let unknown =
            || ErrorData::invalid_params("The active agent has no such prompt. List the prompts again.", None);
        Ok(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, prompt.ok_or_else(unknown)?.text)]).into())
    }

    fn accepted_subscription_filter(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(requested.clone())
    }

    async fn listen(&self, subscription: SubscriptionContext) -> Result<()> {
        let mut watch =
            Watch::start(&exchange(subscription.request_context())?).await.map_err(shapes::limit_or_internal)?;
        let relay = async {
            while let Some(notices) = watch.next().await {
                for notice in notices {
                    // The sink refuses the kinds that the client did not ask for.
                    _ = subscription.sink().send(notice).await;
                }
            }
        };
        tokio::select! {
            () = relay => {},
            () = subscription.cancelled() => {},
        }
        Ok(())
    }
}
