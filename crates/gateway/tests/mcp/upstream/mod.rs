//! Other MCP servers behind `/mcp`. Each is a stand-in on loopback, or this server's own `/bc`.

mod calls;
mod faults;
mod lists;
mod settings;
mod sign_ins;

use std::sync::{Arc, Mutex};

use axum::{
    Router,
    body::Body,
    extract::Request,
    http::HeaderMap,
    middleware::{Next, from_fn},
    response::Response,
};
use plure_connectors::http::{self, Networks};
use plure_domain::{
    ConnectionId, RoleId,
    area::{Endpoint, Level},
    connection::{ConnectionDefinition, Target, WriteMode, upstream::McpSettings},
    people::Standing,
    role::RoleDefinition,
    upstream::Entry,
};
use plure_gateway::mcp::{self, Endpoints};
use plure_practice::stand_ins::mcp::Server;
use plure_service::{
    Approval, OpContext, Result, Service,
    calls::RateLimit,
    connections,
    grants::{self, NewToken},
    roles,
    upstream::{self, AcceptAs, Seen},
};
use plure_tools::{Outside, Reading, Toolbox};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::{
    client::Client,
    site::{Site, URL},
    support::Caller,
};

/// May answer a request in the stand-in's place.
type Fault = Box<dyn Fn(&HeaderMap, &Value) -> Option<Response> + Send>;

/// A stand-in, with a note of each request that it gets.
pub struct Upstream {
    pub url: String,
    pub server: Arc<Server>,
    requests: Arc<Mutex<Vec<(HeaderMap, Value)>>>,
    fault: Arc<Mutex<Option<Fault>>>,
}

async fn listen() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    (listener, url)
}

impl Upstream {
    pub async fn start(has_sessions: bool) -> Self {
        let ((listener, url), server) = (listen().await, Server::changing(has_sessions));
        let upstream = Self { url: format!("{url}/"), server, requests: Arc::default(), fault: Arc::default() };
        let (requests, fault) = (upstream.requests.clone(), upstream.fault.clone());
        let watch = move |request: Request, next: Next| {
            let (requests, fault) = (requests.clone(), fault.clone());
            async move {
                let (parts, body) = request.into_parts();
                let body = axum::body::to_bytes(body, usize::MAX).await.unwrap();
                let message: Value = serde_json::from_slice(&body).unwrap_or_default();
                let instead = fault.lock().unwrap().as_ref().and_then(|fault| fault(&parts.headers, &message));
                requests.lock().unwrap().push((parts.headers.clone(), message));
                match instead {
                    Some(response) => response,
                    None => next.run(Request::from_parts(parts, Body::from(body))).await,
                }
            }
        };
        tokio::spawn(axum::serve(listener, upstream.server.router().layer(from_fn(watch))).into_future());
        upstream
    }

    pub fn fail(&self, fault: impl Fn(&HeaderMap, &Value) -> Option<Response> + Send + 'static) {
        *self.fault.lock().unwrap() = Some(Box::new(fault));
    }

    pub fn requests(&self, method: &str) -> Vec<(HeaderMap, Value)> {
        self.requests.lock().unwrap().iter().filter(|(_, message)| message["method"] == method).cloned().collect()
    }

    pub fn edit(&self, tool: &str, edit: impl FnOnce(&mut Value)) {
        self.server.tools.send_modify(|tools| edit(tools.iter_mut().find(|each| each["name"] == tool).unwrap()));
    }

    pub fn add(&self, names: impl IntoIterator<Item = impl AsRef<str>>) {
        let tool = |name: &str| json!({"name": name, "inputSchema": {"type": "object"}});
        self.server.tools.send_modify(|tools| tools.extend(names.into_iter().map(|name| tool(name.as_ref()))));
    }
}

/// A tenant that can reach loopback, and a member with a role for `/mcp`.
pub struct Rig {
    pub site: Site,
    pub toolbox: Arc<Toolbox>,
    pub router: Router,
    pub role: RoleId,
    pub user: Caller,
    pub client: Client,
}

fn serve(site: &Site, service: Service) -> (Arc<Toolbox>, Router) {
    let http = http::Client::new(Networks::public_and(&["127.0.0.1/32".parse().unwrap()]));
    let outside = Outside { http, public_url: URL.to_owned(), ..Outside::default() };
    let toolbox = Arc::new(Toolbox::new(&outside, RateLimit::per_minute(0)));
    let (public_url, stopping) = (URL.to_owned(), site.stop.subscribe());
    (toolbox.clone(), mcp::router(Endpoints { service, toolbox, public_url, allowed_origins: Vec::new(), stopping }))
}

pub fn definition(name: &str, url: &str, edit: impl FnOnce(&mut McpSettings)) -> ConnectionDefinition {
    let mut settings = McpSettings { url: url.to_owned(), ..McpSettings::default() };
    edit(&mut settings);
    ConnectionDefinition { name: name.to_owned(), writes: WriteMode::Allow, target: Target::Mcp(settings) }
}

async fn client_of(router: &Router, person: &Caller, token: NewToken) -> Client {
    Client::new(router, token.resource.path(), grants::create_token(&person.cx().await, token).await.unwrap())
}

pub fn token() -> NewToken {
    NewToken::new("Script", Endpoint::Mcp)
}

impl Rig {
    pub async fn new() -> Self {
        let site = Site::new().await;
        let (toolbox, router) = serve(&site, site.world.installation.service.clone());
        let admin = &site.world.admin;
        let role = roles::create(&admin.cx().await, RoleDefinition::starting("Tools", Endpoint::Mcp)).await.unwrap();
        let user = admin.add_person("ada", Standing::Member, &[role, site.clerk]).await;
        Self { client: client_of(&router, &user, token()).await, site, toolbox, router, role, user }
    }

    /// With the stand-in connected as `wiki`, and its tools read.
    pub async fn with_wiki(has_sessions: bool) -> (Self, Upstream, ConnectionId) {
        let (rig, upstream) = (Self::new().await, Upstream::start(has_sessions).await);
        let id = rig.connect(definition("Wiki", &upstream.url, |_| {}), "").await;
        assert_eq!(rig.read(id).await.problem(), None);
        (rig, upstream, id)
    }

    pub async fn admin(&self) -> OpContext {
        self.site.world.admin.cx().await
    }

    /// The role gets Write on it.
    pub async fn connect(&self, definition: ConnectionDefinition, secret: &str) -> ConnectionId {
        let id = connections::create(&self.admin().await, definition, &secret.into()).await.unwrap();
        self.set_level(id, Level::Write).await;
        id
    }

    pub async fn edit(&self, id: ConnectionId, edit: impl FnOnce(&mut ConnectionDefinition)) -> Result<()> {
        let mut stored = connections::get(&self.admin().await, id).await?.connection;
        edit(&mut stored.definition);
        connections::update(&self.admin().await, id, &stored.revision.to_string(), stored.definition, &"".into()).await
    }

    pub async fn set_level(&self, id: ConnectionId, level: Level) {
        let admin = self.admin().await;
        let policy = admin.policy().await.unwrap();
        let mut role = policy.role(self.role).unwrap().clone();
        role.definition.levels.insert(policy.connections.server(id).unwrap().area().key.into(), level);
        let approval = Approval::of(&roles::preview(&admin, vec![role.clone()]).await.unwrap());
        roles::update(&admin, vec![role], Some(approval)).await.unwrap();
    }

    pub async fn read(&self, id: ConnectionId) -> Reading {
        self.toolbox.read_server(&self.admin().await, id).await.unwrap()
    }

    pub async fn entry(&self, name: &str) -> Entry {
        self.admin().await.policy().await.unwrap().connections.server_of(name).unwrap().tools.entries[name].clone()
    }

    pub async fn seen(&self, name: &str) -> Seen {
        Seen { name: name.to_owned(), digest: self.entry(name).await.newest().unwrap().digest.clone() }
    }

    pub async fn accept(&self, id: ConnectionId, name: &str, accept_as: AcceptAs) {
        upstream::accept(&self.admin().await, id, &[self.seen(name).await], accept_as).await.unwrap();
    }
}

pub fn settings(definition: &mut ConnectionDefinition) -> &mut McpSettings {
    let Target::Mcp(settings) = &mut definition.target else { panic!("not an MCP server") };
    settings
}

impl Client {
    pub async fn whole(&self, tool: &str, arguments: Value) -> Value {
        self.result("tools/call", json!({"name": tool, "arguments": arguments})).await
    }

    /// Why a tool is not there to be called.
    pub async fn absent(&self, tool: &str) -> String {
        let answer = self.post("tools/call", json!({"name": tool})).await.answer().await;
        answer["error"]["message"].as_str().unwrap_or_else(|| panic!("{answer}")).to_owned()
    }

    pub async fn listed(&self, tool: &str) -> Value {
        let tools = self.result("tools/list", json!({})).await["tools"].take();
        tools.as_array().unwrap().iter().find(|each| each["name"] == tool).cloned().unwrap_or_default()
    }

    pub async fn starting_with(&self, prefix: &str) -> Vec<String> {
        self.tools().await.into_iter().filter(|name| name.starts_with(prefix)).collect()
    }
}
