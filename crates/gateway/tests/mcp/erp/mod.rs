//! Business Central and Dataverse, through the real connectors and over HTTP to their stand-ins.

mod approvals;
mod business_central;
mod crm;
mod faults;
mod stand_ins;
mod trial;

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
};

use axum::{
    Router,
    extract::{Request, State},
    middleware::{self, Next},
    response::Response,
};
use futures_util::{FutureExt, future::BoxFuture};
use plure_connectors::http::{self, Networks};
use plure_domain::{
    ConnectionId, WriteId,
    area::{Endpoint, Level},
    connection::{ConnectionDefinition, Target, WriteMode},
    people::Standing,
    role::RoleDefinition,
    writes::WriteState,
};
use plure_practice::stand_ins::microsoft::{self, CLIENT_SECRET, CONTOSO};
use plure_service::{calls::RateLimit, connections, grants::NewToken, roles};
use plure_tools::{Outside, Toolbox};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::{client::Client, site::Site};

/// Stands between the connector and the stand-in for one request.
type Meddler = Box<dyn FnOnce(Request, Next) -> BoxFuture<'static, Response> + Send>;

#[derive(Default)]
struct Wire {
    /// Each request's method and address.
    seen: Vec<String>,
    /// Each waits for the next request that has its words.
    meddlers: VecDeque<(&'static str, Meddler)>,
}

struct Rig {
    site: Site,
    outside: Outside,
    url: String,
    wire: Arc<Mutex<Wire>>,
    endpoint: Endpoint,
    connection: ConnectionId,
}

async fn watch(State(wire): State<Arc<Mutex<Wire>>>, request: Request, next: Next) -> Response {
    let line = format!("{} {}", request.method(), request.uri());
    let meddler = {
        let mut wire = wire.lock().unwrap();
        let position = wire.meddlers.iter().position(|(words, _)| line.contains(words));
        wire.seen.push(line);
        position.and_then(|position| wire.meddlers.remove(position))
    };
    match meddler {
        Some((_, meddle)) => meddle(request, next).await,
        None => next.run(request).await,
    }
}

impl Rig {
    async fn new(endpoint: Endpoint) -> Self {
        Self::serving(endpoint, microsoft::router(microsoft::ALLOWANCE)).await
    }

    /// Its connection allows writes.
    async fn serving(endpoint: Endpoint, stand_ins: Router) -> Self {
        let (wire, listener) = (Arc::<Mutex<Wire>>::default(), TcpListener::bind("127.0.0.1:0").await.unwrap());
        let url = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(
            axum::serve(listener, stand_ins.layer(middleware::from_fn_with_state(wire.clone(), watch))).into_future(),
        );
        let http = http::Client::new(Networks::public_and(&["127.0.0.1/32".parse().unwrap()]));
        let (mut site, outside) = (Site::new().await, Outside { http, ..Outside::default() });
        site.router = site.reaching(&outside);
        let target = match endpoint {
            Endpoint::Bc => Target::BusinessCentral(microsoft::business_central_settings(&url, CONTOSO)),
            _ => Target::Dataverse(microsoft::dataverse_settings(&url)),
        };
        let definition = ConnectionDefinition { name: "Sample".into(), writes: WriteMode::Allow, target };
        let connection =
            connections::create(&site.world.admin.cx().await, definition, &CLIENT_SECRET.into()).await.unwrap();
        Self { site, outside, url, wire, endpoint, connection }
    }

    async fn edit_with_secret(&self, secret: &str, edit: impl FnOnce(&mut ConnectionDefinition)) {
        let cx = self.site.world.admin.cx().await;
        let mut stored = connections::get(&cx, self.connection).await.unwrap().connection;
        edit(&mut stored.definition);
        connections::update(&cx, stored.id, &stored.revision.to_string(), stored.definition, &secret.into())
            .await
            .unwrap();
    }

    async fn edit(&self, edit: impl FnOnce(&mut ConnectionDefinition)) {
        self.edit_with_secret("", edit).await;
    }

    /// The client of a new person with these levels.
    async fn client(&self, read: &[&str], write: &[&str]) -> Client {
        let (admin, name) = (&self.site.world.admin, format!("p{}", uuid::Uuid::now_v7().simple()));
        let mut role = RoleDefinition::starting(&name, self.endpoint);
        role.levels.extend(read.iter().map(|area| (area.to_string(), Level::Read)));
        role.levels.extend(write.iter().map(|area| (area.to_string(), Level::Write)));
        let role = roles::create(&admin.cx().await, role).await.unwrap();
        let person = admin.add_person(&name, Standing::Member, &[role]).await;
        self.site.client_of(&person, NewToken::new("Script", self.endpoint)).await
    }

    fn toolbox(&self) -> Arc<Toolbox> {
        Toolbox::new(&self.outside, RateLimit::default()).into()
    }

    async fn approve(&self, waiting: &Value) -> WriteState {
        self.try_approve(waiting).await.unwrap()
    }

    async fn try_approve(&self, waiting: &Value) -> plure_service::Result<WriteState> {
        let id = WriteId(waiting["writeId"].as_str().unwrap().parse().unwrap());
        self.toolbox().release(&self.site.world.admin.cx().await, id).await
    }

    fn meddle<F: Future<Output = Response> + Send + 'static>(
        &self,
        words: &'static str,
        meddler: impl FnOnce(Request, Next) -> F + Send + 'static,
    ) {
        self.wire.lock().unwrap().meddlers.push_back((words, Box::new(|request, next| meddler(request, next).boxed())));
    }

    /// How many requests have had these words.
    fn sent(&self, words: &str) -> usize {
        self.wire.lock().unwrap().seen.iter().filter(|line| line.contains(words)).count()
    }
}

fn with(mut arguments: Value, more: Value) -> Value {
    arguments.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    arguments
}

fn query(entity: &str, more: Value) -> Value {
    with(json!({"operation": "query", "entity": entity}), more)
}

fn column<'a>(page: &'a Value, name: &str) -> Vec<&'a str> {
    page["rows"].as_array().unwrap().iter().map(|row| row[name].as_str().unwrap()).collect()
}

/// Of the Business Central record with this number.
async fn id_of(client: &Client, section: &str, entity: &str, number: &str) -> Value {
    let found = client.call(&format!("{section}_read"), query(entity, json!({"filter": {"number": number}}))).await;
    found.unwrap()["rows"][0]["id"].take()
}
