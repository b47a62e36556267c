//! Agents. A handler's comment is its operation's summary and description.

use std::borrow::Cow;

use axum::{
    Json,
    body::Body,
    http::{StatusCode, Uri},
};
use plure_bodies::SIZE_LIMIT;
use plure_domain::api_key::Permission;
use plure_service::api::{
    Agent, Code, Fields, Sending, State,
    agents::{AgentList, Query, Reader, SystemAgentList},
    change::{self, Changed, PreviewOrChange},
    removal::{self, Deleted, Restore},
};
use serde::Deserialize;
use utoipa::{
    PartialSchema, ToSchema,
    openapi::{RefOr, Schema},
};
use uuid::Uuid;

use super::{
    error::{Answer, ApiError},
    request::{self, Key, Named},
};

type Reply<T> = Answer<(StatusCode, Json<T>)>;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Update {
    updates: Fields,
    /// Runs every check, changes nothing, and answers a preview with a `confirm_token`.
    dry_run: Option<bool>,
    /// From the dry run of this same request. It lasts 10 minutes, and works once.
    confirm_token: Option<String>,
}

/// The fields of [`Update`], with `updates` spread out.
struct NewAgent;

const SENDING: [&str; 2] = ["dry_run", "confirm_token"];

impl PartialSchema for NewAgent {
    fn schema() -> RefOr<Schema> {
        let (mut schema, update) = (Fields::schema(), Update::schema());
        if let (RefOr::T(Schema::Object(own)), RefOr::T(Schema::Object(update))) = (&mut schema, update) {
            own.properties.extend(update.properties.into_iter().filter(|(name, _)| SENDING.contains(&name.as_str())));
            own.description =
                Some("It needs a name, unless it is an overlay. Layers that are left out inherit.".into());
        }
        schema
    }
}

impl ToSchema for NewAgent {
    fn name() -> Cow<'static, str> {
        "NewAgent".into()
    }
}

fn status(state: State, when_published: StatusCode) -> StatusCode {
    if state == State::InReview { StatusCode::ACCEPTED } else { when_published }
}

fn reply(answer: PreviewOrChange, when_published: StatusCode) -> Reply<PreviewOrChange> {
    Ok(match &answer {
        PreviewOrChange::Preview(_) => (StatusCode::OK, Json(answer)),
        PreviewOrChange::Change(changed) => (status(changed.state, when_published), Json(answer)),
    })
}

/// List agents
///
/// Published agents and overlays, in alphabetical order. Any key can call it. A cursor neither skips nor repeats an
/// agent while others are added or deleted.
#[utoipa::path(
    get, path = "/v1/ai/agents", operation_id = "ai_agents_list", params(Query),
    responses((status = 200, description = "One page", body = AgentList)),
)]
pub async fn list(Key(key): Key, uri: Uri) -> Answer<Json<AgentList>> {
    Ok(Json(Reader::of_key(&key).await?.list(request::query(&uri)?).await?))
}

/// Create an agent
///
/// Needs `create_ai_agents`. Send it with `dry_run` first, then with the `confirm_token`. It is submitted for review,
/// unless the key is an administrator's, also has `live_ai_agents`, and the two-person rule is off.
#[utoipa::path(
    post, path = "/v1/ai/agents", operation_id = "ai_agents_create",
    request_body(content = NewAgent, example = json!({"name": "Returns desk", "skills": ["bc_sales"], "dry_run": true})),
    responses(
        (status = 200, description = "The dry run's preview", body = change::DryRun),
        (status = 201, description = "Published", body = Changed),
        (status = 202, description = "Submitted for review", body = Changed),
        (status = 409, description = "A second overlay, or a confirm token that does not hold", body = ApiError),
    ),
)]
pub async fn create(Key(key): Key, body: Body) -> Reply<PreviewOrChange> {
    key.require(Permission::Create)?;
    let (fields, _room) = request::object(&key, body, SIZE_LIMIT).await?;
    let (mut sending, fields): (serde_json::Map<_, _>, _) =
        fields.into_iter().partition(|(name, _)| SENDING.contains(&name.as_str()));
    sending.insert("updates".to_owned(), serde_json::json!({}));
    let Update { dry_run, confirm_token, .. } = request::typed(sending)?;
    let sending = Sending { dry_run: dry_run == Some(true), confirm_token };
    reply(change::create(&key, request::typed(fields)?, sending).await?, StatusCode::CREATED)
}

/// Read an agent
///
/// Any key can call it. Without `live_ai_agents`, the instructions and the text of knowledge are null.
#[utoipa::path(
    get, path = "/v1/ai/agents/{agent_id}", operation_id = "ai_agents_get", params(("agent_id" = Uuid, Path)),
    responses((status = 200, description = "Its published version", body = Agent)),
)]
pub async fn get(Key(key): Key, named: Named) -> Answer<Json<Agent>> {
    Ok(Json(Reader::of_key(&key).await?.get(named.agent()?).await?))
}

/// Update an agent
///
/// Needs `live_ai_agents`. Only what is in `updates` changes. Send it with `dry_run` first, then with the
/// `confirm_token`. It is published at once if the key is an administrator's and the two-person rule is off.
#[utoipa::path(
    patch, path = "/v1/ai/agents/{agent_id}", operation_id = "ai_agents_update", params(("agent_id" = Uuid, Path)),
    request_body(content = Update, example = json!({"updates": {"description": "Handles returns."}, "dry_run": true})),
    responses(
        (status = 200, description = "The dry run's preview, or the agent as it now is", body = PreviewOrChange),
        (status = 202, description = "Submitted for review", body = Changed),
        (status = 409, description = "It drops an uploaded file, its author has a draft open, or the confirm token does not hold", body = ApiError),
    ),
)]
pub async fn update(Key(key): Key, named: Named, body: Body) -> Reply<PreviewOrChange> {
    key.require(Permission::Live)?;
    let id = named.agent()?;
    let (fields, _room) = request::object(&key, body, SIZE_LIMIT).await?;
    let Update { updates, dry_run, confirm_token } = request::typed(fields)?;
    let sending = Sending { dry_run: dry_run == Some(true), confirm_token };
    reply(change::update(&key, id, updates, sending).await?, StatusCode::OK)
}

/// Delete an agent
///
/// Needs `delete_ai_agents` and an administrator, and no dry run. The agent stays in the trash for 30 days. Deleting
/// an overlay brings back the system agent's original. That waits for review under the two-person rule, or if it
/// gives access and the key lacks `live_ai_agents`.
#[utoipa::path(
    delete, path = "/v1/ai/agents/{agent_id}", operation_id = "ai_agents_delete", params(("agent_id" = Uuid, Path)),
    responses(
        (status = 200, description = "Deleted", body = Deleted),
        (status = 202, description = "An overlay's removal was submitted for review", body = Deleted),
        (status = 409, description = "It has sub-agents, or an enabled trigger", body = ApiError),
    ),
)]
pub async fn delete(Key(key): Key, Named(named): Named) -> Reply<Deleted> {
    let deleted = removal::delete(&key, &named).await?;
    Ok((status(deleted.state, StatusCode::OK), Json(deleted)))
}

/// List the system agents
///
/// Those that Plur-e manages in every tenant, never with their instructions. Any key can call it.
#[utoipa::path(
    get, path = "/v1/ai/system-agents", operation_id = "ai_system_agents_list",
    responses((status = 200, description = "All of them", body = SystemAgentList)),
)]
pub async fn system_agents(Key(key): Key) -> Answer<Json<SystemAgentList>> {
    Ok(Json(Reader::of_key(&key).await?.system_agents().await?))
}

/// Restore from the trash
///
/// Needs `delete_ai_agents` and an administrator. The agent comes back disabled. The body is optional.
#[utoipa::path(
    post, path = "/v1/trash/{item_id}/restore", operation_id = "trash_restore",
    params(("item_id" = Uuid, Path, description = "The `trash_item_id` of its deletion")),
    request_body = Restore,
    responses(
        (status = 200, description = "Restored", body = Changed),
        (status = 202, description = "An overlay was submitted for review", body = Changed),
        (status = 409, description = "The system agent has an overlay again", body = ApiError),
    ),
)]
pub async fn restore(Key(key): Key, Named(item): Named, body: Body) -> Reply<Changed> {
    key.require(Permission::Delete)?;
    let item: Uuid = item.parse().map_err(|_| Code::NotFound.saying("There is no such item in the trash."))?;
    let (fields, _room) = request::object(&key, body, SIZE_LIMIT).await?;
    let changed = removal::restore(&key, item, request::typed(fields)?).await?;
    Ok((status(changed.state, StatusCode::OK), Json(changed)))
}
