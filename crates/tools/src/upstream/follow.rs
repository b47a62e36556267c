//! Keeping the stored lists current: on a schedule, and when a server says that its tools have changed.
//!
//! Each server has a task of its own, so one that hangs holds up no other.

use std::{collections::HashMap, sync::Arc, time::Duration};

use parking_lot::Mutex;
use plure_connectors::mcp;
use plure_domain::ConnectionId;
use plure_service::{
    Result, Service,
    connections::{self, Credential},
    upstream::{Keeper, readings},
};
use tokio::{
    sync::Notify,
    task::{AbortHandle, JoinSet},
    time::{Instant, sleep},
};

use crate::Toolbox;

const POLL_EVERY: Duration = Duration::from_secs(3);
/// However many notices a server sends.
const BETWEEN_READINGS: Duration = Duration::from_secs(3);
const BETWEEN_CATCHING_UP: Duration = Duration::from_secs(2 * 60);
const FIRST_WAIT: Duration = Duration::from_secs(1);
const LONGEST_WAIT: Duration = Duration::from_secs(5 * 60);

/// By server, that its tools should be read.
#[derive(Default)]
pub struct Notices(Mutex<HashMap<ConnectionId, Arc<Notify>>>);

impl Notices {
    fn of(&self, id: ConnectionId) -> Arc<Notify> {
        self.0.lock().entry(id).or_default().clone()
    }

    pub fn give(&self, id: ConnectionId) {
        self.of(id).notify_one();
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Job {
    Read,
    Listen,
}

/// By server, and the revision of its settings.
type Followers = HashMap<(ConnectionId, i32, Job), AbortHandle>;

impl Toolbox {
    /// Runs until it is dropped.
    pub async fn follow_servers(self: Arc<Self>, service: Service) {
        let (mut tasks, mut followers) = (JoinSet::new(), Followers::new());
        loop {
            if let Err(error) = self.take_stock(&service, &mut tasks, &mut followers).await {
                tracing::warn!(%error, "could not look for MCP servers that are due");
            }
            while tasks.try_join_next().is_some() {}
            sleep(POLL_EVERY).await;
        }
    }

    async fn take_stock(
        self: &Arc<Self>,
        service: &Service,
        tasks: &mut JoinSet<()>,
        followers: &mut Followers,
    ) -> Result<()> {
        let (servers, links) = (readings::followed(service).await?, &self.servers.links);
        let mut earlier = std::mem::take(followers);
        for server in &servers {
            for job in [Job::Read].into_iter().chain(server.notifies.then_some(Job::Listen)) {
                let key = (server.id, server.revision, job);
                let start = || tasks.spawn(self.clone().follow(service.clone(), server.id, job));
                followers.insert(key, earlier.remove(&key).filter(|task| !task.is_finished()).unwrap_or_else(start));
            }
        }
        for ((id, ..), outdated) in earlier {
            outdated.abort();
            self.servers.built.write().remove(&id);
        }
        links.drop_idle();
        for server in &servers {
            if readings::claim(service, server).await? {
                links.notices.give(server.id);
            }
        }
        Ok(())
    }

    async fn follow(self: Arc<Self>, service: Service, id: ConnectionId, job: Job) {
        let Ok(stored) = connections::credential_for_server(&service, id).await else { return };
        let notices = self.servers.links.notices.of(id);
        if job == Job::Listen {
            return Box::pin(self.listen(&service, &stored, &notices)).await;
        }
        loop {
            notices.notified().await;
            let outcome = match Box::pin(self.read_tools(&service, &stored)).await {
                Ok(reading) if reading.problem().is_some() => readings::retry_later(&service, id).await,
                other => other.map(drop),
            };
            if let Err(error) = outcome {
                tracing::warn!(connection = %id, %error, "could not store an MCP server's tools");
            }
            sleep(BETWEEN_READINGS).await;
        }
    }

    /// Keeps the server's stream of notices open, and waits longer after each one that ends early.
    async fn listen(&self, service: &Service, stored: &Arc<Credential>, notices: &Notify) {
        let Ok(link) = self.servers.links.fresh(stored) else { return };
        let listener = |method: &str, _: &_| _ = (method == mcp::TOOLS_CHANGED).then(|| notices.notify_one());
        let (mut wait, mut caught_up) = (FIRST_WAIT, Instant::now());
        loop {
            let began = Instant::now();
            if let Ok(keeper) = Keeper::of_readings(service, &stored.connection).await
                && let Ok(credential) = link.credential(&keeper, None).await
                && let Ok(false) = link.session.listen(&credential, &listener).await
            {
                link.session.end(&credential).await;
                return std::future::pending().await;
            }
            wait = if began.elapsed() > wait.max(BETWEEN_READINGS * 10) {
                FIRST_WAIT
            } else {
                (wait * 2).min(LONGEST_WAIT)
            };
            sleep(wait).await;
            // A stream ends when its server restarts, which is when its tools are likeliest to change unannounced.
            if caught_up.elapsed() > BETWEEN_CATCHING_UP {
                caught_up = Instant::now();
                notices.notify_one();
            }
        }
    }
}
