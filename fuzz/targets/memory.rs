use plure_domain::memory::Entry;

use super::Target;

/// A key, its tags and its content, between bars.
pub const ENTRY: Target = Target {
    name: "memory",
    seeds: &["Año\u{A0}fiscal| VAT; sales,vat|Starts in April.\r\nThe password is reset by IT. Item sk-1001"],
    check: what_is_stored_can_be_saved_again_unchanged,
};

fn what_is_stored_can_be_saved_again_unchanged(input: &str) -> Option<()> {
    let mut parts = input.splitn(3, '|').map(str::to_owned);
    let mut entry = Entry { key: parts.next()?, tags: vec![parts.next()?], content: parts.next()?, ..Entry::default() };
    entry.tidy().or_ok().ok()?;
    let mut again = Entry { tags: vec![entry.tags.join(", ")], ..entry.clone() };
    assert_eq!(again.tidy().or_ok(), Ok(()));
    assert_eq!(again, entry);
    Some(())
}
