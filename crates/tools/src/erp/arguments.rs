//! What both systems' tools take and give. Descriptions are short, since a list repeats them for each section.

use std::collections::BTreeMap;

use plure_domain::odata::Query;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Refusal, Reply};

pub type Object = Map<String, Value>;

#[derive(Default, Deserialize, JsonSchema)]
#[schemars(description = "Such as {\"city\":\"York\",\"amount\":{\"gt\":9},\"or\":[{…},{…}]}. \
    Operators: eq ne gt ge lt le in contains startswith endswith.")]
pub struct Filter(pub Object);

/// Declares a tool's arguments, followed by those of a query. With `#[serde(flatten)]`, a refusal could not name the
/// argument at fault.
macro_rules! with_query {
    (struct $name:ident { $($own:tt)* }) => {
        #[derive(serde::Deserialize, schemars::JsonSchema)]
        #[serde(deny_unknown_fields)]
        struct $name {
            $($own)*
            /// Fields, or ["*"]. By default a query gives the main ones.
            select: Option<Vec<String>>,
            filter: Option<super::arguments::Filter>,
            /// Such as ["name desc"].
            order_by: Option<Vec<String>>,
            expand: Option<super::arguments::Expand>,
            /// Rows a page: 20 by default, at most 1000.
            limit: Option<usize>,
            /// From the last page, with the same other arguments.
            cursor: Option<String>,
            /// Also give the total.
            count: Option<bool>,
        }

        impl $name {
            fn take_query(&mut self) -> plure_domain::odata::Query {
                plure_domain::odata::Query {
                    select: self.select.take().unwrap_or_default(),
                    filter: self.filter.take().unwrap_or_default().0,
                    order_by: self.order_by.take().unwrap_or_default(),
                    expand: self.expand.take().unwrap_or_default().0,
                    limit: self.limit,
                }
            }
        }
    };
}
pub(super) use with_query;

/// A list of names is taken too, as models often send one.
#[derive(Default)]
pub struct Expand(pub BTreeMap<String, Query>);

impl<'de> Deserialize<'de> for Expand {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let read = match Value::deserialize(deserializer)? {
            names @ Value::Array(_) => Vec::<String>::deserialize(names)
                .map(|names| names.into_iter().map(|name| (name, Query::default())).collect()),
            queries => BTreeMap::deserialize(queries),
        };
        read.map(Self).map_err(serde::de::Error::custom)
    }
}

impl JsonSchema for Expand {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Expand".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let description = "Related records: {\"relation\":{}}. Each may have select, filter, order_by, limit, expand.";
        json_schema!({"type": "object", "description": description})
    }
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Found {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub company: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<Vec<Object>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total: Option<u64>,
    /// There are more rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cursor: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub record: Option<Object>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<Object>,
}

impl Found {
    pub fn described(description: Object) -> Self {
        Self { description: Some(description), ..Self::default() }
    }
}

pub fn required<T>(name: &str, value: Option<T>, operation: &str) -> Reply<T> {
    value.ok_or_else(|| Refusal::argument(name, format_args!("`{operation}` needs it.")))
}

/// An argument that would be ignored is refused: its sender expects it to narrow what happens.
pub fn refuse_unused(operation: &str, given: &[(&str, bool)]) -> Reply<()> {
    match given.iter().find(|(_, is_given)| *is_given) {
        Some((name, _)) => Err(Refusal::argument(name, format_args!("`{operation}` does not take it."))),
        None => Ok(()),
    }
}
