//! A stand-in for one Dataverse environment's Web API.

mod model;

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
use serde_json::{Map, Value, json};

use super::{
    Answer, CLIENT_ID, CONTOSO, Fault, bad_request,
    entra::{self, Audience},
    not_found,
    store::{Call, ETAG, Relation, Row, Store, View, keyed, no_property, now, sample_date},
};
use model::{STAMPS, TABLES, Table, first_option};

const FORMATTED: &str = "@OData.Community.Display.V1.FormattedValue";
const LOOKUP_TABLE: &str = "@Microsoft.Dynamics.CRM.lookuplogicalname";

type Values = Map<String, Value>;

pub fn router() -> Router {
    Router::new().route("/dataverse/api/data/v9.2/{*rest}", any(serve)).with_state(Arc::default())
}

async fn serve(
    State(store): State<Arc<OnceLock<Mutex<Store>>>>,
    Path(rest): Path<String>,
    (method, uri, headers): (Method, OriginalUri, HeaderMap),
    body: Bytes,
) -> Answer<Response> {
    entra::check(&headers, CONTOSO, Audience::Dataverse)?;
    let call = Call::new(method, uri, headers, body);
    if let Some(option) = ["$skip", "$search", "$format"].into_iter().find(|option| call.options.contains_key(*option))
    {
        return Err(bad_request(format!("The query parameter {option} is not supported.")));
    }
    let defined = |key: &str| key.split('\'').nth(1).and_then(Table::named).ok_or_else(|| not_found(key));
    let metadata = match rest.split('/').map(keyed).collect::<Vec<_>>()[..] {
        [("WhoAmI", None)] => json!({"UserId": CLIENT_ID}),
        [("EntityDefinitions", None)] => json!({"value": TABLES.iter().map(Table::summary).collect::<Value>()}),
        [("EntityDefinitions", Some(key))] => defined(key)?.definition(),
        [("EntityDefinitions", Some(key)), ("Attributes", None), (cast, None)] => {
            defined(key)?.cast(cast.trim_start_matches("Microsoft.Dynamics.CRM.").trim_end_matches("AttributeMetadata"))
        }
        [(set, id), ref rest @ ..] if rest.len() < 2 => {
            let table = Table::of_set(set).ok_or_else(|| not_found(set))?;
            let mut store = store.get_or_init(|| filled().into()).lock();
            return answer(&mut store, table, id, rest.first().map(|(name, _)| *name), &call);
        }
        _ => return Err(not_found(&rest)),
    };
    Ok(Json(metadata).into_response())
}

fn absent(table: &Table, id: &str) -> Fault {
    Fault(StatusCode::NOT_FOUND, "0x80040217", format!("Entity '{}' With Id = {id} Does Not Exist", table.name))
}

fn answer(store: &mut Store, table: &Table, id: Option<&str>, way: Option<&str>, call: &Call) -> Answer<Response> {
    let prefers = |wish: &str| call.header("prefer").is_some_and(|all| all.contains(wish));
    let annotates = prefers("odata.include-annotations");
    let view = Environment { store, annotates };
    let row = id.and_then(|id| store.find(&table.set, &table.key, &id.into())).cloned();
    let version = call.header("if-match");
    let (status, row) = match (call.method.as_str(), id, row, way) {
        ("GET", None, _, None) => {
            return Ok(Json(view.page(&table.set, store.rows(&table.set).iter().collect(), call)?).into_response());
        }
        ("GET", _, Some(row), None) => return Ok(Json(view.show(&table.set, &row, &call.options, 0)?).into_response()),
        ("GET", _, Some(row), Some(name)) => {
            let relation = view.relation(&table.set, name).ok_or_else(|| not_found(name))?;
            return Ok(Json(view.page(&relation.target, view.related(&relation, &row), call)?).into_response());
        }
        (_, _, Some(row), _) if version.is_some_and(|tag| tag != "*" && row[ETAG] != tag) => {
            let message = "The version of the existing record doesn't match the RowVersion property provided.";
            return Err(Fault(StatusCode::PRECONDITION_FAILED, "0x80060882", message.to_owned()));
        }
        ("DELETE", _, Some(row), None) => {
            delete(store, table, &row);
            return Ok(StatusCode::NO_CONTENT.into_response());
        }
        ("POST", None, _, None) => (StatusCode::CREATED, json!({})),
        ("PATCH", _, Some(row), None) => (StatusCode::OK, row),
        // As Dataverse does, unless it is told not to.
        ("PATCH", Some(id), None, None) if version.is_none() => (StatusCode::CREATED, json!({&table.key: id})),
        (_, Some(id), None, _) => return Err(absent(table, id)),
        _ => return Err(not_found("that method")),
    };
    let values = call.values()?;
    let row = store.atomically(|store| save(store, table, row, &values))?;
    let shown = Environment { store, annotates }.show(&table.set, &row, &call.options, 0)?;
    Ok(if prefers("return=representation") {
        (status, Json(shown)).into_response()
    } else {
        StatusCode::NO_CONTENT.into_response()
    })
}

fn point(row: &mut Row, reference: &model::Reference, id: Value) {
    row[reference.value() + LOOKUP_TABLE] = reference.to.name.as_str().into();
    row[reference.value()] = id;
}

fn save(store: &mut Store, table: &Table, mut row: Row, values: &Values) -> Answer<Row> {
    let is_new = row[ETAG].is_null();
    if is_new {
        row["createdon"] = now().into();
        for column in ["statecode", "statuscode"].into_iter().filter(|column| table.choices.contains_key(*column)) {
            row[column] = first_option(column).into();
        }
    }
    if row[&table.key].is_null() {
        row[&table.key] = store.new_id().into();
    }
    row["modifiedon"] = now().into();
    for (name, value) in values {
        let reference = table.references().find(|it| name.strip_suffix("@odata.bind").unwrap_or(name) == it.link);
        let children = table.referrers().find(|it| it.way_back == name).filter(|_| is_new);
        match (reference, children, value) {
            (Some(reference), _, Value::Object(values)) if is_new => {
                point(&mut row, reference, save(store, reference.to, json!({}), values)?[&reference.to.key].take());
            }
            (Some(reference), _, Value::Null) if name.ends_with("@odata.bind") => {
                point(&mut row, reference, Value::Null)
            }
            (Some(reference @ model::Reference { to, .. }), _, Value::String(path))
                if name.ends_with("@odata.bind") =>
            {
                let (set, id) = keyed(path.trim_start_matches('/'));
                let found = store.find(set, &to.key, &id.into()).filter(|_| set == to.set);
                point(&mut row, reference, found.ok_or_else(|| absent(to, id.unwrap_or_default()))?[&to.key].clone());
            }
            (_, Some(reference), Value::Array(children)) => {
                for values in children.iter().filter_map(Value::as_object) {
                    let mut child = json!({});
                    point(&mut child, reference, row[&table.key].clone());
                    save(store, reference.from, child, values)?;
                }
            }
            _ if table.attributes().any(|(column, kind)| column == name && kind != "Lookup") => {
                let options =
                    table.choices.get(name).map(|labels| first_option(name)..first_option(name) + labels.len());
                if options.is_some_and(|mut options| !value.is_null() && !options.any(|option| *value == option)) {
                    return Err(bad_request(format!("The value {value} of '{name}' is outside the valid range.")));
                }
                row[name] = value.clone();
            }
            _ => return Err(no_property(&table.set, name)),
        }
    }
    if values.contains_key("firstname") || values.contains_key("lastname") {
        let names = ["firstname", "lastname"].into_iter().filter_map(|column| row[column].as_str());
        row["fullname"] = names.collect::<Vec<_>>().join(" ").into();
    }
    Ok(store.put(&table.set, &table.key, row))
}

fn delete(store: &mut Store, table: &Table, row: &Row) {
    let id = &row[&table.key];
    store.rows_mut(&table.set).retain(|other| other[&table.key] != *id);
    for reference in table.referrers() {
        let column = reference.value();
        let children: Vec<_> =
            store.rows(&reference.from.set).iter().filter(|it| it[&column] == *id).cloned().collect();
        for mut child in children {
            if reference.cascades() {
                delete(store, reference.from, &child);
            } else {
                point(&mut child, reference, Value::Null);
                store.put(&reference.from.set, &reference.from.key, child);
            }
        }
    }
}

/// The sample names options by their labels, and related records by their primary names.
fn filled() -> Store {
    let mut store = Store::new(100);
    let rows = || TABLES.iter().flat_map(|table| table.rows.iter().map(move |values| (table, values)));
    // Accounts and contacts refer to each other, so every record exists before any is filled in.
    let named = |(table, values): (&Table, &Values)| {
        let title = Values::from_iter([(table.title.clone(), values[&table.title].clone())]);
        save(&mut store, table, json!({}), &title).expect("the sample is valid")
    };
    let made: Vec<_> = rows().map(named).collect();
    for ((table, values), row) in rows().zip(made) {
        let on_the_wire = |(name, value): (&String, &Value)| {
            let bound = table.references().filter(|it| it.column == name).find_map(|it| {
                let id = store.find(&it.to.set, &it.to.title, value)?[&it.to.key].as_str()?;
                Some((format!("{}@odata.bind", it.link), format!("/{}({id})", it.to.set).into()))
            });
            let option = table.choices.get(name).and_then(|labels| labels.iter().position(|label| value == label));
            let is_time = STAMPS.contains(&&**name) || table.attributes().any(|it| it == (name, "DateTime"));
            let date = sample_date(value).map(|date| if is_time { date + "T09:30:00Z" } else { date });
            let plain = option.map(|index| (index + first_option(name)).into()).or(date.map(Value::from));
            bound.unwrap_or_else(|| (name.clone(), plain.unwrap_or_else(|| value.clone())))
        };
        let values = values.iter().map(on_the_wire).collect();
        save(&mut store, table, row, &values).expect("the sample is valid");
    }
    store
}

struct Environment<'a> {
    store: &'a Store,
    annotates: bool,
}

impl View for Environment<'_> {
    fn store(&self) -> &Store {
        self.store
    }

    fn has_field(&self, set: &str, field: &str) -> bool {
        let lookup = field.strip_prefix('_').and_then(|rest| rest.strip_suffix("_value"));
        let is_it = |(name, kind): (&str, &str)| if kind == "Lookup" { lookup == Some(name) } else { name == field };
        Table::of_set(set).is_some_and(|table| table.attributes().any(is_it))
    }

    fn relation(&self, set: &str, name: &str) -> Option<Relation> {
        let table = Table::of_set(set)?;
        if let Some(it) = table.references().find(|it| it.link == name) {
            return Some(Relation {
                target: it.to.set.clone(),
                is_many: false,
                ours: it.value(),
                theirs: it.to.key.clone(),
            });
        }
        let it = table.referrers().find(|it| it.way_back == name)?;
        Some(Relation { target: it.from.set.clone(), is_many: true, ours: table.key.clone(), theirs: it.value() })
    }

    fn annotate(&self, set: &str, row: &mut Row) {
        let Some(table) = Table::of_set(set).filter(|_| self.annotates) else {
            return row.as_object_mut().into_iter().for_each(|row| row.retain(|name, _| !name.ends_with(LOOKUP_TABLE)));
        };
        for (name, labels) in &table.choices {
            if let Some((label, _)) = labels.iter().zip(first_option(name)..).find(|(_, value)| row[name] == *value) {
                row[format!("{name}{FORMATTED}")] = label.as_str().into();
            }
        }
        for reference in table.references() {
            if let Some(found) = self.store.find(&reference.to.set, &reference.to.key, &row[reference.value()]) {
                row[reference.value() + FORMATTED] = found[&reference.to.title].clone();
            }
        }
    }
}
