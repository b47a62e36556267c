//! Files as people save them.

mod grid;
pub mod sheet;
pub mod table;
pub mod turns;

/// Bytes as text. A byte-order mark decides the encoding; without one, `chardetng` does.
pub(crate) fn text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    // The detector would say the same, a hundred times more slowly.
    if let Ok(text) = str::from_utf8(bytes) {
        return text.strip_prefix('\u{feff}').unwrap_or(text).into();
    }
    let mut detector = chardetng::EncodingDetector::new(chardetng::Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, chardetng::Utf8Detection::Allow).decode(bytes).0
}
