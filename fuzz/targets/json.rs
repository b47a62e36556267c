use plure_domain::json::Shape;
use serde_json::Value;

use super::Target;

pub const SHAPE: Target = Target {
    name: "json",
    seeds: &[
        r#"{"a": ["$serde_json::private::RawValue", {"\u0024b\"": [[[[[[[[-1.5e3, null, true]]]]]]]]}], "c\\": "]}"}"#,
        r#"[{"\u0024serde_json::privat": "{\"$serde_json::private::RawValue\": \"1\"}"}]"#,
    ],
    check: it_agrees_with_a_count_of_brackets,
};

/// What an edge would pass on.
pub fn read(text: &str) -> Option<Value> {
    serde_json::from_str::<Shape>(text).ok()?.check().ok()?;
    Some(serde_json::from_str(text).unwrap())
}

fn it_agrees_with_a_count_of_brackets(text: &str) -> Option<()> {
    let shape: Shape = serde_json::from_str(text).ok()?;
    let (mut depth, mut deepest, mut has_reserved_key) = (0, 0, false);
    let (mut bytes, mut last_string) = (text.bytes().enumerate(), "");
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth -= 1,
            b':' => {
                let key: String = serde_json::from_str(last_string).unwrap();
                has_reserved_key |= key.starts_with("$serde_json::private");
            }
            b'"' => loop {
                match bytes.next().unwrap() {
                    (_, b'\\') => _ = bytes.next(),
                    (end, b'"') => break last_string = &text[at..=end],
                    _ => {}
                }
            },
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    assert_eq!(shape.check().is_ok(), deepest <= 64 && !has_reserved_key);
    read(text).map(drop)
}
