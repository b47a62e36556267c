//! Export and import. A handler's comment is its operation's summary and description.

use axum::{
    Json,
    body::Body,
    http::{StatusCode, Uri, header},
    response::{IntoResponse, Response},
};
use plure_domain::{AgentId, api_key::Permission};
use plure_service::api::{
    State,
    import::{Export, Import, Imported},
};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::{
    error::{Answer, ApiError},
    request::{self, Key},
};

/// Room for an archive at its limit, in Base64.
const BODY_LIMIT: usize = 27 << 20;

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum Format {
    Json,
    Zip,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct What {
    /// Only this agent and its descendants, with the roles and skills that they list.
    agent_id: Option<Uuid>,
    /// `json` unless given.
    #[param(inline)]
    format: Option<Format>,
}

/// Export definitions
///
/// Needs `live_ai_agents`, and a reviewer or an administrator. The published agents, skills, roles and knowledge, as
/// files that refer to each other by name and hold no secret.
#[utoipa::path(
    get, path = "/v1/ai/export", operation_id = "ai_export", params(What),
    responses((status = 200, description = "The files", content((Export = "application/json"), ("application/zip")))),
)]
pub async fn export(Key(key): Key, uri: Uri) -> Answer<Response> {
    key.require(Permission::Live)?;
    let What { agent_id, format } = request::query(&uri)?;
    let root = agent_id.map(AgentId);
    Ok(match format {
        Some(Format::Zip) => {
            let archive = plure_service::api::import::export_zip(&key, root).await?;
            ([(header::CONTENT_TYPE, "application/zip")], archive).into_response()
        }
        _ => Json(Export::from(plure_service::api::import::export(&key, root).await?)).into_response(),
    })
}

/// Import definitions
///
/// Needs `live_ai_agents` and an administrator. With `dry_run` it answers the plan. With the plan's `confirm_token`
/// the whole change set is published, or under the two-person rule submitted as one draft. It never deletes, and
/// sending the same files again changes nothing.
#[utoipa::path(
    post, path = "/v1/ai/import", operation_id = "ai_import",
    request_body(content = Import, example = json!({"files": {"agents/returns.yaml": "name: Returns desk\n"}, "dry_run": true})),
    responses(
        (status = 200, description = "The plan, and what became of it", body = Imported),
        (status = 202, description = "It waits for review", body = Imported),
        (status = 409, description = "The confirm token does not hold", body = ApiError),
    ),
)]
pub async fn import(Key(key): Key, body: Body) -> Answer<(StatusCode, Json<Imported>)> {
    key.require(Permission::Live)?;
    let (fields, _room) = request::object(&key, body, BODY_LIMIT).await?;
    let sent: Import = request::typed(fields)?;
    let is_dry_run = sent.dry_run == Some(true);
    let imported = plure_service::api::import::import(&key, sent).await?;
    let waits = !is_dry_run && imported.state == State::InReview;
    Ok((if waits { StatusCode::ACCEPTED } else { StatusCode::OK }, Json(imported)))
}
