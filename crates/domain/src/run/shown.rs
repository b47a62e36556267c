//! What people are shown of a step, which is stored whole.

use serde_json::Value;

use super::{Answer, Call, Reply, Step, was_shortened};
use crate::{audit::mask_secrets, json};

/// Of a call's arguments or result, or of a webhook's body, in bytes.
const SHOWN: usize = 6_000;
/// Of a message or a reply.
const PROSE_SHOWN: usize = 64_000;

/// Arguments or a result, with what the audit log would mask. JSON is indented. `own_mask` is the tool's.
pub fn masked(text: &str, own_mask: impl Fn(&mut Value)) -> String {
    let as_prose = |text: &str| {
        let mut value = Value::from(text);
        own_mask(&mut value);
        value.as_str().unwrap_or_default().to_owned()
    };
    // An approved write's answer follows a sentence.
    let (lead, rest) = text.split_at(text.find(['{', '[']).unwrap_or(text.len()));
    match json::read::<Value>(rest.as_bytes()).ok() {
        Some(mut value) => {
            own_mask(&mut value);
            mask_secrets(&mut value);
            format!("{}{value:#}", as_prose(lead))
        }
        // In JSON that was cut short, a credential can no longer be found by its name.
        None if rest.contains("\":") && was_shortened(text) => format!("{}[…]", as_prose(lead)),
        None => as_prose(text),
    }
}

fn start_of(text: &str, limit: usize) -> String {
    if text.len() <= limit { text.to_owned() } else { format!("{} […]", &text[..text.floor_char_boundary(limit)]) }
}

impl Step {
    /// A long step as pages load it, again and again while they follow a run. `None` if it is short as it is.
    pub fn brief(&self) -> Option<Self> {
        let data =
            |text: &str| if text.len() > SHOWN { start_of(&masked(text, |_| {}), SHOWN) } else { text.to_owned() };
        match self {
            Self::Asked { text, delivery } if text.len() + delivery.as_ref().map_or(0, String::len) > SHOWN => {
                Some(Self::Asked { text: start_of(text, PROSE_SHOWN), delivery: delivery.as_deref().map(data) })
            }
            Self::Replied(reply) if reply.text.len() + reply.original.len() > SHOWN => {
                let calls = reply.calls.iter().map(|call| Call { arguments: data(&call.arguments), ..call.clone() });
                let (text, calls) = (start_of(&reply.text, PROSE_SHOWN), calls.collect());
                Some(Self::Replied(Reply { text, calls, original: String::new(), ..*reply }))
            }
            Self::Answered { call, answer } if answer.text.len() > SHOWN => {
                Some(Self::Answered { call: *call, answer: Answer { text: data(&answer.text), ..*answer } })
            }
            _ => None,
        }
    }
}
