//! A caller's value, read by its field's kind and written out again.

use jiff::{Timestamp, civil::Date};
use serde_json::{Number, Value};
use uuid::Uuid;

use super::{Choice, Dialect, Field, Kind, Outcome, Stop, quoted, refuse};

pub(super) const BLANK_DATE: &str = "0001-01-01";
pub(super) const BLANK_TIME: &str = "0001-01-01T00:00:00Z";

/// Whether it can stand in a URL or a query as a name and nothing more.
pub fn is_identifier(name: &str) -> bool {
    (1..=128).contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// `value` as a request's body has it.
pub(super) fn json(dialect: Dialect, field: &Field, value: &Value) -> Outcome<Value> {
    if value.is_null() {
        return Ok(blank(dialect, &field.kind));
    }
    let text = value.as_str();
    let number = || value.as_number().cloned().or_else(|| text?.parse::<Number>().ok());
    let date = || text.filter(|text| text.len() == BLANK_DATE.len())?.parse::<Date>().ok();
    let (read, expected): (Option<Value>, _) = match &field.kind {
        // Models often send a customer's number, which is text, as a number.
        Kind::Text if value.is_number() => return Ok(value.to_string().into()),
        Kind::Text => (text.map(Value::from), "text"),
        Kind::File => (text.map(Value::from), "a file's content in base64"),
        Kind::Guid | Kind::Lookup(_) => {
            (text.and_then(|text| Uuid::try_parse(text).ok()).map(|id| id.to_string().into()), "an id, which is a GUID")
        }
        Kind::Integer => (number().and_then(|number| number.as_i64()).map(Value::from), "a whole number"),
        Kind::Decimal => (number().map(Value::from), "a number"),
        Kind::Boolean => (value.as_bool().map(Value::from), "true or false"),
        Kind::Date => (date().map(|date| date.to_string().into()), "a date, such as 2026-03-31"),
        Kind::Time => {
            let instant = text.and_then(|text| text.parse::<Timestamp>().ok()).map(|instant| instant.to_string());
            let instant = instant.or_else(|| Some(format!("{}T00:00:00Z", date()?)));
            (instant.map(Value::from), "a date, or a time with its offset, such as 2026-03-31T14:00:00Z")
        }
        Kind::Choice(choices) => return choose(dialect, field, choices, value),
        Kind::Choices(choices) => {
            let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            let numbers = items.iter().map(|item| Ok(choose(dialect, field, choices, item)?.to_string()));
            let numbers = numbers.collect::<Outcome<Vec<_>>>()?;
            return Ok(if numbers.is_empty() { Value::Null } else { numbers.join(",").into() });
        }
    };
    read.ok_or_else(|| Stop::Refused(format!("`{}` takes {expected}.", field.name)))
}

/// Business Central has no nulls, but a blank value of each kind.
fn blank(dialect: Dialect, kind: &Kind) -> Value {
    match kind {
        _ if dialect == Dialect::Dataverse => Value::Null,
        Kind::Guid => Uuid::nil().to_string().into(),
        Kind::Integer | Kind::Decimal => 0.into(),
        Kind::Boolean => false.into(),
        Kind::Date => BLANK_DATE.into(),
        Kind::Time => BLANK_TIME.into(),
        Kind::Choice(_) => escape_member(" ").into(),
        _ => "".into(),
    }
}

fn choose(dialect: Dialect, field: &Field, choices: &[Choice], value: &Value) -> Outcome<Value> {
    let label = value.as_str().map(unescape_member);
    let named =
        |choice: &&Choice| label.as_ref().is_some_and(|label| label.to_lowercase() == choice.label.to_lowercase());
    let found: Vec<_> = choices.iter().filter(named).collect();
    match (dialect, found.as_slice(), &label, value.as_i64()) {
        (Dialect::BusinessCentral, [choice, ..], ..) => Ok(escape_member(&choice.label).into()),
        // An extension may have added to the options that we know.
        (Dialect::BusinessCentral, [], Some(label), _) => {
            Ok(escape_member(if label.is_empty() { " " } else { label }).into())
        }
        (Dialect::Dataverse, [choice], ..) => Ok(choice.number.into()),
        (Dialect::Dataverse, _, _, Some(number)) => Ok(number.into()),
        _ => {
            let option = |choice: &Choice| match choice.number {
                Some(number) => format!("{} ({number})", quoted(&choice.label)),
                None => quoted(&choice.label),
            };
            let options: Vec<_> = choices.iter().take(40).map(option).collect();
            refuse(format!("`{}` takes exactly one of its options: {}.", field.name, options.join(", ")))
        }
    }
}

/// `value` as a URL has it, before percent-encoding.
pub(super) fn literal(dialect: Dialect, field: &Field, value: &Value) -> Outcome<String> {
    Ok(match (json(dialect, field, value)?, &field.kind) {
        (Value::String(text), Kind::Guid | Kind::Lookup(_) | Kind::Date | Kind::Time) => text,
        (Value::String(text), _) => format!("'{}'", text.replace('\'', "''")),
        // JSON would write a small number with an exponent, which a decimal may not have.
        (Value::Number(number), _) if number.is_f64() => number.as_f64().unwrap_or_default().to_string(),
        (other, _) => other.to_string(),
    })
}

/// An option as Business Central names it on the wire: `In Review` is `In_x0020_Review`.
pub fn escape_member(label: &str) -> String {
    let unit = |unit: u16| match char::from_u32(unit.into()) {
        Some(letter) if letter.is_alphanumeric() || letter == '_' => letter.to_string(),
        _ => format!("_x{unit:04X}_"),
    };
    label.encode_utf16().map(unit).collect()
}

pub fn unescape_member(mut member: &str) -> String {
    let mut label = String::new();
    while let Some((before, after)) = member.split_once("_x") {
        label += before;
        let code = after.split_once('_').filter(|(digits, _)| digits.len() == 4);
        match code.and_then(|(digits, rest)| Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, rest))) {
            Some((letter, rest)) => {
                label.push(letter);
                member = rest;
            }
            None => {
                label += "_x";
                member = after;
            }
        }
    }
    label + member
}
