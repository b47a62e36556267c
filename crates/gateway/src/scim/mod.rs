//! SCIM 2.0 (RFC 7644), at one address for every tenant: the token says which.

mod discovery;

use std::{collections::HashMap, sync::Arc};

use axum::{
    Router,
    body::{Body, Bytes},
    extract::{Request, State},
    http::{Method, StatusCode, header},
    response::{IntoResponse, Response},
    routing::any,
};
use plure_bodies::{Refusal, Room, SIZE_LIMIT};
use plure_domain::{
    json::Shape,
    scim::{INVALID_SYNTAX, INVALID_VALUE, Resource, UNIQUENESS, fault, parse_filter},
};
use plure_service::{
    Error, Result, Service,
    scim::{Change, Directory, Listed, PAGE_LIMIT, PATH, Query, groups, users},
};
use serde_json::{Value, json};

use crate::bearer;

const MESSAGES: &str = "urn:ietf:params:scim:api:messages:2.0";

struct Edge {
    service: Service,
    base: String,
}

pub fn router(service: Service, public_url: &str) -> Router {
    let edge = Arc::new(Edge { service, base: format!("{public_url}{PATH}") });
    Router::new().route(&format!("{PATH}/{{*rest}}"), any(answer)).with_state(edge)
}

fn reply(status: StatusCode, body: Value) -> Response {
    let headers = [(header::CONTENT_TYPE, "application/scim+json"), (header::CACHE_CONTROL, "no-store")];
    (status, headers, body.to_string()).into_response()
}

fn refusal(status: StatusCode, kind: &str, detail: impl ToString) -> Response {
    let mut body =
        json!({"schemas": [format!("{MESSAGES}:Error")], "status": status.as_str(), "detail": detail.to_string()});
    if !kind.is_empty() {
        body["scimType"] = kind.into();
    }
    reply(status, body)
}

async fn answer(State(edge): State<Arc<Edge>>, request: Request) -> Response {
    edge.answer(request).await.unwrap_or_else(|error| match error {
        Error::NotFound => refusal(StatusCode::NOT_FOUND, "", "There is no such resource."),
        Error::Forbidden(message) => refusal(StatusCode::FORBIDDEN, "", message),
        Error::TooMany(message) => refusal(StatusCode::TOO_MANY_REQUESTS, "", message),
        Error::Invalid(mut problems) => {
            let problem = problems.0.remove(0);
            let status = if problem.field == UNIQUENESS { StatusCode::CONFLICT } else { StatusCode::BAD_REQUEST };
            refusal(status, &problem.field, problem.message)
        }
        error => refusal(StatusCode::INTERNAL_SERVER_ERROR, "", error.report("a SCIM request failed")),
    })
}

impl Edge {
    async fn answer(&self, request: Request) -> Result<Response> {
        let (parts, body) = request.into_parts();
        let token = bearer(&parts.headers).unwrap_or_default();
        let Some(directory) = &Directory::of_token(&self.service, token).await? else {
            let refused =
                refusal(StatusCode::UNAUTHORIZED, "", "Send the tenant's provisioning token as a bearer token.");
            return Ok(([(header::WWW_AUTHENTICATE, "Bearer")], refused).into_response());
        };
        let (body, _room) = match receive(directory, body).await {
            Ok(received) => received,
            Err(refused) => return Ok(refusal(refused.status(), "", refused)),
        };
        let path = parts.uri.path().strip_prefix(PATH).unwrap_or_default().trim_matches('/');
        let (kind, id) = path.split_once('/').map_or((path, None), |(kind, id)| (kind, Some(id)));
        let (query, method) = (query(parts.uri.query().unwrap_or_default())?, parts.method);
        let is_user = match kind.to_ascii_lowercase().as_str() {
            "users" => true,
            "groups" => false,
            _ if method != Method::GET => return Ok(not_allowed()),
            kind => return Ok(reply(StatusCode::OK, discovery::document(kind, id).ok_or(Error::NotFound)?)),
        };
        let id = id.map(|id| id.parse().map_err(|_| Error::NotFound)).transpose()?;
        let change = || resource(&body).map(if method == Method::PUT { Change::Replace } else { Change::Patch });
        let done = StatusCode::NO_CONTENT.into_response();
        let resource = match (&method, id) {
            (&Method::GET, None) => {
                let Listed { total, resources } = if is_user {
                    users::list(directory, &query).await?
                } else {
                    groups::list(directory, &query).await?
                };
                let resources = resources.into_iter().map(|resource| self.located(resource)).collect();
                return Ok(reply(StatusCode::OK, list(resources, total, query.skip)));
            }
            (&Method::GET, Some(id)) if is_user => users::get(directory, id).await?,
            (&Method::GET, Some(id)) => groups::get(directory, id, query.with_members).await?,
            (&Method::POST, None) if is_user => users::create(directory, resource(&body)?).await?,
            (&Method::POST, None) => groups::create(directory, resource(&body)?).await?,
            (&Method::PUT | &Method::PATCH, Some(id)) if is_user => users::change(directory, id, change()?).await?,
            (&Method::PUT, Some(id)) => groups::change(directory, id, change()?).await?,
            // Entra asks not to be sent every member in answer to a change of one.
            (&Method::PATCH, Some(id)) => return groups::change(directory, id, change()?).await.map(|_| done),
            (&Method::DELETE, Some(id)) if is_user => return users::delete(directory, id).await.map(|()| done),
            (&Method::DELETE, Some(id)) => return groups::delete(directory, id).await.map(|()| done),
            _ => return Ok(not_allowed()),
        };
        let (resource, status) =
            (self.located(resource), if id.is_none() { StatusCode::CREATED } else { StatusCode::OK });
        let location = resource["meta"]["location"].as_str().unwrap_or_default().to_owned();
        Ok(([(header::LOCATION, location)], reply(status, resource)).into_response())
    }

    fn located(&self, resource: Resource) -> Value {
        let mut resource = Value::Object(resource);
        let [kind, id] = [&resource["meta"]["resourceType"], &resource["id"]].map(|it| it.as_str().unwrap_or_default());
        resource["meta"]["location"] = format!("{}/{kind}s/{id}", self.base).into();
        resource
    }
}

/// A body that is not JSON is refused later, and only if it is needed.
async fn receive(directory: &Directory, body: Body) -> Result<(Bytes, Room), Refusal> {
    let (bytes, mut room) = plure_bodies::receive(body, SIZE_LIMIT, async { Some(directory.tenant().into()) }).await?;
    room.add_values(serde_json::from_slice(&bytes).map_or(0, Shape::values))?;
    Ok((bytes, room))
}

fn not_allowed() -> Response {
    refusal(StatusCode::METHOD_NOT_ALLOWED, "", "This address does not take this method.")
}

fn list(resources: Vec<Value>, total: u64, skip: u64) -> Value {
    json!({
        "schemas": [format!("{MESSAGES}:ListResponse")],
        "totalResults": total,
        "startIndex": skip + 1,
        "itemsPerPage": resources.len(),
        "Resources": resources,
    })
}

fn query(encoded: &str) -> Result<Query> {
    let pairs = form_urlencoded::parse(encoded.as_bytes());
    let given: HashMap<_, _> = pairs.map(|(name, value)| (name.to_ascii_lowercase(), value)).collect();
    let number = |name: &str| {
        let number = given.get(&name.to_ascii_lowercase()).map(|text| text.parse::<i64>()).transpose();
        number
            .map(|number| number.map(|it| it.max(0) as u64))
            .map_err(|_| fault(INVALID_VALUE, format!("{name} must be a number.")))
    };
    let names_members = |name| given.get(name).map(|list| list.to_ascii_lowercase().contains("members"));
    Ok(Query {
        filter: given.get("filter").map(|filter| parse_filter(filter)).transpose()?.unwrap_or_default(),
        skip: number("startIndex")?.unwrap_or(1).saturating_sub(1),
        count: number("count")?.unwrap_or(PAGE_LIMIT),
        with_members: names_members("attributes") != Some(false) && names_members("excludedattributes") != Some(true),
    })
}

fn resource(body: &[u8]) -> Result<Resource> {
    let unreadable = |cause| fault(INVALID_SYNTAX, format!("The body must be a JSON object: {cause}"));
    Ok(plure_domain::json::read(body).map_err(unreadable)?)
}
