//! The management API, through its real router.

mod bad_files;
mod changes;
mod confirming;
mod gone;
mod importing;
mod keys;
mod reading;
mod round_trip;
mod system_agents;

use axum::{
    Router,
    body::{Body, to_bytes},
    http::{Method, Request},
};
use plure_domain::{AgentId, DraftId, Keyed, api_key::Permission};
use plure_service::{
    Approval, Paging, Result, Service, StaffContext,
    api::keys::{self as service_keys, NewKey},
    drafts,
    sample::{self, SamplePerson},
    settings::{self, TwoPerson},
};
use serde_json::{Value, json};
use tower::ServiceExt;

use crate::{site::Site, support::Caller};

const AGENTS: &str = "/v1/ai/agents";
const IMPORT: &str = "/v1/ai/import";

fn agent(id: impl std::fmt::Display) -> String {
    format!("{AGENTS}/{}", id.to_string().trim_matches('"'))
}

#[derive(Clone)]
struct Api {
    router: Router,
    key: String,
}

#[derive(Debug)]
struct Answer {
    status: u16,
    body: Value,
}

impl Answer {
    #[track_caller]
    fn ok(self) -> Value {
        assert!((200..300).contains(&self.status), "{self:?}");
        self.body
    }

    /// The status and the code, such as `404 not_found`.
    fn refusal(&self) -> String {
        format!("{} {}", self.status, self.body["error"]["code"].as_str().unwrap_or("was not refused"))
    }

    /// The message of a request that was refused as invalid.
    #[track_caller]
    fn problem(&self) -> &str {
        assert_eq!(self.refusal(), "400 invalid_request", "{self:?}");
        self.body["error"]["message"].as_str().unwrap()
    }
}

impl Api {
    fn new(service: &Service, key: String) -> Self {
        Self { router: plure_gateway::rest::router(service.clone()), key }
    }

    /// The key of a tenant's administrator, with every permission.
    async fn of_admin(service: &Service, admin: &Caller) -> Self {
        let new = NewKey { name: "Pipeline".into(), days: 30, permissions: Permission::ALL.iter().copied().collect() };
        Self::new(service, service_keys::create(&admin.cx().await, new).await.unwrap())
    }

    async fn raw(&self, method: Method, path: &str, body: impl Into<Body>) -> Answer {
        let request =
            Request::builder().method(method).uri(path).header("authorization", format!("Bearer {}", self.key));
        let response = self.router.clone().oneshot(request.body(body.into()).unwrap()).await.unwrap();
        let (status, bytes) = (response.status().as_u16(), to_bytes(response.into_body(), usize::MAX).await.unwrap());
        Answer { status, body: serde_json::from_slice(&bytes).unwrap() }
    }

    async fn get(&self, path: &str) -> Answer {
        self.raw(Method::GET, path, "").await
    }

    async fn delete(&self, path: &str) -> Answer {
        self.raw(Method::DELETE, path, "").await
    }

    /// A POST, or to an agent a PATCH, with `more` added to its body.
    async fn send(&self, path: &str, body: &Value, more: Value) -> Answer {
        let mut body = body.clone();
        body.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        let method = if path.starts_with(&format!("{AGENTS}/")) { Method::PATCH } else { Method::POST };
        self.raw(method, path, body.to_string()).await
    }

    async fn dry_run(&self, path: &str, body: &Value) -> Answer {
        self.send(path, body, json!({"dry_run": true})).await
    }

    async fn confirm(&self, path: &str, body: &Value, dry_run: &Value) -> Answer {
        self.send(path, body, json!({"confirm_token": dry_run["confirm_token"]})).await
    }

    /// The dry run, then the change.
    async fn change(&self, path: &str, body: Value) -> Answer {
        let dry_run = self.dry_run(path, &body).await.ok();
        self.confirm(path, &body, &dry_run).await
    }

    async fn update(&self, id: impl std::fmt::Display, updates: Value) -> Value {
        self.change(&agent(id), json!({"updates": updates})).await.ok()["agent"].take()
    }

    async fn names(&self) -> Vec<String> {
        crate::client::names(&self.get(AGENTS).await.ok()["items"])
    }

    async fn export(&self) -> Value {
        self.get("/v1/ai/export").await.ok()
    }

    async fn restore(&self, deleted: &Value, body: Value) -> Answer {
        self.send(&format!("/v1/trash/{}/restore", deleted["trash_item_id"].as_str().unwrap()), &body, json!({})).await
    }
}

impl Site {
    fn service(&self) -> &Service {
        &self.world.installation.service
    }

    async fn api(&self) -> Api {
        Api::of_admin(self.service(), &self.world.admin).await
    }

    /// The person makes it, and the administrator adds the permissions.
    async fn api_of(&self, person: &Caller, permissions: &[Permission]) -> Api {
        let new = NewKey { name: "Script".into(), days: 30, permissions: [].into() };
        let key = service_keys::create(&person.cx().await, new).await.unwrap();
        let id = service_keys::list(&person.cx().await, Paging::first(1)).await.unwrap().items[0].id;
        let admin = self.world.admin.cx().await;
        service_keys::set_permissions(&admin, id, permissions.iter().copied().collect()).await.unwrap();
        Api::new(self.service(), key)
    }

    async fn require_two_people(&self) {
        settings::change_two_person_rule(&self.world.admin.cx().await, TwoPerson::TurnOn).await.unwrap();
    }

    async fn staff(&self) -> StaffContext {
        let person = SamplePerson { name: "staff".into(), email: "staff@plure.example".into(), ..Default::default() };
        sample::create_staff(self.service(), person).await.unwrap().as_staff().unwrap()
    }

    async fn id_of(&self, name: &str) -> AgentId {
        self.world.admin.cx().await.policy().await.unwrap().agent_named(name).unwrap().id
    }
}

fn draft_of(answer: &Value) -> DraftId {
    answer["draft_id"].as_str().unwrap().parse().unwrap()
}

/// Reads a draft's review, and agrees to what it shows.
async fn approve(person: &Caller, draft: DraftId) -> Result<()> {
    let cx = person.cx().await;
    let review = drafts::review(&cx, draft).await?;
    let approval = review.diff.as_deref().map(Approval::of).unwrap_or_default();
    drafts::publish(&cx, draft, review.revision, &approval).await.map(drop)
}
