//! A table in few words: fields grouped by kind, and only the relations that the caller may follow.

use plure_domain::odata::{Field, Kind, Need, Table};
use serde_json::{Value, json};

use super::{arguments::Object, session::Session};

const LEGEND: &str = "After a field: ! read-only, + only on creation, * required. After a relation: [] many.";

pub fn table(session: &Session, table: &Table) -> Object {
    let mut fields = Object::new();
    let (mut choices, mut lookups) = (Object::new(), Object::new());
    for field in &table.fields {
        let name = marked(table, field);
        match &field.kind {
            Kind::Choice(options) | Kind::Choices(options) => {
                let name = if matches!(field.kind, Kind::Choices(_)) { name + " (a list)" } else { name };
                choices.insert(name, options.iter().map(|option| option.label.as_str()).collect());
            }
            Kind::Lookup(targets) => {
                let tables = targets.iter().map(|target| target.table.as_str());
                lookups.insert(name, tables.filter(|table| session.check(table, Need::Refer).is_ok()).collect());
            }
            kind => match fields.entry(kind.word()).or_insert("".into()) {
                Value::String(names) if !names.is_empty() => *names += &format!(", {name}"),
                first => *first = name.into(),
            },
        }
    }
    let relations = table.links.iter().filter(|link| session.check(&link.target, Need::Read).is_ok()).map(|link| {
        let target = link.target.rsplit('/').next().unwrap_or_default();
        (link.name.clone(), format!("{target}{}", if link.is_many { "[]" } else { "" }).into())
    });
    let actions = table.actions.iter().map(|action| {
        let parameters = action.parameters.iter().map(|each| format!("{}: {}", each.name, each.kind.word()));
        match parameters.collect::<Vec<_>>().join(", ") {
            none if none.is_empty() => action.name.clone(),
            parameters => format!("{}({parameters})", action.name),
        }
    });
    let parts = [
        ("name", json!(table.name)),
        ("id", json!(table.key)),
        ("writes", table.writes.iter().map(|verb| verb.word()).collect()),
        ("actions", actions.collect()),
        ("usual", table.usual.join(", ").into()),
        ("fields", fields.into()),
        ("choices", choices.into()),
        ("lookups", lookups.into()),
        ("relations", relations.collect::<Object>().into()),
        ("legend", LEGEND.into()),
    ];
    let says_something = |value: &Value| ![Value::Null, json!(""), json!([]), json!({})].contains(value);
    parts.into_iter().filter(|(_, value)| says_something(value)).map(|(key, value)| (key.to_owned(), value)).collect()
}

fn marked(table: &Table, field: &Field) -> String {
    let mark = match (field.on_create, field.on_update) {
        _ if table.writes.is_empty() => "",
        (false, false) => "!",
        (true, false) => "+",
        _ if field.is_required => "*",
        _ => "",
    };
    let letters = |text: &str| text.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase();
    // A label is worth its tokens only if it says what the name does not.
    match field.label.as_ref().filter(|label| !letters(&field.name).contains(&letters(label))) {
        Some(label) => format!("{}{mark} ({label})", field.name),
        None => format!("{}{mark}", field.name),
    }
}
