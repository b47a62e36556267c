//! Whether arguments written for an accepted schema still fit the server's. Where that is not plain, they do not.

use std::{collections::HashSet, slice};

use serde_json::{Map, Value};

pub(super) fn still_fit(accepted: &Map<String, Value>, latest: &Map<String, Value>) -> bool {
    let keeps_each = |keyword: &&str| {
        let mut named = accepted.get(*keyword).and_then(Value::as_object).into_iter().flatten();
        named.all(|(name, old)| latest.get(*keyword).and_then(|all| all.get(name)).is_some_and(|new| fits(old, new)))
    };
    ["properties", "$defs", "definitions"].iter().all(keeps_each)
        && latest.iter().all(|(keyword, new)| asks_no_more(keyword, accepted.get(keyword), new))
}

fn fits(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => still_fit(old, new),
        _ => old == new || *new == true,
    }
}

fn listed(value: &Value) -> &[Value] {
    value.as_array().map_or(slice::from_ref(value), Vec::as_slice)
}

/// Through a set, since a server can fit 100,000 values into one schema.
fn is_within(these: &Value, those: &Value) -> bool {
    let those: HashSet<_> = listed(those).iter().collect();
    listed(these).iter().all(|each| those.contains(each))
}

fn asks_no_more(keyword: &str, old: Option<&Value>, new: &Value) -> bool {
    match (keyword, old) {
        ("title" | "description" | "examples" | "default" | "deprecated" | "$comment" | "$schema", _) => true,
        ("properties" | "$defs" | "definitions", _) => true,
        // Clients send only the arguments that they were told of, and each of those is still there.
        ("additionalProperties", None) => true,
        ("required", None) => listed(new).is_empty(),
        (_, None) => false,
        (_, Some(old)) if old == new => true,
        ("required", Some(old)) => is_within(new, old),
        ("type" | "enum", Some(old)) => is_within(old, new),
        ("minimum" | "minLength" | "minItems", Some(old)) => new.as_f64() <= old.as_f64(),
        ("maximum" | "maxLength" | "maxItems", Some(old)) => new.as_f64() >= old.as_f64(),
        ("items" | "additionalProperties", Some(old)) => fits(old, new),
        ("anyOf", Some(old)) => {
            listed(old).len() <= listed(new).len()
                && listed(old).iter().zip(listed(new)).all(|(old, new)| fits(old, new))
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_schema_that_asks_no_more_still_fits() {
        let schema = |properties, required| json!({"type": "object", "properties": properties, "required": required});
        let state = json!({"type": "string", "enum": ["open", "closed"]});
        let accepted = schema(json!({"state": state}), json!(["state"]));
        for (properties, required, expected) in [
            (json!({"state": {"type": "string", "description": "Reworded."}}), json!([]), true),
            (json!({"state": state, "limit": {"type": "integer"}}), json!(["state"]), true),
            (json!({"state": state, "limit": {"type": "integer"}}), json!(["state", "limit"]), false),
            (json!({"status": state}), json!([]), false),
            (json!({"state": {"type": "integer"}}), json!([]), false),
            (json!({"state": {"type": "string", "enum": ["open"]}}), json!([]), false),
            (json!({"state": {"type": "string", "pattern": "^o"}}), json!([]), false),
        ] {
            let latest = schema(properties, required);
            assert_eq!(fits(&accepted, &latest), expected, "{latest}");
        }
    }

    #[test]
    fn long_lists_of_choices_are_not_compared_pair_by_pair() {
        let choices = |from: u32| json!({"enum": Vec::from_iter((from..40_000).rev())});
        assert!(fits(&choices(1), &choices(0)) && !fits(&choices(0), &choices(1)));
    }
}
