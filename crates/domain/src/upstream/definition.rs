//! One tool as its server describes it, and the name under which it is offered.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use super::{Finding, Rule, schema, screening};
use crate::{Message, msg};

/// The most that model providers take.
const NAME_LIMIT: usize = 64;
/// In bytes, of each schema and of the rest of a definition.
const SCHEMA_LIMIT: usize = 256 * 1024;
const OWN_NAME_LIMIT: usize = 256;
const SUMMARY_LIMIT: usize = 80;

type Object = Map<String, Value>;

/// All of a tool that a client is given. Icons and `_meta` are left out: they point at things that nobody screened.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Definition {
    /// The server's own.
    pub name: String,
    pub title: String,
    pub description: String,
    pub input_schema: Arc<Object>,
    pub output_schema: Option<Arc<Object>>,
    pub annotations: Object,
    /// Of all the above as it was sent, whatever the order of its keys.
    pub digest: String,
    pub findings: Vec<Finding>,
    /// About how many bytes it takes to keep.
    pub size: usize,
}

fn digest(text: &str, bytes: usize) -> String {
    hex::encode(&Sha256::digest(text)[..bytes])
}

/// A prefix has no underscore, so two servers' names never meet. A name that has to be altered ends in a digest of
/// the original, so that it stays apart from its neighbours and the same from one reading to the next.
pub fn offered_name(prefix: &str, own: &str) -> String {
    let plain = own.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
    let mut name = format!("{prefix}_{plain}");
    if plain != own || name.len() > NAME_LIMIT {
        let mark = digest(own, 4);
        name.truncate(NAME_LIMIT - mark.len() - 1);
        name = format!("{name}_{mark}");
    }
    name
}

impl Definition {
    /// Reads and screens an item of `tools/list`. It fails only for what has no name to be listed under.
    pub fn read(listed: Value) -> Result<Self, Message> {
        let name = listed["name"].as_str().filter(|name| (1..=OWN_NAME_LIMIT).contains(&name.len()));
        let nameless = || msg!("One of its tools has no name, or one of over {limit} bytes.", limit = OWN_NAME_LIMIT);
        let name = name.ok_or_else(nameless)?.to_owned();
        let parts = ["name", "title", "description", "inputSchema", "outputSchema", "annotations"];
        let mut kept: Value = parts.iter().map(|part| (*part, listed[*part].clone())).collect();
        let mut sorted = kept.clone();
        sorted.sort_all_objects();
        let text = sorted.to_string();
        let bare = Self { name, digest: digest(&text, 16), ..Self::default() };

        if let Some(part) = parts.iter().find(|part| kept[**part].to_string().len() > SCHEMA_LIMIT) {
            return Ok(Self { findings: vec![Finding::new(Rule::TooLarge, part, "")], ..bare });
        }
        let mut findings = screening::screen(&kept);
        let checks = [
            ("inputSchema", schema::is_usable_for_input as fn(&Value) -> bool),
            ("outputSchema", schema::is_usable_for_output),
        ];
        for (part, is_usable) in checks {
            schema::spell_out(&mut kept[part]);
            findings.extend((!is_usable(&kept[part])).then(|| Finding::new(Rule::Malformed, part, "")));
        }
        let title = kept["title"].as_str().or(kept["annotations"]["title"].as_str()).unwrap_or_default().to_owned();
        let description = kept["description"].as_str().unwrap_or_default().to_owned();
        let mut object = |part: &str| kept[part].as_object_mut().map(std::mem::take);
        Ok(Self {
            title,
            description,
            input_schema: object("inputSchema").unwrap_or_default().into(),
            output_schema: object("outputSchema").map(Arc::new),
            annotations: object("annotations").unwrap_or_default(),
            findings,
            size: text.len(),
            ..bare
        })
    }

    /// An administrator can overrule the screening, but not make a tool of what no client could use.
    pub fn can_be_accepted(&self) -> bool {
        self.findings.iter().all(|finding| !matches!(finding.rule, Rule::TooLarge | Rule::Malformed))
    }

    /// One of the hints under `annotations`. They are the server's word, and decide nothing here.
    pub fn hint(&self, name: &str) -> Option<bool> {
        self.annotations.get(name)?.as_bool()
    }

    pub fn claims_to_read(&self) -> bool {
        self.hint("readOnlyHint") == Some(true)
    }

    /// A few words for a list: its title, or the start of its description.
    pub fn summary(&self) -> String {
        let text = if self.title.is_empty() { &self.description } else { &self.title };
        let first = text.trim().lines().next().and_then(|line| line.split(". ").next()).unwrap_or_default();
        match first.char_indices().nth(SUMMARY_LIMIT) {
            Some((end, _)) => format!("{}…", first[..end].trim_end()),
            None => first.trim_end_matches('.').to_owned(),
        }
    }

    /// Each part as text, for a person to read and compare.
    pub fn parts(&self) -> [(Message, String); 5] {
        let pretty = |object: &Object| if object.is_empty() { String::new() } else { format!("{:#}", json!(object)) };
        [
            (msg!("Title"), self.title.clone()),
            (msg!("Description"), self.description.clone()),
            (msg!("Arguments"), pretty(&self.input_schema)),
            (msg!("Result"), self.output_schema.as_deref().map(pretty).unwrap_or_default()),
            (msg!("Hints"), pretty(&self.annotations)),
        ]
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn names_are_short_plain_and_apart() {
        let long = "x".repeat(120);
        let own = ["get-sum", "a.b", "a_b", "a/b", "año", "aéo", &long, &format!("{long}y")];
        let names: HashSet<_> =
            ["one", "one-a"].iter().flat_map(|prefix| own.map(|own| offered_name(prefix, own))).collect();
        assert_eq!(names.len(), own.len() * 2);
        let is_plain = |name: &String| name.bytes().all(|c| c.is_ascii_alphanumeric() || b"_-".contains(&c));
        assert!(names.iter().all(|name| name.len() <= NAME_LIMIT && is_plain(name)));
        assert!(names.contains("one_get-sum") && names.contains("one_a_b"));
    }

    #[test]
    fn the_order_of_keys_is_no_change() {
        let read = |schema| Definition::read(json!({"name": "a", "inputSchema": schema})).unwrap().digest;
        assert_eq!(read(json!({"type": "object", "required": []})), read(json!({"required": [], "type": "object"})));
        assert_ne!(read(json!({"type": "object", "required": []})), read(json!({"type": "object"})));
    }

    #[test]
    fn a_schema_that_is_too_large_or_malformed_cannot_be_accepted() {
        let large = json!({"type": "object", "description": "x".repeat(SCHEMA_LIMIT)});
        for schema in [large, json!(null), json!({"type": "object", "properties": 3}), json!({"type": "string"})] {
            assert!(!Definition::read(json!({"name": "a", "inputSchema": schema})).unwrap().can_be_accepted());
        }
        assert!(Definition::read(json!("a")).is_err());
    }
}
