//! A memory file's fields, read as text from JSON, CSV or a workbook alike.

use std::collections::BTreeSet;

use plure_domain::{
    Message,
    json::{self, Unreadable},
    memory::ENTRIES_LIMIT,
    msg,
};
use serde_json::Value;

use crate::files::{
    self, sheet,
    table::{self, Column, FILE_LIMIT, Table},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field {
    Key,
    Content,
    Kind,
    Area,
    Scope,
    Owner,
    Tags,
    Enabled,
    Source,
    UseCount,
    LastUsed,
}

impl Field {
    pub const ALL: [Self; 11] = {
        use Field::*;
        [Key, Content, Kind, Area, Scope, Owner, Tags, Enabled, Source, UseCount, LastUsed]
    };

    pub fn name(self) -> &'static str {
        self.column().names[0]
    }

    fn column(self) -> Column {
        let names: &[&str] = match self {
            Self::Key => &["key", "clave"],
            Self::Content => &["content", "contenido"],
            Self::Kind => &["kind", "type", "tipo"],
            Self::Area => &["area"],
            Self::Scope => &["scope", "ámbito", "alcance"],
            Self::Owner => &["owner", "owner email", "email", "propietario", "correo", "correo electrónico"],
            Self::Tags => &["tags", "etiquetas"],
            Self::Enabled => &["enabled", "activada", "activa", "habilitada"],
            Self::Source => &["source", "origen"],
            Self::UseCount => &["use_count", "uses", "usos"],
            Self::LastUsed => &["last_used", "last use", "último uso"],
        };
        Column { names, required: matches!(self, Self::Key | Self::Content) }
    }
}

/// One entry's values by [`Field`]. `None` where the file has no such field.
type Values = [Option<String>; Field::ALL.len()];

pub struct File {
    entries: Vec<Values>,
    /// Columns or fields that mean nothing here.
    pub ignored: Vec<String>,
    /// `None` for JSON.
    table: Option<Table>,
}

impl File {
    pub fn read(bytes: &[u8]) -> Result<Self, Message> {
        let file = if bytes.len() <= FILE_LIMIT && is_json(bytes) { of_json(bytes)? } else { of_table(bytes)? };
        match file.count() {
            0 => Err(msg!("The file holds no entries.")),
            count => check_count(count).map(|()| file),
        }
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    pub fn value(&self, index: usize, field: Field) -> Option<&str> {
        self.entries[index][field as usize].as_deref()
    }

    pub fn locate(&self, index: usize, field: Field, problem: Message) -> Message {
        match &self.table {
            Some(table) => table.locate(&table.rows[index], field.column(), problem),
            None => in_json(index, field.name(), problem),
        }
    }

    pub fn repeats(&self, earlier: usize) -> Message {
        match &self.table {
            Some(table) => msg!("Line {line} has the same key, area and scope.", line = table.rows[earlier].line),
            None => msg!("Entry {number} has the same key, area and scope.", number = earlier + 1),
        }
    }
}

fn check_count(count: usize) -> Result<(), Message> {
    (count <= ENTRIES_LIMIT).then_some(()).ok_or_else(|| {
        msg!("The file has {count} entries, and memory holds {limit}.", count = count, limit = ENTRIES_LIMIT)
    })
}

fn in_json(index: usize, field: &str, problem: Message) -> Message {
    msg!("Entry {number}, field “{field}”: {problem}", number = index + 1, field = field, problem = problem)
}

/// A title above a table may begin with a bracket too, but not with these pairs. JSON under a comment or in a
/// Markdown fence counts, so that it is refused as bad JSON rather than as a table with no header.
fn is_json(bytes: &[u8]) -> bool {
    let head = files::text(&bytes[..bytes.len().min(512)]);
    let lines = head
        .lines()
        .map(str::trim)
        .skip_while(|line| ["//", "/*", "#", "```"].iter().any(|mark| line.starts_with(mark)));
    let start: String = lines.flat_map(str::chars).filter(|c| !c.is_whitespace()).take(2).collect();
    start.starts_with('{') || start == "[{" || start == "[]"
}

fn of_table(bytes: &[u8]) -> Result<File, Message> {
    let table = table::read(bytes, &Field::ALL.map(Field::column))?;
    check_count(table.rows.len())?;
    let values =
        |row| Field::ALL.map(Field::column).map(|at| table.has(at).then(|| sheet::unguard(table.cell(row, at))));
    Ok(File { entries: table.rows.iter().map(values).collect(), ignored: table.ignored.clone(), table: Some(table) })
}

fn of_json(bytes: &[u8]) -> Result<File, Message> {
    let json: Value = json::read(files::text(bytes).as_bytes()).map_err(|fault| match fault {
        Unreadable::Syntax(at) => {
            msg!("Line {line}, column {column}: this is not valid JSON.", line = at.line(), column = at.column())
        }
        Unreadable::Shape(why) => why,
    })?;
    let items = json.get("entries").unwrap_or(&json).as_array();
    let items = items.ok_or_else(|| msg!("The JSON must be a list of entries, or have one under “entries”."))?;
    check_count(items.len())?;
    let (mut entries, mut ignored) = (Vec::new(), BTreeSet::new());
    for (index, item) in items.iter().enumerate() {
        let mut values = Values::default();
        for (name, value) in item.as_object().into_iter().flatten() {
            let Some(field) = Field::ALL.into_iter().find(|field| field.name().eq_ignore_ascii_case(name.trim()))
            else {
                ignored.insert(name.clone());
                continue;
            };
            let text = match value {
                Value::Array(tags) if field == Field::Tags => {
                    tags.iter().map(scalar).collect::<Option<Vec<_>>>().map(|tags| tags.join(","))
                }
                _ => scalar(value),
            };
            let text = text.ok_or_else(|| in_json(index, name, msg!("This must be text, not a list or an object.")))?;
            values[field as usize] = Some(text);
        }
        entries.push(values);
    }
    Ok(File { entries, ignored: ignored.into_iter().collect(), table: None })
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::Null => Some(String::new()),
        Value::String(text) => Some(text.trim().to_owned()),
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
        Value::Array(_) | Value::Object(_) => None,
    }
}
