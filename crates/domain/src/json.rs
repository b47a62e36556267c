//! A look at JSON or YAML from outside, before it is read into a `serde_json::Value`.
//!
//! `Value` takes the text under one reserved key for more JSON, and parses it with a fresh allowance of depth. What it
//! then holds is not what was sent, and may not be readable again. axum and sqlx turn the feature on for everyone.

use std::{fmt, marker::PhantomData};

use serde::de::{
    Deserialize, DeserializeOwned, DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor,
};

use crate::{Message, msg};

const DEPTH_LIMIT: usize = 64;
/// Two bytes can write a value that takes hundreds in memory.
const VALUES_LIMIT: usize = 1_000_000;
const RESERVED_KEYS: &str = "$serde_json::private";

#[derive(Debug)]
pub enum Unreadable {
    Syntax(serde_json::Error),
    Shape(Message),
}

impl fmt::Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Syntax(cause) => write!(f, "{cause}"),
            Self::Shape(cause) => write!(f, "{cause}"),
        }
    }
}

/// Reads JSON from outside, if its [`Shape`] passes.
pub fn read<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Unreadable> {
    serde_json::from_slice::<Shape>(bytes).map_err(Unreadable::Syntax)?.check().map_err(Unreadable::Shape)?;
    serde_json::from_slice(bytes).map_err(Unreadable::Syntax)
}

/// Deserializes from anything, and keeps nothing of it.
#[derive(Clone, Copy, Default)]
pub struct Shape {
    /// How many lists and objects stand round it.
    level: usize,
    depth: usize,
    values: usize,
    has_reserved_key: bool,
}

impl Shape {
    pub fn check(self) -> Result<(), Message> {
        if self.has_reserved_key {
            Err(msg!("A key cannot start with {prefix}.", prefix = RESERVED_KEYS))
        } else if self.depth > DEPTH_LIMIT {
            Err(msg!("Lists and objects can be nested at most {limit} deep.", limit = DEPTH_LIMIT))
        } else if self.values > VALUES_LIMIT {
            Err(msg!("Lists and objects can hold at most {limit} values in all.", limit = VALUES_LIMIT))
        } else {
            Ok(())
        }
    }

    /// How many its lists and objects hold, at any depth.
    pub fn values(self) -> usize {
        self.values
    }

    fn inner(self) -> Self {
        Self { level: self.level + 1, ..Self::default() }
    }

    fn hold(&mut self, inner: Self) {
        self.depth = self.depth.max(inner.depth + 1);
        self.values += inner.values + 1;
        self.has_reserved_key |= inner.has_reserved_key;
    }
}

impl<'de> Deserialize<'de> for Shape {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'de> DeserializeSeed<'de> for Shape {
    type Value = Self;

    /// What is too deep already is skipped, or the parser would give up first, with a limit of its own.
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self, D::Error> {
        match self.level > DEPTH_LIMIT {
            true => deserializer.deserialize_ignored_any(IgnoredAny).map(|_| self),
            false => deserializer.deserialize_any(self),
        }
    }
}

macro_rules! scalars {
    ($($method:ident: $kind:ty),*) => {$(
        fn $method<E: Error>(self, _: $kind) -> Result<Self, E> {
            Ok(self)
        }
    )*};
}

impl<'de> Visitor<'de> for Shape {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E: Error>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_none<E: Error>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        self.depth = 1;
        while let Some(item) = items.next_element_seed(self.inner())? {
            self.hold(item);
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        self.depth = 1;
        while let Some((key, value)) = entries.next_entry_seed(PhantomData::<String>, self.inner())? {
            self.has_reserved_key |= key.starts_with(RESERVED_KEYS);
            self.hold(value);
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    fn check(json: &str) -> Result<(), String> {
        serde_json::from_str::<super::Shape>(json).unwrap().check().map_err(|why| why.to_string())
    }

    #[test]
    fn the_reserved_key_is_refused_however_it_is_spelt() {
        let refused = Err("A key cannot start with $serde_json::private.".to_owned());
        assert_eq!(check(r#"[{"a": {"\u0024serde_json::private::RawValue": "1"}}]"#), refused);
        assert_eq!(check(r#"{"a": ["$serde_json::private::RawValue", null, true, -1, 0.5]}"#), Ok(()));
    }

    #[test]
    fn any_depth_past_the_limit_is_refused_by_name() {
        let nested = |depth| check(&format!("{}0{}", r#"[{"a":"#.repeat(depth), "}]".repeat(depth)));
        assert_eq!(nested(32), Ok(()));
        for depth in [33, 100_000] {
            assert_eq!(nested(depth), Err("Lists and objects can be nested at most 64 deep.".to_owned()));
        }
    }

    #[test]
    fn values_are_counted_at_every_depth() {
        let lists = |last: &str| format!("[{}[{last}]]", "[0,0,0,0,0,0,0,0],".repeat(111_111));
        assert_eq!(check(&lists("")), Ok(()));
        assert_eq!(check(&lists("0")), Err("Lists and objects can hold at most 1000000 values in all.".to_owned()));
    }

    #[test]
    fn a_skill_file_is_checked_too() {
        let file = "---\nname: a\ndescription: b\nc: {\"$serde_json::private::RawValue\": \"1\"}\n---\nText";
        let refusal = crate::skill_file::parse(file, Default::default()).unwrap_err();
        assert_eq!(refusal.to_string(), "A key cannot start with $serde_json::private.");
    }
}
