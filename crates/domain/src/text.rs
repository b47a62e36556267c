//! How typed text is tidied, measured and compared.

use crate::{Problems, msg};

/// Browsers send line breaks as CRLF; limits count them as one character.
pub fn unix_newlines(text: &str) -> String {
    // Every CR before the LF, so that doing this again changes nothing.
    let mut unix = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        match line.strip_suffix('\n') {
            Some(line) => unix.extend([line.trim_end_matches('\r'), "\n"]),
            None => unix.push_str(line),
        }
    }
    unix
}

/// Equal for two names that differ only in letter case or in the spaces round them.
pub fn name_key(name: &str) -> String {
    let name = name.trim();
    if name.is_ascii() { name.to_ascii_lowercase() } else { caseless::default_case_fold_str(name) }
}

/// Text as searches and alphabetical lists compare it: without accents or capitals.
pub fn fold(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { deunicode::deunicode(text).to_ascii_lowercase() }
}

/// Its runs of letters and digits, as [`fold`] leaves them, joined by hyphens.
pub fn slug(text: &str) -> String {
    let folded = fold(text);
    Vec::from_iter(folded.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty())).join("-")
}

/// What was typed in a search box. Every word must occur, in any order.
#[derive(Clone, Debug, Default)]
pub struct Search(Vec<String>);

impl Search {
    pub fn new(query: &str) -> Self {
        // Each word once: only a repeated one can keep a long query matching, text after text.
        let (folded, mut seen) = (fold(query), std::collections::HashSet::new());
        Self(folded.split_whitespace().filter(|word| seen.insert(*word)).map(str::to_owned).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The words, as [`fold`] leaves them.
    pub fn words(&self) -> &[String] {
        &self.0
    }

    pub fn matches(&self, texts: &[&str]) -> bool {
        self.is_empty() || self.matches_folded(&fold(&texts.join(" ")))
    }

    pub fn matches_folded(&self, folded: &str) -> bool {
        self.0.iter().all(|word| folded.contains(word.as_str()))
    }
}

/// Each check tidies `text` in place and records what is wrong with it. Too long is refused, never cut.
impl Problems {
    /// Any number of lines, or none.
    pub fn check_text(&mut self, field: &str, text: &mut String, limit: usize) {
        *text = unix_newlines(text);
        let length = text.chars().count();
        if length > limit {
            self.add(
                field,
                msg!("This has {length} characters; the limit is {limit}.", length = length, limit = limit),
            );
        }
        if text.contains('\0') {
            self.add(field, msg!("This contains a NUL character. Remove it."));
        }
    }

    /// Any number of lines, which must say something.
    pub fn check_prose(&mut self, field: &str, text: &mut String, limit: usize) {
        self.check_text(field, text, limit);
        self.check_filled(field, text);
    }

    /// One line, which may be empty.
    pub fn check_line(&mut self, field: &str, text: &mut String, limit: usize) {
        *text = text.trim().to_owned();
        self.check_text(field, text, limit);
        if text.chars().any(|c| c.is_control() && c != '\0') {
            self.add(field, msg!("Write this on one line, without tabs or control characters."));
        }
    }

    /// One line, which must say something.
    pub fn check_name(&mut self, field: &str, text: &mut String, limit: usize) {
        self.check_line(field, text, limit);
        self.check_filled(field, text);
    }

    pub fn check_filled(&mut self, field: &str, text: &str) {
        if text.chars().all(|c| c.is_whitespace() || crate::text_diff::is_hidden(c)) {
            self.add(field, msg!("Fill this in."));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn limits_count_characters_after_crlf_becomes_lf() {
        let (mut problems, mut text) = (Problems::default(), "😀\r\né".to_owned());
        problems.check_text("text", &mut text, 3);
        assert!(problems.is_empty());
        problems.check_text("text", &mut text, 2);
        assert_eq!(problems.to_string(), "text: This has 3 characters; the limit is 2.");
        assert_eq!(text, "😀\né");
    }

    #[test]
    fn names_collide_whatever_their_case() {
        assert_eq!(name_key(" ALMACÉN "), name_key("almacén"));
        assert_eq!(name_key("STRASSE"), name_key("Straße"));
        assert_ne!(name_key("año"), name_key("ano"));
    }

    #[test]
    fn search_ignores_accents_case_and_word_order() {
        assert!(Search::new("NORTE almacen").matches(&["Almacén", "zona norte"]));
        assert!(!Search::new("almacen sur").matches(&["Almacén", "zona norte"]));
    }
}
