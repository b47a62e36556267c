//! Filters of the kind that provisioning services send: comparisons by `eq`, joined by `and`.

use serde_json::Value;

use super::{INVALID_FILTER, fault, unqualified};
use crate::Problems;

const TERMS_LIMIT: usize = 10;

#[derive(Debug, PartialEq)]
pub struct Term {
    /// In lower case, with a dot before a sub-attribute.
    pub attribute: String,
    pub value: String,
}

pub fn parse_filter(filter: &str) -> Result<Vec<Term>, Problems> {
    match terms(filter, "") {
        Some((terms, "")) => Ok(terms),
        _ => Err(fault(INVALID_FILTER, r#"Filters take only eq and and, as in userName eq "name@example.com"."#)),
    }
}

/// With what follows them. `parent` is the attribute in whose brackets they stand.
pub(super) fn terms<'a>(mut text: &'a str, parent: &str) -> Option<(Vec<Term>, &'a str)> {
    let mut terms = Vec::new();
    while terms.len() < TERMS_LIMIT {
        text = text.trim_start();
        let (name, rest) = text.split_at(text.find([' ', '['])?);
        let name = unqualified(name).to_ascii_lowercase();
        text = match rest.strip_prefix('[').filter(|_| parent.is_empty()) {
            None => comparison(format!("{parent}{name}"), rest, &mut terms)?,
            Some(inside) => {
                let (within, rest) = self::terms(inside, &format!("{name}."))?;
                terms.extend(within);
                match rest.strip_prefix(']')? {
                    rest if rest.starts_with('.') => {
                        let (sub, rest) = rest.split_at(rest.find(' ')?);
                        comparison(name + &sub.to_ascii_lowercase(), rest, &mut terms)?
                    }
                    rest => rest,
                }
            }
        };
        match after_word(text, "and ") {
            Some(rest) => text = rest,
            None => return (terms.len() <= TERMS_LIMIT).then_some((terms, text.trim_start())),
        }
    }
    None
}

fn comparison<'a>(attribute: String, text: &'a str, terms: &mut Vec<Term>) -> Option<&'a str> {
    let text = after_word(text, "eq ")?.trim_start();
    let (value, rest) = if text.starts_with('"') {
        let mut strings = serde_json::Deserializer::from_str(text).into_iter::<String>();
        (strings.next()?.ok()?, &text[strings.byte_offset()..])
    } else {
        let (word, rest) = text.split_at(text.find([' ', ']']).unwrap_or(text.len()));
        (word.to_owned(), rest)
    };
    // PostgreSQL refuses a NUL even to compare it.
    (is_attribute(&attribute) && !value.contains('\0')).then(|| terms.push(Term { attribute, value })).map(|()| rest)
}

/// Names joined by dots (RFC 7643, 2.1). Nothing can be filtered by an extension's attributes, which have colons.
fn is_attribute(path: &str) -> bool {
    let is_name = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"$-_".contains(&byte));
    path.split('.').all(|name| !name.is_empty() && is_name(name))
}

fn after_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let (start, rest) = text.trim_start().split_at_checked(word.len())?;
    start.eq_ignore_ascii_case(word).then_some(rest)
}

impl Term {
    pub(super) fn holds_for(&self, item: &Value) -> bool {
        match item.as_object().and_then(|item| super::attribute(item, &self.attribute)) {
            Some(Value::String(text)) => text.eq_ignore_ascii_case(&self.value),
            Some(value @ (Value::Bool(_) | Value::Number(_))) => value.to_string().eq_ignore_ascii_case(&self.value),
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_attribute_is_made_of_names() {
        assert_eq!(parse_filter("members[$ref eq a]").unwrap()[0].attribute, "members.$ref");
        for filter in ["emails[: eq a]", "emails[type eq a].b[ eq c", "[type eq a]", "(userName eq a"] {
            assert!(parse_filter(filter).is_err(), "{filter}");
        }
    }

    #[test]
    fn terms_in_brackets_count_towards_the_limit() {
        let filter = |inside| format!("a eq 1 and b[{}]", vec!["c eq 1"; inside].join(" and "));
        assert_eq!(parse_filter(&filter(TERMS_LIMIT - 1)).unwrap().len(), TERMS_LIMIT);
        assert!(parse_filter(&filter(TERMS_LIMIT)).is_err());
    }
}
