//! Telling a client that its lists have changed.
//!
//! An open stream resolves its request again every second. So it learns of a change made on any replica, and it
//! ends when its token or its session does, by the same rule that a call goes by.

use std::{sync::Arc, time::Duration};

use axum::response::{
    IntoResponse, Response,
    sse::{Event, KeepAlive, Sse},
};
use futures_util::{StreamExt, stream};
use plure_domain::AgentId;
use plure_service::{
    Result,
    calls::{self, Caller},
};
use plure_tools::{QuickPrompt, Tool, Toolbox, quick_prompts};
use rmcp::model::{ServerJsonRpcMessage, ServerNotification};

use super::Exchange;

const EVERY: Duration = Duration::from_secs(1);

/// Of tools, prompts and resources.
pub const NOTICES: [fn() -> ServerNotification; 3] = [
    || ServerNotification::ToolListChangedNotification(Default::default()),
    || ServerNotification::PromptListChangedNotification(Default::default()),
    || ServerNotification::ResourceListChangedNotification(Default::default()),
];

struct Lists {
    /// With its version.
    agent: Option<(AgentId, i32)>,
    /// A changed definition is a new allocation, so these are compared by address.
    tools: Vec<Arc<Tool>>,
    prompts: Vec<QuickPrompt>,
    resources: Vec<&'static str>,
}

impl Lists {
    fn of(toolbox: &Toolbox, caller: &Caller) -> Self {
        Self {
            agent: caller.agent().map(|agent| (agent.id, agent.version)),
            tools: toolbox.tools(caller).into_iter().map(|offered| offered.tool).collect(),
            prompts: quick_prompts(caller),
            resources: toolbox.resources(caller).iter().map(|resource| resource.name).collect(),
        }
    }

    fn changes_since(&self, old: &Self) -> Vec<ServerNotification> {
        let tools = self.agent != old.agent || self.tools.iter().map(Arc::as_ptr).ne(old.tools.iter().map(Arc::as_ptr));
        let changed = [tools, self.prompts != old.prompts, self.resources != old.resources];
        NOTICES.iter().zip(changed).filter(|(_, changed)| *changed).map(|(notice, _)| notice()).collect()
    }
}

pub struct Watch {
    exchange: Arc<Exchange>,
    seen: Lists,
    _place: tokio::sync::OwnedSemaphorePermit,
}

impl Watch {
    pub async fn start(exchange: &Arc<Exchange>) -> Result<Self> {
        let toolbox = &exchange.endpoints.toolbox;
        let _place = toolbox.limits().admit_stream(&exchange.caller)?;
        let caller = exchange.listed_for(exchange.caller.clone()).await?;
        Ok(Self { exchange: exchange.clone(), seen: Lists::of(toolbox, &caller), _place })
    }

    /// Waits for a change. `None` when the stream must end.
    pub async fn next(&mut self) -> Option<Vec<ServerNotification>> {
        let Exchange { endpoints, presented, .. } = &*self.exchange;
        let mut stopping = endpoints.stopping.clone();
        loop {
            tokio::time::timeout(EVERY, stopping.wait_for(|stopping| *stopping)).await.err()?;
            let caller = calls::resolve(&endpoints.service, presented).await.ok()?.ok()?;
            let now = Lists::of(&endpoints.toolbox, &self.exchange.listed_for(caller).await.ok()?);
            let changes = now.changes_since(&self.seen);
            if !changes.is_empty() {
                self.seen = now;
                return Some(changes);
            }
        }
    }
}

/// The answer to a session's GET.
pub async fn session_stream(exchange: &Arc<Exchange>) -> Result<Response> {
    let notices = stream::unfold(Watch::start(exchange).await?, |mut watch| async move {
        watch.next().await.map(|notices| (stream::iter(notices), watch))
    });
    let events = notices.flatten().map(|notice| Event::default().json_data(ServerJsonRpcMessage::notification(notice)));
    // Some proxies hold the headers back until a body starts.
    let events = stream::iter([Ok(Event::default().comment("open"))]).chain(events);
    Ok(([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::default())).into_response())
}
