//! The part of OData's `$filter` grammar that both services document.

use std::{cmp::Ordering, iter::Peekable, vec::IntoIter};

use serde_json::Value;

use super::{Answer, bad_request};

const DEPTH_LIMIT: usize = 40;

pub enum Filter {
    And(Vec<Filter>),
    Or(Vec<Filter>),
    Not(Box<Filter>),
    /// A path, an operator or function, and a value.
    Test(Vec<String>, String, Value),
    /// A path to a collection, whether `all` of it must match, and what. The lambda's variable is dropped.
    Each(Vec<String>, bool, Box<Filter>),
}

/// Splits at `separator`, outside brackets and strings.
pub fn split(text: &str, separator: char) -> Vec<&str> {
    let (mut depth, mut in_string) = (0, false);
    let is_cut = |letter| {
        match letter {
            '\'' => in_string = !in_string,
            '(' if !in_string => depth += 1,
            ')' if !in_string => depth -= 1,
            _ => {}
        }
        letter == separator && depth == 0 && !in_string
    };
    text.split(is_cut).filter(|part| !part.is_empty()).collect()
}

fn tokens(text: &str) -> Vec<String> {
    let (mut tokens, mut in_string) = (vec![String::new()], false);
    for letter in text.chars() {
        in_string ^= letter == '\'';
        match letter {
            ' ' if !in_string => tokens.push(String::new()),
            '(' | ')' | ',' if !in_string => tokens.extend([letter.to_string(), String::new()]),
            _ => tokens.last_mut().into_iter().for_each(|token| token.push(letter)),
        }
    }
    tokens.retain(|token| !token.is_empty());
    tokens
}

pub fn parse(text: &str) -> Answer<Filter> {
    let mut parser = Parser { tokens: tokens(text).into_iter().peekable(), variables: Vec::new() };
    let filter = parser.any(0).filter(|_| parser.tokens.peek().is_none());
    filter.ok_or_else(|| bad_request("Syntax error in $filter."))
}

struct Parser {
    tokens: Peekable<IntoIter<String>>,
    variables: Vec<String>,
}

impl Parser {
    fn take(&mut self, token: &str) -> Option<String> {
        self.tokens.next_if(|next| next == token)
    }

    fn joined(&mut self, word: &str, part: impl Fn(&mut Self) -> Option<Filter>) -> Option<Filter> {
        let mut parts = vec![part(self)?];
        while self.take(word).is_some() {
            parts.push(part(self)?);
        }
        match parts.len() {
            1 => parts.pop(),
            _ => Some(if word == "or" { Filter::Or(parts) } else { Filter::And(parts) }),
        }
    }

    fn any(&mut self, depth: usize) -> Option<Filter> {
        self.joined("or", |parser| parser.joined("and", |parser| parser.one(depth)))
    }

    fn one(&mut self, depth: usize) -> Option<Filter> {
        let first = self.tokens.next().filter(|_| depth < DEPTH_LIMIT)?;
        let filter = match first.as_str() {
            "not" => return Some(Filter::Not(self.one(depth + 1)?.into())),
            "(" => self.any(depth + 1)?,
            "contains" | "startswith" | "endswith" => {
                let (_, path, _) = (self.take("(")?, self.tokens.next()?, self.take(",")?);
                Filter::Test(self.path(&path), first, self.value()?)
            }
            _ if first.ends_with("/any") || first.ends_with("/all") => {
                let (path, _) = (self.path(&first[..first.len() - 4]), self.take("(")?);
                let next = self.tokens.peek_mut()?;
                let (variable, rest) = next.split_once(':').map(|(name, rest)| (name.to_owned(), rest.to_owned()))?;
                *next = rest;
                self.take("");
                self.variables.push(variable);
                Filter::Each(path, first.ends_with("/all"), self.any(depth + 1)?.into())
            }
            _ => {
                let operator = self.tokens.next_if(|next| ["eq", "ne", "gt", "ge", "lt", "le"].contains(&&**next))?;
                return Some(Filter::Test(self.path(&first), operator, self.value()?));
            }
        };
        self.take(")").map(|_| filter)
    }

    fn path(&self, text: &str) -> Vec<String> {
        text.split('/').map(str::to_owned).skip_while(|step| self.variables.contains(step)).collect()
    }

    /// A GUID or a date stays text, as it is in a row.
    fn value(&mut self) -> Option<Value> {
        let token = self.tokens.next()?;
        match token.strip_prefix('\'') {
            Some(rest) => Some(rest.strip_suffix('\'')?.replace("''", "'").into()),
            None if token.starts_with(['{', '[', '"']) => None,
            None => Some(token.parse().unwrap_or_else(|_| token.into())),
        }
    }
}

/// Text is compared without regard to case, and null comes first.
pub fn compare(a: &Value, b: &Value) -> Ordering {
    match (a, b) {
        (Value::String(a), Value::String(b)) => a.to_lowercase().cmp(&b.to_lowercase()),
        (Value::Number(a), Value::Number(b)) => a.as_f64().partial_cmp(&b.as_f64()).unwrap_or(Ordering::Equal),
        _ => (!a.is_null(), a.to_string()).cmp(&(!b.is_null(), b.to_string())),
    }
}

pub fn test(stored: &Value, operator: &str, given: &Value) -> bool {
    let text = stored.as_str().unwrap_or_default().to_lowercase();
    let part = given.as_str().unwrap_or_default().to_lowercase();
    let part = part.replace("[%]", "%").replace("[_]", "_").replace("[[]", "[");
    let order = compare(stored, given);
    match operator {
        "eq" => order.is_eq(),
        "ne" => order.is_ne(),
        _ if stored.is_null() => false,
        "gt" => order.is_gt(),
        "ge" => order.is_ge(),
        "lt" => order.is_lt(),
        "le" => order.is_le(),
        "startswith" => text.starts_with(&part),
        "endswith" => text.ends_with(&part),
        _ => text.contains(&part),
    }
}

impl Filter {
    /// Every path that it tests, outside lambdas.
    pub fn paths(&self) -> Vec<&[String]> {
        match self {
            Self::And(parts) | Self::Or(parts) => parts.iter().flat_map(Self::paths).collect(),
            Self::Not(inner) => inner.paths(),
            Self::Test(path, ..) => vec![path],
            Self::Each(..) => Vec::new(),
        }
    }
}
