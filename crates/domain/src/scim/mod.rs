//! SCIM's filters and PATCH operations (RFC 7644, 3.4.2.2 and 3.5.2), over resources as JSON.
//!
//! Names of attributes and operations ignore letter case, as the standard asks and Entra needs.

mod filter;
mod patch;

pub use filter::{Term, parse_filter};
pub use patch::patch;
use serde_json::{Map, Value};

use crate::{Message, Problems};

pub const USER: &str = "urn:ietf:params:scim:schemas:core:2.0:User";
pub const GROUP: &str = "urn:ietf:params:scim:schemas:core:2.0:Group";
pub const UNIQUENESS: &str = "uniqueness";
pub const INVALID_VALUE: &str = "invalidValue";
pub const INVALID_FILTER: &str = "invalidFilter";
pub const INVALID_SYNTAX: &str = "invalidSyntax";

pub type Resource = Map<String, Value>;

/// A refusal whose field is its `scimType`. It is for a provisioning log, so it is not translated.
pub fn fault(kind: &str, detail: impl Into<String>) -> Problems {
    Problems::of(kind, Message::verbatim(detail))
}

pub fn attribute<'a>(resource: &'a Resource, name: &str) -> Option<&'a Value> {
    resource.iter().find(|(key, value)| key.eq_ignore_ascii_case(name) && !value.is_null()).map(|(_, value)| value)
}

pub fn text<'a>(resource: &'a Resource, name: &str) -> Option<&'a str> {
    attribute(resource, name)?.as_str().filter(|text| !text.trim().is_empty())
}

/// Entra writes a boolean as `"True"` or `"False"`.
pub fn boolean(value: &Value) -> Option<bool> {
    value.as_bool().or_else(|| value.as_str()?.to_ascii_lowercase().parse().ok())
}

/// The objects under a multi-valued attribute.
pub fn items<'a>(resource: &'a Resource, name: &str) -> impl Iterator<Item = &'a Resource> + use<'a> {
    attribute(resource, name).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_object)
}

/// An attribute's path, without the core schema that may stand before it.
fn unqualified(path: &str) -> &str {
    let rest = |schema: &str| {
        let (start, rest) = path.split_at_checked(schema.len())?;
        rest.strip_prefix(':').filter(|_| start.eq_ignore_ascii_case(schema))
    };
    rest(USER).or(rest(GROUP)).unwrap_or(path)
}
