//! Creating, changing and deleting a company's records.

use axum::http::StatusCode;
use plure_domain::odata::{Field, Kind, Table, escape_member};
use serde_json::{Map, Value};

use super::{rules, table};
use crate::stand_ins::microsoft::{
    Answer, Fault, bad_request,
    store::{Row, Store, no_property, now, sample_date},
};

type Values = Map<String, Value>;

/// The sample goes through the same rules as a request, but may set what is read-only.
pub fn filled(seed: u64, sample: &str) -> Store {
    let mut store = Store::new(seed);
    let sets: Values = serde_saphyr::from_str(sample).expect("the sample is well-formed");
    for (set, rows) in &sets {
        for values in rows.as_array().into_iter().flatten().filter_map(Value::as_object) {
            table(set).and_then(|table| create(&mut store, table, values, None, true)).expect("the sample is valid");
        }
    }
    store
}

fn blank(field: &Field) -> Value {
    match &field.kind {
        Kind::Guid => uuid::Uuid::nil().to_string().into(),
        Kind::Integer | Kind::Decimal => 0.into(),
        Kind::Boolean => false.into(),
        Kind::Date => "0001-01-01".into(),
        Kind::Time => "0001-01-01T00:00:00Z".into(),
        Kind::Choice(choices) if field.name != "blocked" => {
            escape_member(choices.first().map_or(" ", |first| &first.label)).into()
        }
        Kind::Choice(_) => escape_member(" ").into(),
        _ => "".into(),
    }
}

fn set(row: &mut Row, field: &Field, value: &Value, is_editable: bool) -> Answer<()> {
    if !is_editable {
        return Err(bad_request(format!("Control '{}' is read-only.", field.name)));
    } else if std::mem::discriminant(value) != std::mem::discriminant(&blank(field)) {
        return Err(bad_request(format!("Cannot convert a value to the type of '{}'.", field.name)));
    }
    row[&field.name] = match (&field.kind, value.as_str()) {
        (Kind::Choice(_), Some(member)) => escape_member(member).into(),
        (Kind::Date, _) => sample_date(value).map_or_else(|| value.clone(), Value::from),
        _ => value.clone(),
    };
    Ok(())
}

pub fn save(store: &mut Store, table: &Table, mut row: Row) -> Row {
    if table.find_field("lastModifiedDateTime").is_some() {
        row["lastModifiedDateTime"] = now().into();
    }
    store.put(&table.set, "id", row)
}

/// `is_trusted` is for the sample, and for what posting makes.
pub fn create(
    store: &mut Store,
    table: &Table,
    values: &Values,
    parent: Option<Value>,
    is_trusted: bool,
) -> Answer<Row> {
    let fields = table.fields.iter().filter(|field| field.kind != Kind::File);
    let mut row: Row = fields.map(|field| (field.name.clone(), blank(field))).collect::<Values>().into();
    if table.find_field("id").is_some() {
        row["id"] = store.new_id().into();
    }
    if let Some((field, parent)) = table.parent.as_ref().zip(parent) {
        row[field] = parent;
    }
    let (nested, plain): (Vec<_>, Vec<_>) =
        values.iter().partition(|(name, _)| table.find_link(name).is_some_and(|link| link.nests));
    for (name, value) in plain {
        let field = table.find_field(name).ok_or_else(|| no_property(&table.set, name))?;
        set(&mut row, field, value, is_trusted || field.on_create)?;
    }
    if values.get("number").is_some_and(|number| store.find(&table.set, "number", number).is_some()) {
        let message = format!("The record already exists. Identification: No.={}", row["number"]);
        return Err(Fault(StatusCode::BAD_REQUEST, "Internal_EntityWithSameKeyExists", message));
    } else if !is_trusted {
        rules::check_open(store, table, &row)?;
    }
    rules::complete(store, table, &mut row, values)?;
    let row = save(store, table, row);
    for (set, lines) in nested {
        for line in lines.as_array().into_iter().flatten().filter_map(Value::as_object) {
            create(store, super::table(set)?, line, Some(row["id"].clone()), is_trusted)?;
        }
    }
    rules::total_up(store, table, &row);
    Ok(store.find(&table.set, "id", &row["id"]).cloned().unwrap_or(row))
}

pub fn update(store: &mut Store, table: &Table, mut row: Row, values: &Values) -> Answer<Row> {
    rules::check_open(store, table, &row)?;
    for (name, value) in values {
        let field = table.find_field(name).ok_or_else(|| no_property(&table.set, name))?;
        set(&mut row, field, value, field.on_update)?;
    }
    rules::complete(store, table, &mut row, values)?;
    let row = save(store, table, row);
    rules::total_up(store, table, &row);
    Ok(row)
}

pub fn delete(store: &mut Store, table: &Table, row: &Row) {
    store.rows_mut(&table.set).retain(|other| other["id"] != row["id"]);
    for part in table.links.iter().filter_map(|link| super::table(&link.target).ok()) {
        if let Some(field) = &part.parent {
            store.rows_mut(&part.set).retain(|line| line[field] != row["id"]);
        }
    }
    rules::total_up(store, table, row);
}
