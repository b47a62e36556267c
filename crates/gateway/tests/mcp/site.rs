//! A tenant with a small tree of agents, and the endpoints in front of it.

use axum::Router;
use plure_domain::{
    AgentId, RoleId,
    agent::Definition,
    area::{Endpoint, Level},
    audit::Action,
    people::Standing,
};
use plure_gateway::mcp::{self, Endpoints};
use plure_service::{
    Service, agents,
    audit::{Cursor, Filter, Log, Row},
    calls::RateLimit,
    drafts::Then,
    grants::{self, NewToken},
};
use plure_tools::{Outside, Toolbox};
use sea_orm::ConnectionTrait;
use tokio::sync::watch;

use crate::{
    client::Client,
    support::{Caller, World},
};

pub const URL: &str = "https://plure.example";
pub const ALLOWED_ORIGIN: &str = "https://chat.example";
pub const RECOVERY: [&str; 4] = ["select_agent", "plure_list_agents", "plure_current_agent", "select_tenant"];

pub struct Site {
    pub world: World,
    /// A member with one role, for `/bc`.
    pub user: Caller,
    pub clerk: RoleId,
    /// `Desk` has the child `Quotes`, which has the child `Pricing`.
    pub desk: AgentId,
    pub quotes: AgentId,
    pub router: Router,
    pub stop: watch::Sender<bool>,
}

fn router(service: Service, stop: &watch::Sender<bool>, outside: &Outside, calls_per_minute: u32) -> Router {
    let toolbox = Toolbox::new(outside, RateLimit::per_minute(calls_per_minute)).into();
    let allowed_origins = vec![ALLOWED_ORIGIN.to_owned()];
    mcp::router(Endpoints { service, toolbox, public_url: URL.to_owned(), allowed_origins, stopping: stop.subscribe() })
}

impl Site {
    pub async fn new() -> Self {
        let world = World::new().await;
        let admin = &world.admin;
        let clerk = admin.add_role("Clerk", &[("bc_sales", Level::Write)]).await;
        let user = admin.add_person("clerk", Standing::Member, &[clerk]).await;
        let instructed = |text: &'static str| move |agent: &mut Definition| agent.instructions = text.to_owned();
        let desk = admin.add_agent("Desk", None, instructed("Greet the caller.")).await;
        let quotes = admin.add_agent("Quotes", Some(desk), instructed("Quote in euros.")).await;
        admin.add_agent("Pricing", Some(quotes), instructed("Round to cents.")).await;
        let stop = watch::Sender::new(false);
        let router = router(world.installation.service.clone(), &stop, &Outside::default(), 0);
        Self { router, world, user, clerk, desk, quotes, stop }
    }

    pub fn reaching(&self, outside: &Outside) -> Router {
        router(self.world.installation.service.clone(), &self.stop, outside, 0)
    }

    /// Another process on the same database, as after a restart.
    pub async fn replica(&self, calls_per_minute: u32) -> Router {
        router(self.world.installation.replica().await, &self.stop, &Outside::default(), calls_per_minute)
    }

    pub async fn client_of(&self, person: &Caller, token: NewToken) -> Client {
        let path = token.resource.path();
        Client::new(&self.router, path, grants::create_token(&person.cx().await, token).await.unwrap())
    }

    /// The user's on `/bc`, with no agent and as yet no session.
    pub async fn client(&self) -> Client {
        self.client_of(&self.user, token()).await
    }

    pub async fn client_with(&self, agent: AgentId, lock: bool) -> Client {
        self.client_of(&self.user, token().with_agent(agent, lock)).await
    }

    pub async fn publish(&self, agent: AgentId, edit: impl FnOnce(&mut Definition)) {
        let admin = &self.world.admin;
        admin.approve(admin.save(Some(agent), Then::Keep, edit).await.unwrap()).await.unwrap();
    }

    pub async fn set_disabled(&self, agent: AgentId, disabled: bool) {
        agents::set_disabled(&self.world.admin.cx().await, agent, disabled).await.unwrap();
    }

    /// Latest first.
    pub async fn logged(&self, action: Action) -> Vec<Row> {
        let filter = Filter { actions: vec![action], ..Default::default() };
        let log = Log::of_tenant(&self.world.admin.cx().await).unwrap();
        log.page(&filter, Cursor::Latest, 500).await.unwrap().rows
    }

    pub async fn last_call(&self) -> Row {
        self.logged(Action::ToolCalled).await.remove(0)
    }

    /// Goes round the service.
    pub async fn execute(&self, sql: &str) {
        self.world.installation.raw().await.execute_unprepared(sql).await.unwrap();
    }
}

pub fn token() -> NewToken {
    NewToken::new("Script", Endpoint::Bc)
}
