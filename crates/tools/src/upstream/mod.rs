//! Other MCP servers' tools. Lists come from what is stored, so no server can delay one.

mod call;
mod follow;
mod link;
mod reading;
mod sign_in;

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use link::Links;
use parking_lot::RwLock;
use plure_domain::{
    ConnectionId,
    connection::{Server, upstream::Mode},
    upstream::Latest,
};
use plure_service::calls::Caller;
pub use reading::Reading;
pub use sign_in::{CALLBACK_PATH, Callback};

use crate::{Outside, Tool};

#[derive(Default)]
pub(crate) struct Servers {
    links: Arc<Links>,
    built: RwLock<HashMap<ConnectionId, Arc<Built>>>,
}

/// One server's tools, made once for each state of its list.
struct Built {
    revision: i64,
    mode: Mode,
    tools: BTreeMap<String, Arc<Tool>>,
}

impl Servers {
    pub fn new(outside: &Outside) -> Self {
        Self { links: Arc::new(Links::new(outside)), built: RwLock::default() }
    }

    fn built(&self, server: Server) -> Arc<Built> {
        let (id, mode) = (server.connection.id, server.settings.mode);
        let is_current = |built: &&Arc<Built>| built.revision == server.tools.revision && built.mode == mode;
        if let Some(built) = self.built.read().get(&id).filter(is_current) {
            return built.clone();
        }
        let tools = server.offered().map(|(name, entry, definition)| {
            (name.clone(), Arc::new(call::tool(&self.links, id, name, definition, entry.is_read)))
        });
        let built = Arc::new(Built { revision: server.tools.revision, mode, tools: tools.collect() });
        self.built.write().insert(id, built.clone());
        built
    }

    pub fn tool(&self, caller: &Caller, name: &str) -> Option<Arc<Tool>> {
        self.built(caller.servers()?.server_of(name)?).tools.get(name).cloned()
    }

    /// Those of the enabled servers, whoever may use them.
    pub fn tools(&self, caller: &Caller) -> Vec<Arc<Tool>> {
        let mut tools = Vec::new();
        for server in caller.servers().into_iter().flat_map(|all| all.servers()) {
            if !server.connection.disabled {
                tools.extend(self.built(server).tools.values().cloned());
            }
        }
        tools
    }
}

/// Why a tool that a client remembers is not there now.
pub(crate) fn why_not_offered(caller: &Caller, name: &str) -> Option<&'static str> {
    match caller.servers()?.server_of(name)?.tools.entries.get(name)?.latest {
        Latest::Same => None,
        Latest::Removed => Some("Its server no longer has this tool. List the tools again."),
        Latest::Waiting { .. } => Some(
            "This tool is in quarantine: its definition waits for an administrator. Tell the user, and list the tools again.",
        ),
    }
}
