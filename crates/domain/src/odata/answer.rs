//! What of an answer goes to the model: the fields that were asked for, without blanks or annotations.

use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::{
    Field, Kind, Table,
    value::{BLANK_DATE, BLANK_TIME, unescape_member},
};

const FORMATTED: &str = "@OData.Community.Display.V1.FormattedValue";
const LOOKUP_TABLE: &str = "@Microsoft.Dynamics.CRM.lookuplogicalname";
const BLANK_GUID: &str = "00000000-0000-0000-0000-000000000000";

/// Whatever else the service sends is dropped, so an answer never holds more than its request was checked for.
#[derive(Clone, Debug)]
pub struct Projection {
    table: Arc<Table>,
    fields: Vec<usize>,
    pub(super) expanded: Vec<(String, Projection)>,
}

impl Projection {
    /// The key, then `names`; without those, every field.
    pub fn new(table: &Arc<Table>, names: Option<&[&str]>) -> Self {
        let position = |name: &str| table.fields.iter().position(|field| field.name == name);
        let mut fields = Vec::from_iter(table.key.as_deref().and_then(position));
        let wanted: Vec<_> = match names {
            Some(names) => names.iter().filter_map(|name| position(name)).collect(),
            None => table.usual.iter().filter_map(|name| position(name)).chain(0..table.fields.len()).collect(),
        };
        for index in wanted {
            if !fields.contains(&index) && table.fields[index].kind != Kind::File {
                fields.push(index);
            }
        }
        Self { table: table.clone(), fields, expanded: Vec::new() }
    }

    /// The usual fields, and those that a write sets.
    pub fn of_write(table: &Arc<Table>, values: &Map<String, Value>) -> Self {
        let names: Vec<_> = table.usual.iter().chain(values.keys()).map(String::as_str).collect();
        Self::new(table, (!table.usual.is_empty()).then_some(names.as_slice()))
    }

    pub(super) fn fields(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().map(|&index| &self.table.fields[index])
    }

    pub fn compact(&self, row: &Value) -> Map<String, Value> {
        let mut kept: Map<_, _> =
            self.fields().filter_map(|field| Some((field.name.clone(), shown(field, row)?))).collect();
        for (name, inner) in &self.expanded {
            let related = match &row[name] {
                Value::Array(rows) => rows.iter().map(|row| inner.compact(row)).collect(),
                row @ Value::Object(_) => inner.compact(row).into(),
                _ => continue,
            };
            kept.insert(name.clone(), related);
            // Dataverse adds a link to each expansion, but only one that was cut short has a position.
            if row[format!("{name}@odata.nextLink")].as_str().is_some_and(|link| link.contains("skiptoken=")) {
                kept.insert(format!("{name}_has_more"), true.into());
            }
        }
        kept
    }
}

fn shown(field: &Field, row: &Value) -> Option<Value> {
    let name = field.wire_name();
    let note = |annotation: &str| row.get(format!("{name}{annotation}")).filter(|note| note.is_string());
    let shown = match (&field.kind, row.get(&name)?) {
        (_, Value::Null | Value::Array(_) | Value::Object(_)) => return None,
        (Kind::Lookup(targets), id) => {
            let mut lookup = json!({"id": id});
            let table = note(LOOKUP_TABLE).filter(|_| targets.len() != 1);
            for (key, value) in [("name", note(FORMATTED)), ("table", table)] {
                value.into_iter().for_each(|value| lookup[key] = value.clone());
            }
            lookup
        }
        (Kind::Choice(_), Value::String(member)) => unescape_member(member).trim().into(),
        (Kind::Choice(_) | Kind::Choices(_), number) => note(FORMATTED).unwrap_or(number).clone(),
        (Kind::Guid, id) if id == BLANK_GUID => return None,
        (Kind::Date | Kind::Time, time) if time == BLANK_DATE || time == BLANK_TIME => return None,
        (_, value) => value.clone(),
    };
    (shown != "").then_some(shown)
}
