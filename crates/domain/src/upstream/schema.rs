//! What official clients demand of every tool's schemas. One that fails costs a client its whole list, not one tool.

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

const TYPES: [&str; 7] = ["array", "boolean", "integer", "null", "number", "object", "string"];

/// They take only objects for a tool's own properties, so `true` and `false` are written out.
pub(super) fn spell_out(schema: &mut Value) {
    for property in
        schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flat_map(|all| all.values_mut())
    {
        if let Some(allows) = property.as_bool() {
            *property = if allows { json!({}) } else { json!({"not": {}}) };
        }
    }
}

fn is_list_of(value: &Value, fits: impl Fn(&Value) -> bool) -> bool {
    value.as_array().is_some_and(|all| all.iter().all(fits))
}

fn is_map_of(value: &Value, fits: impl Fn(&Value) -> bool) -> bool {
    value.as_object().is_some_and(|all| all.values().all(fits))
}

/// Clients look only at the top of it.
pub(super) fn is_usable_for_input(schema: &Value) -> bool {
    schema["type"] == "object"
        && schema.get("properties").is_none_or(|all| is_map_of(all, Value::is_object))
        && schema.get("required").is_none_or(|all| is_list_of(all, Value::is_string))
}

/// Clients compile all of it while they list.
pub(super) fn is_usable_for_output(schema: &Value) -> bool {
    schema.is_null() || (schema.is_object() && compiles(schema, schema))
}

fn compiles(schema: &Value, root: &Value) -> bool {
    let Value::Object(keywords) = schema else { return schema.is_boolean() };
    let inner = |schema: &Value| compiles(schema, root);
    let is_type = |name: &Value| TYPES.iter().any(|known| name == known);
    keywords.iter().all(|(keyword, value)| match keyword.as_str() {
        "$ref" => {
            let pointer = value.as_str().and_then(|target| target.strip_prefix('#'));
            pointer.is_some_and(|pointer| root.pointer(&percent_decode_str(pointer).decode_utf8_lossy()).is_some())
        }
        "type" => is_type(value) || is_list_of(value, is_type),
        "required" => is_list_of(value, Value::is_string),
        "enum" => value.as_array().is_some_and(|all| !all.is_empty()),
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "minLength" | "maxLength" | "minItems"
        | "maxItems" | "multipleOf" => value.is_number(),
        "properties" | "patternProperties" | "$defs" | "definitions" => is_map_of(value, inner),
        "anyOf" | "allOf" | "oneOf" | "prefixItems" => is_list_of(value, inner),
        "items" => inner(value) || is_list_of(value, inner),
        "additionalProperties" | "propertyNames" | "contains" | "not" | "if" | "then" | "else" => inner(value),
        _ => true,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::upstream::Definition;

    #[test]
    fn no_schema_is_offered_that_would_cost_a_client_its_list() {
        let read = |output: Value| {
            let input = json!({"type": "object", "properties": {"any": true, "none": false}});
            Definition::read(json!({"name": "a", "inputSchema": input, "outputSchema": output})).unwrap()
        };
        let with = |property: Value| json!({"type": "object", "properties": {"type": property}, "$defs": {"a b": {}}});
        assert_eq!(read(Value::Null).input_schema["properties"], json!({"any": {}, "none": {"not": {}}}));
        for sound in [Value::Null, with(json!(true)), with(json!({"items": {"$ref": "#/$defs/a%20b"}}))] {
            assert_eq!(read(sound).findings, []);
        }
        for unsound in [
            json!({"type": "object", "required": "x"}),
            with(json!({"anyOf": [{"$ref": "#/$defs/missing"}]})),
            with(json!({"$ref": "other.json"})),
            with(json!({"type": "text"})),
        ] {
            assert!(!read(unsound.clone()).can_be_accepted(), "{unsound}");
        }
    }
}
