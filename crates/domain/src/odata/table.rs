//! What is known of a table: Business Central's from our own list, the others' from their metadata.

use serde_json::Value;

use super::{Dialect, Outcome, Stop, quoted, refuse, value};

#[derive(Clone, Debug, Default)]
pub struct Table {
    /// What a caller calls it.
    pub name: String,
    /// What people call one of its records, where the service says.
    pub label: Option<String>,
    /// What its URL calls it.
    pub set: String,
    /// The field that names a record. Reports have none.
    pub key: Option<String>,
    pub fields: Vec<Field>,
    /// What a query returns unless it selects. The first says best which record it is. Empty means every field.
    pub usual: Vec<String>,
    pub links: Vec<Link>,
    pub writes: Vec<Verb>,
    pub actions: Vec<Action>,
    /// Set if it is reached through the record that holds it: the field with that record's id, or empty.
    pub parent: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verb {
    Create,
    Update,
    Delete,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    /// What people call it, where that is known.
    pub label: Option<String>,
    pub kind: Kind,
    pub on_create: bool,
    pub on_update: bool,
    pub is_required: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Text,
    Guid,
    Integer,
    Decimal,
    Boolean,
    Date,
    Time,
    Choice(Vec<Choice>),
    /// Any number of them.
    Choices(Vec<Choice>),
    Lookup(Vec<Target>),
    /// Its content is never read.
    File,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    pub label: String,
    /// Dataverse stores numbers. Business Central goes by the label.
    pub number: Option<i64>,
}

/// A table at which a lookup may point, and the navigation property that makes it do so.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub table: String,
    pub link: String,
}

/// A navigation property.
#[derive(Clone, Debug, Default)]
pub struct Link {
    pub name: String,
    /// As [`super::Tables::reach`] knows it.
    pub target: String,
    pub is_many: bool,
    /// What it leads to can be created together with this record.
    pub nests: bool,
    /// What it leads to is deleted with this record, although it is a table in its own right.
    pub cascades: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Action {
    pub name: String,
    pub parameters: Vec<Field>,
}

impl Verb {
    pub const ALL: [Self; 3] = [Self::Create, Self::Update, Self::Delete];

    pub fn word(self) -> &'static str {
        match self {
            Self::Create => "create",
            Self::Update => "update",
            Self::Delete => "delete",
        }
    }
}

impl Kind {
    pub fn word(&self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Guid => "guid",
            Self::Integer => "integer",
            Self::Decimal => "decimal",
            Self::Boolean => "boolean",
            Self::Date => "date",
            Self::Time => "datetime",
            Self::Choice(_) => "choice",
            Self::Choices(_) => "choices",
            Self::Lookup(_) => "lookup",
            Self::File => "file",
        }
    }
}

impl Field {
    pub fn new(name: &str, kind: Kind) -> Self {
        Self { name: name.to_owned(), label: None, kind, on_create: true, on_update: true, is_required: false }
    }

    /// Its name in queries and answers.
    pub fn wire_name(&self) -> String {
        match self.kind {
            Kind::Lookup(_) => format!("_{}_value", self.name),
            _ => self.name.clone(),
        }
    }
}

impl Table {
    pub fn find_field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    pub fn find_link(&self, name: &str) -> Option<&Link> {
        self.links.iter().find(|link| link.name == name)
    }

    pub fn field(&self, name: &str) -> Outcome<&Field> {
        self.find_field(name).ok_or_else(|| self.lacks("field", name, self.fields.iter().map(|field| &field.name)))
    }

    pub fn link(&self, name: &str) -> Outcome<&Link> {
        self.find_link(name).ok_or_else(|| self.lacks("relation", name, self.links.iter().map(|link| &link.name)))
    }

    fn lacks<'a>(&self, what: &str, name: &str, known: impl Iterator<Item = &'a String>) -> Stop {
        let typed = name.to_lowercase();
        let is_alike = |known: &&String| known.to_lowercase().contains(&typed) || typed.contains(&known.to_lowercase());
        let alike: Vec<_> =
            known.filter(|known| known.len() > 2).filter(is_alike).take(6).map(|each| quoted(each)).collect();
        let advice = match alike.is_empty() {
            true => "Describe it to see them.".to_owned(),
            false => format!("Similar: {}.", alike.join(", ")),
        };
        Stop::Refused(format!("`{}` has no {what} {}. {advice}", self.name, quoted(name)))
    }

    pub fn check_write(&self, verb: Verb) -> Outcome<()> {
        match self.writes.contains(&verb) {
            true => Ok(()),
            false => refuse(format!("`{}` does not allow {}.", self.name, verb.word())),
        }
    }

    /// The path segment of the record that has `id`, below `set`: the table's own, or a navigation property.
    pub fn segment(&self, dialect: Dialect, set: &str, id: &str) -> Outcome<String> {
        let Some(key) = &self.key else {
            return refuse(format!("the rows of `{}` have no id. Query it with a filter.", self.name));
        };
        Ok(format!("{set}({})", value::literal(dialect, self.field(key)?, &Value::from(id))?))
    }

    /// What a person would call any of its records: a `salesOrders` is a "sales order".
    pub fn noun(&self) -> String {
        let spaced = |letter: char| if letter.is_uppercase() { format!(" {letter}") } else { letter.to_string() };
        let plural = || self.name.chars().map(spaced).collect::<String>();
        let singular = |words: String| match words.strip_suffix('s').filter(|stem| !stem.ends_with(['s', 'u'])) {
            Some(stem) => stem.strip_suffix("ie").map_or_else(|| stem.to_owned(), |stem| format!("{stem}y")),
            None => words,
        };
        self.label.clone().unwrap_or_else(|| singular(plural())).to_lowercase()
    }

    /// What a person would call this record.
    pub fn title<'a>(&self, row: &'a Value) -> Option<&'a str> {
        let is_text = |name: &&String| self.find_field(name).is_some_and(|field| field.kind == Kind::Text);
        let others = self.fields.iter().map(|field| &field.name).filter(|_| self.usual.is_empty());
        let texts = self.usual.iter().chain(others).filter(is_text);
        texts.chain(&self.key).filter_map(|name| row[name].as_str()).find(|text| !text.is_empty())
    }
}
