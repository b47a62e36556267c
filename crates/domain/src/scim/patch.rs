//! Applying a PATCH request to a resource.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{INVALID_SYNTAX, INVALID_VALUE, Resource, Term, attribute, fault, filter, items, text, unqualified};
use crate::{Problems, json::Shape};

const OPERATIONS_LIMIT: usize = 1_000;
/// Of one object, and of one list. They bound the work of a request.
const ATTRIBUTES_LIMIT: usize = 200;
const ITEMS_LIMIT: usize = 100_000;
/// A value is copied into each item that a path's filter matches.
const MATCHES_LIMIT: usize = 10;
const COPIED_LIMIT: usize = 32 * 1024;
/// How many items the operations of one request may look through in all.
const WORK_LIMIT: usize = 5_000_000;

#[derive(Clone, Copy, PartialEq)]
enum Op {
    Add,
    Replace,
    Remove,
}

/// After a refusal `resource` may be half changed, and is to be dropped.
pub fn patch(resource: &mut Resource, request: &Resource) -> Result<(), Problems> {
    let operations = Vec::from_iter(items(request, "Operations"));
    if !(1..=OPERATIONS_LIMIT).contains(&operations.len()) {
        return Err(fault(INVALID_SYNTAX, format!("Operations must list 1 to {OPERATIONS_LIMIT} operations.")));
    }
    let mut work = 0;
    let mut apply = |op, path: &str, value: &Value| {
        work += resource.values().map(count_items).sum::<usize>();
        if work > WORK_LIMIT {
            return Err(fault("tooMany", "These operations are too much for one request. Send fewer at a time."));
        }
        at_path(resource, op, path, value)
    };
    for operation in operations {
        let op = match text(operation, "op").unwrap_or_default().to_ascii_lowercase().as_str() {
            "add" => Op::Add,
            "replace" => Op::Replace,
            "remove" => Op::Remove,
            _ => return Err(fault(INVALID_SYNTAX, "op must be add, replace or remove.")),
        };
        match (text(operation, "path"), attribute(operation, "value")) {
            (None, _) if op == Op::Remove => return Err(fault("noTarget", "remove needs a path.")),
            (Some(path), value) => apply(op, path, value.unwrap_or(&Value::Null))?,
            // Entra puts whole paths in the keys.
            (None, Some(Value::Object(all))) if all.len() <= ATTRIBUTES_LIMIT => {
                all.iter().try_for_each(|(path, value)| apply(op, path, value))?;
            }
            (None, _) => return Err(fault(INVALID_VALUE, "Without a path, value must be an object of attributes.")),
        }
    }
    // Paths were only text in the request, but are keys now, and the resource will be stored and read again.
    let shape = Shape::deserialize(&*resource).map_err(|cause| fault(INVALID_VALUE, cause.to_string()))?;
    shape.check().map_err(|why| fault("invalidPath", why.to_string()))
}

fn count_items(value: &Value) -> usize {
    match value {
        Value::Array(items) => items.len(),
        Value::Object(parts) => parts.len() + parts.values().map(count_items).sum::<usize>(),
        _ => 0,
    }
}

fn at_path(resource: &mut Resource, op: Op, whole: &str, value: &Value) -> Result<(), Problems> {
    let path = unqualified(whole.trim());
    let done = match path.split_once('[') {
        Some((name, inside)) => filter::terms(inside, "").and_then(|(terms, rest)| {
            let sub = Some(rest.strip_prefix(']')?).filter(|sub| sub.is_empty() || sub.starts_with('.'))?;
            in_list(slot(resource, name)?, op, &terms, sub.strip_prefix('.'), value)
        }),
        None => match path.rsplit_once(':').filter(|(_, name)| !["User", "Group"].contains(name)) {
            Some((schema, path)) => object_at(resource, schema).and_then(|extension| set(extension, op, path, value)),
            None if path.contains(':') => set_here(resource, op, path, value),
            None => set(resource, op, path, value),
        },
    };
    resource.retain(|_, value| !value.is_null());
    done.ok_or_else(|| {
        fault(
            "invalidPath",
            format!("The path {whole:.200} cannot be read, matches too much, or does not fit its value."),
        )
    })
}

fn slot<'a>(object: &'a mut Resource, name: &str) -> Option<&'a mut Value> {
    let known = object.keys().find(|key| key.eq_ignore_ascii_case(name)).cloned();
    let is_name = !name.is_empty() && !name.contains(' ') && object.len() < ATTRIBUTES_LIMIT;
    Some(object.entry(known.or(is_name.then(|| name.to_owned()))?).or_insert(Value::Null))
}

fn object_at<'a>(object: &'a mut Resource, name: &str) -> Option<&'a mut Resource> {
    let slot = slot(object, name)?;
    if slot.is_null() {
        *slot = json!({});
    }
    slot.as_object_mut()
}

/// `path` is an attribute, or one and its sub-attribute.
fn set(object: &mut Resource, op: Op, path: &str, value: &Value) -> Option<()> {
    match path.split_once('.') {
        Some((name, sub)) => set_here(object_at(object, name)?, op, sub, value),
        None => set_here(object, op, path, value),
    }
}

fn set_here(object: &mut Resource, op: Op, name: &str, value: &Value) -> Option<()> {
    let listed = || value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    match (op, slot(object, name)?, value) {
        (Op::Add, _, Value::Null) => {}
        (Op::Remove, slot, Value::Null) => *slot = Value::Null,
        // Entra names the members to remove in the value, where the standard would remove them all.
        (Op::Remove, Value::Array(list), _) => {
            let id = |item: &Value| Some(text(item.as_object()?, "value")?.to_lowercase());
            let gone: HashSet<_> = listed().iter().map(id).collect::<Option<_>>()?;
            list.retain(|item| id(item).is_none_or(|id| !gone.contains(&id)));
        }
        (Op::Remove, slot, _) => *slot = Value::Null,
        (Op::Add, Value::Array(list), _) if list.len() + listed().len() > ITEMS_LIMIT => return None,
        (Op::Add, Value::Array(list), _) => list.extend_from_slice(listed()),
        (_, Value::Object(old), Value::Object(new)) => {
            new.iter().try_for_each(|(sub, new)| set_here(old, op, sub, new))?
        }
        (_, slot, _) => *slot = value.clone(),
    }
    object.retain(|_, value| !value.is_null());
    Some(())
}

fn in_list(slot: &mut Value, op: Op, terms: &[Term], sub: Option<&str>, value: &Value) -> Option<()> {
    if slot.is_null() {
        *slot = json!([]);
    }
    let (list, is_meant) = (slot.as_array_mut()?, |item: &Value| terms.iter().all(|term| term.holds_for(item)));
    if op == Op::Remove && sub.is_none() {
        list.retain(|item| !is_meant(item));
        return Some(());
    } else if op != Op::Remove && !list.iter().any(is_meant) {
        // As when Entra sets the work address of someone who had none.
        list.push(Value::from_iter(terms.iter().map(|term| (term.attribute.clone(), term.value.clone()))));
    }
    let copied = sub.map_or(0, str::len) + value.to_string().len();
    if list.iter().filter(|item| is_meant(item)).count() > MATCHES_LIMIT || copied > COPIED_LIMIT {
        return None;
    }
    list.iter_mut().filter(|item| is_meant(item)).try_for_each(|item| match sub {
        Some(sub) => set_here(item.as_object_mut()?, op, sub, value),
        None => value.as_object()?.iter().try_for_each(|(sub, new)| set_here(item.as_object_mut()?, op, sub, new)),
    })
}
