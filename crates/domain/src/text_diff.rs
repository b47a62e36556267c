//! A word-level diff, and the characters that a reviewer would not otherwise see.

use std::time::Duration;

use similar::{ChangeTag, TextDiff};
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

/// Past this, `similar` settles for a coarser diff that is still correct.
const TIME_LIMIT: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    Same,
    Removed,
    Added,
}

/// Runs of text, in reading order.
pub fn words(before: &str, after: &str) -> Vec<(Edit, String)> {
    let diff = TextDiff::configure().timeout(TIME_LIMIT).diff_words(before, after);
    let mut changes = diff.iter_all_changes().peekable();
    // Unchanged text, then what was removed and what was added after it.
    let mut stretches = vec![<[String; 3]>::default()];
    while let Some(change) = changes.next() {
        let Some([same, removed, added]) = stretches.last_mut() else { break };
        let is_changing = !(removed.is_empty() && added.is_empty());
        let goes_on_changing = changes.peek().is_some_and(|next| next.tag() != ChangeTag::Equal);
        match (change.tag(), change.value()) {
            (ChangeTag::Delete, text) => removed.push_str(text),
            (ChangeTag::Insert, text) => added.push_str(text),
            // A space that both phrases happen to share would otherwise chop them into alternating words.
            (ChangeTag::Equal, " ") if is_changing && goes_on_changing => {
                [removed, added].into_iter().for_each(|side| side.push(' '))
            }
            (ChangeTag::Equal, text) if is_changing => stretches.push([text.to_owned(), String::new(), String::new()]),
            (ChangeTag::Equal, text) => same.push_str(text),
        }
    }
    let runs =
        stretches.into_iter().flat_map(|stretch| [Edit::Same, Edit::Removed, Edit::Added].into_iter().zip(stretch));
    runs.filter(|(_, text)| !text.is_empty()).collect()
}

/// Whether a character shows as nothing or as a plain space, or changes the direction of the text round it.
pub fn is_hidden(c: char) -> bool {
    use GeneralCategory::*;
    if c.is_ascii() {
        return c.is_control() && !matches!(c, '\n' | '\t');
    }
    // Unicode's other default-ignorable characters: fillers and variation selectors, which count as letters or marks.
    matches!(c, '\u{34F}' | '\u{115F}' | '\u{1160}' | '\u{17B4}' | '\u{17B5}' | '\u{180B}'..='\u{180F}' | '\u{2800}'
        | '\u{3164}' | '\u{FE00}'..='\u{FE0F}' | '\u{FFA0}' | '\u{E0000}'..='\u{E0FFF}')
        || matches!(
            c.general_category(),
            Control | Format | PrivateUse | Unassigned | SpaceSeparator | LineSeparator | ParagraphSeparator
        )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_changed_word_is_marked() {
        let runs = words("Never post invoices", "Always post invoices");
        let expected = [(Edit::Removed, "Never"), (Edit::Added, "Always"), (Edit::Same, " post invoices")];
        assert_eq!(runs, expected.map(|(edit, text)| (edit, text.to_owned())));
    }

    #[test]
    fn a_changed_phrase_stays_in_one_piece() {
        let runs = words("You never change it", "You may move it");
        let expected =
            [(Edit::Same, "You "), (Edit::Removed, "never change"), (Edit::Added, "may move"), (Edit::Same, " it")];
        assert_eq!(runs, expected.map(|(edit, text)| (edit, text.to_owned())));
    }

    #[test]
    fn invisible_and_direction_changing_characters_are_hidden() {
        assert!("\u{200B}\u{202E}\u{2066}\u{FEFF}\u{AD}\u{E0041}\u{FE0F}\u{3164}\u{A0}\r\u{1B}".chars().all(is_hidden));
        assert!(!"añ 語😀\n\t".chars().any(is_hidden));
    }
}
