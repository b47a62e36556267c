//! An agent's knowledge: typed entries and uploaded files, which a model searches.
//!
//! An entry never changes: its id is a digest of what it says. A definition lists entries, so they belong to its
//! version, and what a reviewer read is what gets published.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{Keyed, KnowledgeId, Message, Problems, keyed, msg, text::name_key};

pub const ENTRIES_LIMIT: usize = 50;
pub const TITLE_LIMIT: usize = 200;
/// Characters. Anything longer is uploaded.
pub const TYPED_LIMIT: usize = 20_000;
/// Bytes, of a file and of the text that is taken from one.
pub const FILE_LIMIT: usize = 50_000_000;
pub const PAGES_LIMIT: usize = 2_000;
pub const EXTRACTION_SECONDS: u64 = 60;
pub const QUERY_LIMIT: usize = 500;
/// Different words in one entry.
pub const WORDS_LIMIT: usize = 250_000;
/// Bytes that the indexes of one agent's entries may take in memory.
pub const INDEX_LIMIT: usize = 128 << 20;
/// Bytes.
const PASSAGE_LIMIT: usize = 1_000;

keyed! {
    pub enum Kind {
        Typed = "typed" => msg!("Typed"),
        Text = "text" => msg!("Text file"),
        Markdown = "markdown" => Message::verbatim("Markdown"),
        Pdf = "pdf" => Message::verbatim("PDF"),
    }
}

impl Kind {
    pub fn of_file(name: &str) -> Option<Self> {
        match name.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "txt" => Some(Self::Text),
            "md" | "markdown" => Some(Self::Markdown),
            "pdf" => Some(Self::Pdf),
            _ => None,
        }
    }

    pub fn is_upload(self) -> bool {
        self != Self::Typed
    }
}

/// How a definition names an entry.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    #[serde(rename = "knowledge_id")]
    pub id: KnowledgeId,
    /// For an upload, the file's name.
    pub title: String,
    pub kind: Kind,
}

impl Entry {
    /// The same title and content give the same entry, in any tenant.
    pub fn of(kind: Kind, title: String, content: &[u8]) -> Self {
        let digest = Sha256::new().chain_update(format!("{}\0{title}\0", kind.key())).chain_update(content).finalize();
        let id = uuid::Builder::from_custom_bytes(std::array::from_fn(|at| digest[at])).into_uuid();
        Self { id: KnowledgeId(id), title, kind }
    }
}

/// What is wrong with one agent's list.
pub fn check(entries: &[Entry]) -> Problems {
    let (mut problems, mut titles) = (Problems::default(), HashSet::new());
    if entries.len() > ENTRIES_LIMIT {
        problems.add("knowledge", msg!("An agent can have at most {limit} knowledge entries.", limit = ENTRIES_LIMIT));
    }
    if let Some(twin) = entries.iter().find(|entry| !titles.insert(name_key(&entry.title))) {
        problems.add("knowledge", msg!("There is already a knowledge entry named “{title}”.", title = &twin.title));
    }
    problems
}

keyed! {
    pub enum Status {
        Waiting = "waiting" => msg!("Waiting to be indexed"),
        Indexing = "indexing" => msg!("Indexing"),
        Ready = "ready" => msg!("Indexed"),
        Scanned = "scanned" => msg!("Scanned, with no text"),
        Encrypted = "encrypted" => msg!("Encrypted"),
        Broken = "broken" => msg!("Broken file"),
        TooManyPages = "too_many_pages" => msg!("Too many pages"),
        TooSlow = "too_slow" => msg!("Took too long"),
        TooLarge = "too_large" => msg!("Too large to read"),
        TooManyWords = "too_many_words" => msg!("Too many different words"),
        /// Never stored: it depends on what the agent lists before the entry.
        NoRoom = "no_room" => msg!("No room"),
    }
}

impl Status {
    pub fn is_pending(self) -> bool {
        matches!(self, Self::Waiting | Self::Indexing)
    }

    /// What to do about a file that could not be read.
    pub fn remedy(self) -> Option<Message> {
        Some(match self {
            Self::Waiting | Self::Indexing | Self::Ready => return None,
            Self::Scanned => {
                msg!("Its pages are pictures or blank. Run text recognition (OCR) on it and upload it again.")
            }
            Self::Encrypted => msg!("It needs a password to open. Upload a copy without one."),
            Self::Broken => msg!("It is damaged, or is not a PDF. Export it again from the program that made it."),
            Self::TooManyPages => msg!("The limit is {limit} pages. Split it.", limit = PAGES_LIMIT),
            Self::TooSlow => {
                msg!("Reading it took more than {limit} seconds. Split it.", limit = EXTRACTION_SECONDS)
            }
            Self::TooLarge => msg!("It unpacks to more than the server will hold in memory. Split it."),
            Self::TooManyWords => msg!("It is too varied to index, as a long list of codes is. Split or shorten it."),
            Self::NoRoom => msg!("The entries above it fill this agent's index. Move some to another agent."),
        })
    }
}

/// What is left of one agent's [`INDEX_LIMIT`], as its entries are taken in order.
pub struct Room(usize);

impl Default for Room {
    fn default() -> Self {
        Self(INDEX_LIMIT)
    }
}

impl Room {
    /// An entry's status in this agent, given its own and the size of its index.
    pub fn admit(&mut self, status: Status, size: usize) -> Status {
        let Some(left) = self.0.checked_sub(size) else { return Status::NoRoom };
        self.0 = left;
        status
    }
}

/// Cuts a text into pieces that can be read alone, at the widest break that leaves none too short.
pub fn passages(text: &str) -> impl Iterator<Item = &str> {
    // Each with how much of it stays with the earlier piece.
    const BREAKS: [(&str, usize); 5] = [("\n#", 0), ("\n\n", 0), (". ", 1), ("\n", 0), (" ", 0)];
    let mut rest = text.trim();
    std::iter::from_fn(move || {
        let most = &rest[..rest.floor_char_boundary(PASSAGE_LIMIT)];
        let at =
            |&(mark, kept): &(&str, usize)| most.rfind(mark).filter(|at| *at > PASSAGE_LIMIT / 4).map(|at| at + kept);
        let end = BREAKS.iter().find_map(at).filter(|_| most.len() < rest.len()).unwrap_or(most.len());
        let (passage, later) = rest.split_at(end);
        rest = later.trim_start();
        (!passage.is_empty()).then(|| passage.trim_end())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passages_lose_nothing_and_end_at_the_widest_break() {
        let (first, second) = ("Una frase más. ".repeat(40), "Otra. ".repeat(200));
        let text = format!("{first}\n\n{second}{}", "ñ".repeat(1_500));
        let passages: Vec<_> = passages(&text).collect();
        assert_eq!(passages[0], first.trim());
        assert!(passages[1].ends_with("Otra.") && passages.iter().all(|each| each.len() <= PASSAGE_LIMIT));
        assert_eq!(passages.concat().replace(char::is_whitespace, ""), text.replace(char::is_whitespace, ""));
    }
}
