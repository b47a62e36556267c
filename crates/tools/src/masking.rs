//! What people are shown of a call that a run has stored whole.

use plure_domain::{audit::mask_secrets, json::Shape};
use serde_json::Value;

use crate::Toolbox;

impl Toolbox {
    /// Arguments or a result of `tool`, with what the audit log would mask. JSON is indented.
    /// `None` for JSON that was cut short, in which a credential can no longer be found by its name.
    pub fn masked(&self, tool: &str, text: &str) -> Option<String> {
        let own_mask =
            |value: &mut Value| self.tools.iter().filter(|it| it.name == tool).for_each(|it| (it.mask)(value));
        let as_prose = |text: &str| {
            let mut value = Value::from(text);
            own_mask(&mut value);
            value.as_str().unwrap_or_default().to_owned()
        };
        // An approved write's answer follows a sentence.
        let (lead, rest) = text.split_at(text.find(['{', '[']).unwrap_or(text.len()));
        match serde_json::from_str::<Shape>(rest).map(Shape::check) {
            Ok(Ok(())) => {
                let mut value = rest.parse().ok()?;
                own_mask(&mut value);
                mask_secrets(&mut value);
                Some(format!("{}{value:#}", as_prose(lead)))
            }
            _ if rest.contains("\":") && plure_domain::run::was_shortened(text) => None,
            _ => Some(as_prose(text)),
        }
    }
}
