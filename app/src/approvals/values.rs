//! Arguments and records as tables. Nothing is left out, since the approver answers for all of it.

use serde_json::Value;

use crate::{drafts::revealed, prelude::*};

/// Each row repeats the way to its value, so rows can be far longer than what they show. Past this many bytes, counting
/// a row's markup, the value is shown once as text.
const ROWS_LIMIT: usize = 512 * 1024;
const MARKUP_OF_ROW: usize = 128;

/// A plain value, and the way to it.
type Leaf<'a> = (Vec<String>, &'a Value);

/// `None` once `room` is used up.
fn gather<'a>(value: &'a Value, way: &mut Vec<String>, room: &mut usize, found: &mut Vec<Leaf<'a>>) -> Option<()> {
    let mut descend = |step: String, value| {
        way.push(step);
        gather(value, way, room, found).map(|()| _ = way.pop())
    };
    match value {
        Value::Object(all) if !all.is_empty() => all.iter().try_for_each(|(name, value)| descend(name.clone(), value)),
        Value::Array(all) if !all.is_empty() => {
            all.iter().zip(1..).try_for_each(|(item, at)| descend(at.to_string(), item))
        }
        _ => {
            *room = room.checked_sub(MARKUP_OF_ROW + way.iter().map(|step| step.len() + 8).sum::<usize>())?;
            found.push((way.clone(), value));
            Some(())
        }
    }
}

fn leaves(value: &Value) -> Option<Vec<Leaf<'_>>> {
    let mut found = Vec::new();
    gather(value, &mut Vec::new(), &mut { ROWS_LIMIT }, &mut found).map(|()| found)
}

fn shown(value: &Value) -> Html {
    match value {
        Value::Null => html! { <span class="text-muted">{t!("No value")}</span> },
        Value::String(text) if text.is_empty() => html! { <span class="text-muted">{t!("Empty")}</span> },
        Value::String(text) => html! { <span class="logged-text">{revealed(text)}</span> },
        other => html! { <span class="mono">{other.to_string()}</span> },
    }
}

/// With `present`, each field that it has gets its present value beside it.
pub fn values(label: String, value: &Value, present: Option<&Value>) -> Html {
    let Some(all) = leaves(value) else { return html! { <p class="quote mono">{revealed(&value.to_string())}</p> } };
    let name = |way: &[String]| revealed(&way.join(" › "));
    let Some(present) = present else {
        let rows = all.iter().map(|(way, value)| [name(way), shown(value)]);
        return table(label, [t!("Field"), t!("Value")].map(Column::new), rows);
    };
    // A record's fields are the members of an argument, such as `values`, and never arguments themselves.
    let now = |way: &[String]| if let [_, field] = way { present.get(field) } else { None };
    let rows = all.iter().map(|(way, value)| [name(way), shown(value), each(now(way).map(shown))]);
    table(label, [t!("Field"), t!("Value"), t!("Present value")].map(Column::new), rows)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn a_long_name_over_many_values_is_not_repeated_for_each() {
        assert!(super::leaves(&json!({"n".repeat(100_000): vec![0; 100_000]})).is_none());
        assert_eq!(super::leaves(&json!({"lines": [{"a": 1}, {}], "b": []})).unwrap().len(), 3);
    }
}
