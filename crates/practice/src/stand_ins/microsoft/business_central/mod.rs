//! A stand-in for Business Central's API v2.0, with one extension API for the warehouse.

mod records;
mod rules;
mod warehouse;

use std::sync::{Arc, OnceLock};

use axum::{
    Json, Router,
    body::Bytes,
    extract::{OriginalUri, Path, State},
    http::{HeaderMap, Method, StatusCode},
    response::{IntoResponse, Response},
    routing::any,
};
use parking_lot::Mutex;
use plure_domain::{
    erp::EntitySet,
    odata::{Table, Verb},
};
use serde_json::{Value, json};

use super::{
    Answer, CONTOSO, ENVIRONMENT, FABRIKAM, Fault, bad_request,
    entra::{self, Audience},
    filter::Filter,
    not_found,
    store::{Call, ETAG, Relation, Row, Store, View, keyed},
};
pub use warehouse::WAREHOUSE_API;

/// Each with its directory, its name and its data.
const COMPANIES: [(&str, &str, &str); 3] = [
    (CONTOSO, "Contoso (sample)", include_str!("contoso.yml")),
    (CONTOSO, "Contoso Canada (sample)", include_str!("contoso_canada.yml")),
    (FABRIKAM, "Fabrikam (sample)", include_str!("fabrikam.yml")),
];

/// Each is filled when it is first asked for.
type Stores = Arc<[OnceLock<Mutex<Store>>; 3]>;

pub fn first_company(directory: &str) -> &'static str {
    COMPANIES.iter().find(|company| company.0 == directory).map_or("", |company| company.1)
}

fn company_id(index: usize) -> String {
    format!("c0a1b2c3-0000-4000-8000-{index:012}")
}

pub fn router() -> Router {
    let route = "/business-central/v2.0/{directory}/{environment}/api/{*rest}";
    Router::new().route(route, any(serve)).with_state(Stores::default())
}

async fn serve(
    State(stores): State<Stores>,
    Path((directory, environment, rest)): Path<(String, String, String)>,
    (method, uri, headers): (Method, OriginalUri, HeaderMap),
    body: Bytes,
) -> Answer<Response> {
    if environment != ENVIRONMENT {
        return Err(Fault(StatusCode::NOT_FOUND, "NoEnvironment", "Environment does not exist.".to_owned()));
    }
    entra::check(&headers, &directory, Audience::BusinessCentral)?;
    let own = rest.strip_prefix(WAREHOUSE_API).filter(|_| directory == CONTOSO);
    let path =
        own.or(rest.strip_prefix("v2.0")).and_then(|path| path.strip_prefix('/')).ok_or_else(|| not_found(&rest))?;
    let mut companies = COMPANIES.iter().enumerate().filter(|(_, company)| company.0 == directory);
    let segments: Vec<_> = path.split('/').map(keyed).collect();
    match segments[..] {
        [("$metadata", None)] if own.is_some() => Ok(warehouse::metadata().into_response()),
        [("companies", None)] => {
            let company = |(index, (_, name, _)): (usize, &(_, &str, _))| json!({"id": company_id(index), "name": name, "displayName": ""});
            Ok(Json(json!({"value": companies.map(company).collect::<Value>()})).into_response())
        }
        [("companies", Some(id)), (set, _), ..] if warehouse::table(set).is_some() == own.is_some() => {
            let absent = || Fault(StatusCode::NOT_FOUND, "Internal_CompanyNotFound", "No such company.".to_owned());
            let (index, (_, _, sample)) = companies.find(|(index, _)| company_id(*index) == id).ok_or_else(absent)?;
            let mut store = stores[index].get_or_init(|| records::filled(index as u64, sample).into()).lock();
            answer(&mut store, &segments[1..], &Call::new(method, uri, headers, body))
        }
        _ => Err(not_found(path)),
    }
}

fn table(set: &str) -> Answer<&'static Table> {
    EntitySet::find(set).map(|set| &*set.table).or_else(|| warehouse::table(set)).ok_or_else(|| not_found(set))
}

fn record<'a>(table: &Table, rows: Vec<&'a Row>, id: Option<&str>) -> Answer<&'a Row> {
    let is_it = |row: &&Row| id.is_none_or(|id| table.key.as_ref().is_some_and(|key| row[key] == id));
    let absent = || Fault(StatusCode::NOT_FOUND, "Internal_RecordNotFound", "The record does not exist.".to_owned());
    rows.into_iter().find(is_it).ok_or_else(absent)
}

fn answer(store: &mut Store, segments: &[(&str, Option<&str>)], call: &Call) -> Answer<Response> {
    let action = segments.last().and_then(|(name, _)| name.strip_prefix("Microsoft.NAV."));
    let view = Books(store);
    let (table, rows, id, parent, is_one) = match segments[..segments.len() - usize::from(action.is_some())] {
        [(set, None)] if table(set)?.parent.is_some() => {
            return Err(bad_request("You must specify an Id or a Document Id to get the lines."));
        }
        [(set, id)] => (table(set)?, store.rows(set).iter().collect(), id, None, id.is_some()),
        [(set, parent @ Some(_)), (name, id)] => {
            let parent = record(table(set)?, store.rows(set).iter().collect(), parent)?;
            let relation = view.relation(set, name).ok_or_else(|| not_found(name))?;
            let is_one = id.is_some() || !relation.is_many;
            (table(&relation.target)?, view.related(&relation, parent), id, Some(parent["id"].clone()), is_one)
        }
        _ => return Err(not_found("that path")),
    };
    let allow = |verb| match table.writes.contains(&verb) {
        true => Ok(()),
        false => Err(Fault(
            StatusCode::METHOD_NOT_ALLOWED,
            "BadRequest_MethodNotAllowed",
            "The entity does not allow it.".into(),
        )),
    };
    if !is_one {
        return match (call.method.as_str(), action) {
            ("GET", None) => Ok(Json(view.page(&table.set, rows, call)?).into_response()),
            ("POST", None) => {
                let values = allow(Verb::Create).and_then(|()| call.values())?;
                let created = store.atomically(|store| records::create(store, table, &values, parent, false))?;
                Ok((StatusCode::CREATED, Json(created)).into_response())
            }
            _ => Err(not_found("that method")),
        };
    }
    let row = record(table, rows, id)?.clone();
    match (call.method.as_str(), action) {
        ("GET", None) => return Ok(Json(view.show(&table.set, &row, &call.options, 0)?).into_response()),
        ("POST", Some(action)) if table.actions.iter().any(|known| known.name == action) => {
            store.atomically(|store| rules::act(store, table, row, action))?;
        }
        ("PATCH", None) => {
            let values = allow(Verb::Update).and_then(|()| check_version(call, &row)).and_then(|()| call.values())?;
            return Ok(Json(store.atomically(|store| records::update(store, table, row, &values))?).into_response());
        }
        ("DELETE", None) => {
            allow(Verb::Delete)
                .and_then(|()| check_version(call, &row))
                .and_then(|()| rules::check_open(store, table, &row))?;
            records::delete(store, table, &row);
        }
        _ => return Err(not_found("that method")),
    }
    Ok(StatusCode::NO_CONTENT.into_response())
}

fn check_version(call: &Call, row: &Row) -> Answer<()> {
    match call.header("if-match") {
        Some(tag) if tag == "*" || row[ETAG] == tag => Ok(()),
        Some(_) => {
            Err(Fault(StatusCode::CONFLICT, "Request_EntityChanged", "Another user has changed the record.".into()))
        }
        None => {
            let message = "Could not validate the client concurrency token required by the service.".to_owned();
            Err(Fault(StatusCode::BAD_REQUEST, "BadRequest_InvalidToken", message))
        }
    }
}

struct Books<'a>(&'a Store);

impl View for Books<'_> {
    fn store(&self) -> &Store {
        self.0
    }

    fn has_field(&self, set: &str, field: &str) -> bool {
        table(set).is_ok_and(|table| table.find_field(field).is_some())
    }

    /// A line has its document's id. Otherwise a field is named after what it refers to, on one side or the other.
    fn relation(&self, set: &str, name: &str) -> Option<Relation> {
        let own = table(set).ok()?;
        let link = own.find_link(name)?;
        let target = table(&link.target).ok()?;
        let referring = [format!("{name}Id"), format!("{name}sId"), "baseUnitOfMeasureId".to_owned()];
        let referring = referring.into_iter().take(if name == "unitOfMeasure" { 3 } else { 2 });
        let (ours, theirs) = match (&target.parent, referring.into_iter().find(|field| own.find_field(field).is_some()))
        {
            (Some(field), _) if !field.is_empty() => ("id".to_owned(), field.clone()),
            (_, Some(field)) => (field, "id".to_owned()),
            _ if name == "dimensionValues" => ("id".to_owned(), "dimensionId".to_owned()),
            _ => ("id".to_owned(), target.key.clone()?),
        };
        Some(Relation { target: link.target.clone(), is_many: link.is_many, ours, theirs })
    }

    fn supported(&self, filter: Filter) -> Answer<Filter> {
        let refuse = |what: &str| {
            Err(Fault(
                StatusCode::NOT_IMPLEMENTED,
                "BadRequest_MethodNotImplemented",
                format!("{what} is not supported."),
            ))
        };
        let each = |parts: Vec<Filter>| parts.into_iter().map(|part| self.supported(part)).collect::<Answer<_>>();
        match filter {
            Filter::Or(_) if filter.paths().windows(2).any(|pair| pair[0] != pair[1]) => {
                refuse("The 'OR' operator on distinct fields")
            }
            Filter::Not(_) => refuse("The 'not' operator"),
            Filter::Each(..) => Ok(Filter::And(Vec::new())),
            Filter::And(parts) => each(parts).map(Filter::And),
            Filter::Or(parts) => each(parts).map(Filter::Or),
            test @ Filter::Test(..) => Ok(test),
        }
    }
}
