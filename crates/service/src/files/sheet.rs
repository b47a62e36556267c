//! CSV that is safe to open in a spreadsheet: no cell of it runs as a formula.

/// Without it, Excel reads UTF-8 as the local code page.
pub const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";
/// Where a spreadsheet set to another separator would begin a new cell, inside one of ours.
const CELL_BREAKS: [char; 4] = [';', '\t', '\n', '\r'];

/// Apostrophes are looked past, so that a guard can be told from an apostrophe that was there before.
fn needs_guard(piece: &str) -> bool {
    let start = piece.trim_start_matches(|c: char| c == '\'' || c == '"' || c.is_whitespace());
    start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}

fn guard(text: &str) -> String {
    text.split_inclusive(CELL_BREAKS).flat_map(|piece| [if needs_guard(piece) { "'" } else { "" }, piece]).collect()
}

/// The text of a cell that [`write_rows`] wrote.
pub fn unguard(cell: &str) -> String {
    let pieces = cell.split_inclusive(CELL_BREAKS);
    pieces.map(|piece| piece.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(piece)).collect()
}

/// Appends `rows` to `file`.
pub fn write_rows<const N: usize>(file: &mut Vec<u8>, rows: impl IntoIterator<Item = [impl AsRef<str>; N]>) {
    let mut writer = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(file);
    for row in rows {
        writer.write_record(row.map(|cell| guard(cell.as_ref()))).expect("rows of one length can be written to memory");
    }
}

/// RFC 3339, in UTC.
pub fn time(at: crate::Millis) -> String {
    jiff::Timestamp::from_millisecond(at).map_or_else(|_| at.to_string(), |time| format!("{time:.3}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_guard_is_added_wherever_a_formula_could_begin_and_comes_off_again() {
        for (text, guarded) in [
            ("=1+1", "'=1+1"),
            (" @SUM(A1)", "' @SUM(A1)"),
            ("'-5", "''-5"),
            ("'s-Hertogenbosch", "'s-Hertogenbosch"),
            ("a;=1;b\n+2", "a;'=1;b\n'+2"),
            ("1-2=3", "1-2=3"),
        ] {
            assert_eq!((guard(text).as_str(), unguard(guarded).as_str()), (guarded, text));
        }
    }
}
