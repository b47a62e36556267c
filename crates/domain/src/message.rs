//! Text for people. A message keeps its English template apart from its values, so that each edge can translate it.

use std::{borrow::Cow, fmt};

use serde::{Deserialize, Serialize};

/// Builds a [`Message`] from an English template with `{name}` placeholders and `name = value` pairs.
#[macro_export]
macro_rules! msg {
    ($template:literal) => { $crate::Message::plain($template) };
    ($template:literal, $($name:ident = $value:expr),+ $(,)?) => {
        $crate::Message::plain($template)$(.with(stringify!($name), $value))+
    };
}

/// Like [`msg!`], with a template for one and a template for any other number. `{count}` is supplied.
#[macro_export]
macro_rules! plural {
    ($count:expr, $one:literal, $other:literal $(, $name:ident = $value:expr)* $(,)?) => {{
        let count = $count;
        $crate::Message::plain(if count == 1 { $one } else { $other })
            .with("count", count)$(.with(stringify!($name), $value))*
    }};
}

/// It can be stored, to be translated for each later reader.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    template: Cow<'static, str>,
    values: Vec<(Cow<'static, str>, Value)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value {
    Text(String),
    Messages(Vec<Message>),
}

impl Message {
    pub const fn plain(template: &'static str) -> Self {
        Self { template: Cow::Borrowed(template), values: Vec::new() }
    }

    /// Text that is already in its final form, such as a name.
    pub fn verbatim(text: impl Into<String>) -> Self {
        Self::plain("{text}").with("text", text.into())
    }

    pub fn with(mut self, name: &'static str, value: impl Into<Value>) -> Self {
        self.values.push((name.into(), value.into()));
        self
    }

    /// With each value cut to `limit` characters, for one that quotes the outside and is to be stored.
    pub fn shortened(mut self, limit: usize) -> Self {
        for (_, value) in &mut self.values {
            match value {
                Value::Text(text) => *text = text.chars().take(limit).collect(),
                Value::Messages(inner) => *inner = inner.drain(..).map(|each| each.shortened(limit)).collect(),
            }
        }
        self
    }

    /// Fills the translated template in one pass, so that braces in a value stay text.
    pub fn render<'a>(&'a self, translate: &dyn Fn(&'a str) -> Cow<'a, str>) -> String {
        let template = translate(&self.template);
        let mut pieces = template.split('{');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (name, rest) = piece.split_once('}').unwrap_or(("", piece));
            match self.values.iter().find(|(known, _)| known == name) {
                Some((_, Value::Text(value))) => text.push_str(value),
                Some((_, Value::Messages(messages))) => {
                    text.push_str(&messages.iter().map(|each| each.render(translate)).collect::<Vec<_>>().join(", "));
                }
                None => {}
            }
            text.push_str(rest);
        }
        text
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(&Cow::Borrowed))
    }
}

impl From<Message> for Value {
    fn from(message: Message) -> Self {
        Self::Messages(vec![message])
    }
}

impl From<Vec<Message>> for Value {
    fn from(messages: Vec<Message>) -> Self {
        Self::Messages(messages)
    }
}

macro_rules! values_from_display {
    ($($source:ty),*) => {$(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self::Text(value.to_string())
            }
        }
    )*};
}

values_from_display!(&str, String, &String, usize, u64, u32, i64, i32);

/// Why a request was refused, and the field that it concerns. An empty field means the request as a whole.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub field: String,
    pub message: Message,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Problems(pub Vec<Problem>);

impl Problems {
    pub fn of(field: &str, message: Message) -> Self {
        Self(vec![Problem { field: field.to_owned(), message }])
    }

    pub fn add(&mut self, field: &str, message: Message) {
        self.0.push(Problem { field: field.to_owned(), message });
    }

    pub fn extend(&mut self, other: Problems) {
        self.0.extend(other.0);
    }

    pub fn on<'a>(&'a self, field: &'a str) -> impl Iterator<Item = &'a Message> {
        self.0.iter().filter(move |problem| problem.field == field).map(|problem| &problem.message)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn or_ok(self) -> Result<(), Self> {
        if self.is_empty() { Ok(()) } else { Err(self) }
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let describe = |Problem { field, message }: &Problem| match field.as_str() {
            "" => message.to_string(),
            _ => format!("{field}: {message}"),
        };
        f.write_str(&self.0.iter().map(describe).collect::<Vec<_>>().join("\n"))
    }
}

/// The first few names, then how many more there are.
pub fn some_names<'a>(names: impl IntoIterator<Item = &'a str>) -> Message {
    const SHOWN: usize = 10;
    let names: Vec<_> = names.into_iter().collect();
    let shown = names[..names.len().min(SHOWN)].join(", ");
    match names.len().saturating_sub(SHOWN) {
        0 => Message::verbatim(shown),
        more => msg!("{names} and {count} more", names = shown, count = more),
    }
}

#[cfg(test)]
mod tests {
    use crate::Message;

    #[test]
    fn braces_in_a_value_stay_text() {
        let message = Message::plain("{a} then {b}").with("a", "{b}").with("b", 2);
        assert_eq!(message.to_string(), "{b} then 2");
    }

    #[test]
    fn a_stored_message_can_still_be_translated() {
        let message = Message::plain("Send {what}").with("what", Message::plain("the email {a}").with("a", "Order 7"));
        let stored: Message = serde_json::from_str(&serde_json::to_string(&message.shortened(5)).unwrap()).unwrap();
        assert_eq!(stored.render(&|english| english.replace("the email", "el correo").into()), "Send el correo Order");
    }
}
