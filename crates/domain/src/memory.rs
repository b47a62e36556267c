//! What AI clients remember about a tenant: short entries, shared or personal.

use serde::{Deserialize, Serialize};

use crate::{
    Problems, UserId,
    area::Endpoint,
    keyed, msg,
    text::{fold, name_key, unix_newlines},
};

pub const KEY_LIMIT: usize = 120;
pub const CONTENT_LIMIT: usize = 2_000;
pub const QUERY_LIMIT: usize = 1_000;
pub const TAGS_LIMIT: usize = 10;
pub const TAG_LIMIT: usize = 40;
pub const ENTRIES_LIMIT: usize = 500;
/// Of the tenant's entries, how many can be one person's own.
pub const PERSONAL_LIMIT: usize = 100;
/// How long earlier contents and deleted entries can be brought back.
pub const HISTORY_DAYS: i64 = 30;

keyed! {
    pub enum Kind {
        Fact = "fact" => msg!("Fact"),
        Glossary = "glossary" => msg!("Glossary"),
        Preference = "preference" => msg!("Preference"),
        Correction = "correction" => msg!("Correction"),
        Procedure = "procedure" => msg!("Procedure"),
    }
}

keyed! {
    /// The endpoints on which an entry is recalled.
    pub enum MemoryArea {
        All = "all" => msg!("All areas"),
        Bc = "bc" => msg!("Business Central"),
        Crm = "crm" => msg!("Dynamics 365 CRM"),
    }
}

impl MemoryArea {
    /// The area that an endpoint has to itself, besides `All`.
    pub fn of(endpoint: Endpoint) -> Self {
        match endpoint {
            Endpoint::Bc => Self::Bc,
            Endpoint::Crm => Self::Crm,
            Endpoint::Mcp => Self::All,
        }
    }

    pub fn counts_on(self, endpoint: Endpoint) -> bool {
        self == Self::All || self == Self::of(endpoint)
    }
}

keyed! {
    pub enum Scope {
        Tenant = "tenant" => msg!("Shared"),
        User = "user" => msg!("Personal"),
    }
}

keyed! {
    /// Who wrote the content. A model cannot change or forget an administrator's entry.
    pub enum Source {
        Administrator = "administrator" => msg!("Administrator"),
        Model = "model" => msg!("Model"),
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub key: String,
    pub content: String,
    pub kind: Kind,
    pub area: MemoryArea,
    /// Without one, it is shared with the whole tenant.
    pub owner: Option<UserId>,
    pub tags: Vec<String>,
    pub disabled: bool,
}

impl Entry {
    pub fn scope(&self) -> Scope {
        if self.owner.is_some() { Scope::User } else { Scope::Tenant }
    }

    /// No two of a tenant's entries have the same one.
    pub fn identity(&self) -> (String, MemoryArea, Option<UserId>) {
        (name_key(&self.key), self.area, self.owner)
    }

    /// Tidies the text, and reports what is wrong without regard to other entries.
    /// One item of `tags` may hold several, separated by commas or semicolons.
    pub fn tidy(&mut self) -> Problems {
        let mut problems = Problems::default();
        // Text copied from a web page has no-break spaces, with which a key would look like another and not be it.
        self.key = self.key.replace(['\u{A0}', '\u{202F}'], " ");
        problems.check_name("key", &mut self.key, KEY_LIMIT);
        self.content = unix_newlines(self.content.trim()).replace('\r', "\n");
        problems.check_prose("content", &mut self.content, CONTENT_LIMIT);
        self.tags = tidy_tags(&self.tags, &mut problems);
        for (field, text) in [("key", &self.key), ("content", &self.content), ("tags", &self.tags.join(" "))] {
            if holds_credential(text) || (field == "content" && is_labelled_credential(&self.key, text)) {
                let message = msg!("This looks like a password or a key. Memory is sent to AI models, so take it out.");
                problems.add(field, message);
            }
        }
        problems
    }
}

fn tidy_tags(typed: &[String], problems: &mut Problems) -> Vec<String> {
    let mut tags = Vec::<String>::new();
    for tag in typed.iter().flat_map(|item| item.split([',', ';'])).map(str::trim).filter(|tag| !tag.is_empty()) {
        if tags.iter().any(|known| name_key(known) == name_key(tag)) {
            continue;
        } else if tags.len() == TAGS_LIMIT {
            problems.add("tags", msg!("An entry can have up to {limit} tags.", limit = TAGS_LIMIT));
            break;
        }
        let mut tag = tag.to_owned();
        problems.check_line("tags", &mut tag, TAG_LIMIT);
        tags.push(tag);
        // Or a huge one would be compared with each that follows.
        if problems.on("tags").next().is_some() {
            break;
        }
    }
    tags
}

/// Only the obvious: a well-known form of key, or a word such as "password:" followed by something that could be one.
pub fn holds_credential(text: &str) -> bool {
    const KEY_PREFIXES: [&str; 7] = ["sk-", "ghp_", "github_pat_", "xoxb-", "xoxp-", "AKIA", "eyJ"];
    const LABELS: [&str; 7] = ["password", "passwd", "pwd", "contrasena", "secret", "token", "apikey"];
    let is_jumble = |word: &str, least: usize| {
        word.len() >= least && word.contains(|c: char| c.is_ascii_digit()) && word.contains(char::is_alphabetic)
    };
    let is_key = |word: &str| KEY_PREFIXES.iter().any(|prefix| word.starts_with(prefix)) && is_jumble(word, 20);
    let folded = fold(text).replace("api key", "apikey").replace("api_key", "apikey");
    let value_follows = |(start, label): (usize, &str)| {
        let rest = folded[start + label.len()..].trim_start_matches([' ', '"', '\'']);
        // Only its start, or a text of nothing but labels would be read to its end once for each.
        let rest = &rest[..rest.floor_char_boundary(100)];
        let value = [":", "=", "is ", "es "].iter().find_map(|link| rest.strip_prefix(link));
        let value = value.and_then(|value| value.split_whitespace().next());
        value.is_some_and(|value| is_jumble(value, 6) && !value.contains("://"))
    };
    text.contains("PRIVATE KEY-----")
        || text.split(|c: char| c.is_whitespace() || "\"'`=:(".contains(c)).any(is_key)
        || LABELS.iter().any(|label| folded.match_indices(label).any(value_follows))
}

/// The key may be the label, as when "wifi password" holds "hunter22".
pub fn is_labelled_credential(key: &str, content: &str) -> bool {
    holds_credential(&format!("{key}: {content}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_are_split_trimmed_and_kept_once() {
        let tags = vec![" VAT; sales ,vat,,".to_owned(), "Añil".to_owned()];
        let mut entry = Entry { key: "k".into(), content: "c".into(), tags, ..Default::default() };
        assert!(entry.tidy().is_empty());
        assert_eq!(entry.tags, ["VAT", "sales", "Añil"]);
    }

    #[test]
    fn obvious_credentials_are_told_from_talk_about_them() {
        let made_up_key = format!("Use sk-{}", "a1".repeat(12));
        for text in ["Password: hunter22", "la contraseña es Verano2026", "{\"api_key\":\"abc123x\"}", &made_up_key] {
            assert!(holds_credential(text), "{text}");
        }
        for text in
            ["The password is reset by IT.", "Password: ask the help desk", "Item sk-1001", "Secretary: room12b"]
        {
            assert!(!holds_credential(text), "{text}");
        }
    }
}
