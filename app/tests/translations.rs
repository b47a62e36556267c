//! The Spanish catalog against the texts in the source. The English text is the key, so nothing else would notice.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use regex::{Captures, Regex};

/// Relative to this crate, where Cargo runs its tests.
const SOURCES: [&str; 7] = [
    "src",
    "../crates/connectors/src",
    "../crates/domain/src",
    "../crates/gateway/src",
    "../crates/runner/src",
    "../crates/service/src",
    "../crates/tools/src",
];
const LITERAL: &str = r#""((?:[^"\\]|\\.)*)""#;

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

/// The templates of `t!`, `msg!` and `plural!`, each with a file that uses it.
fn texts_in_use() -> BTreeMap<String, PathBuf> {
    let call = format!(r"(?s)\b(?:t|msg)!\(\s*{LITERAL}|\bplural!\(.+?,\s*{LITERAL},\s*{LITERAL}");
    let comment_or_tests = r"(?m)^\s*//.*$|^#\[cfg\(test\)\]\nmod \w+ \{(?s:.*)";
    let [call, left_out, escape] = [&call, comment_or_tests, r"\\(\n\s*|.)"].map(|each| Regex::new(each).unwrap());
    let unescaped = |found: &Captures| match &found[1] {
        "n" => "\n".to_owned(),
        other => other.trim().to_owned(),
    };
    let mut texts = BTreeMap::new();
    let files = SOURCES.iter().flat_map(|folder| files_in(folder.as_ref()));
    for file in files.filter(|file| file.extension().is_some_and(|extension| extension == "rs")) {
        let source = fs::read_to_string(&file).unwrap();
        for found in call.captures_iter(&left_out.replace_all(&source, "")) {
            for literal in found.iter().skip(1).flatten() {
                texts.insert(escape.replace_all(literal.as_str(), unescaped).into_owned(), file.clone());
            }
        }
    }
    texts
}

/// English and Spanish, from every file. The parser itself refuses a key that one file gives twice.
fn entries() -> Vec<(String, String)> {
    let read = |file: PathBuf| {
        serde_saphyr::from_str::<BTreeMap<String, String>>(&fs::read_to_string(&file).unwrap())
            .unwrap_or_else(|error| panic!("{}: {error}", file.display()))
    };
    files_in("locales".as_ref()).into_iter().flat_map(read).collect()
}

#[track_caller]
fn assert_none(what: &str, found: impl Iterator<Item = String>) {
    let found: Vec<_> = found.collect();
    assert!(found.is_empty(), "{what}:\n{}", found.join("\n"));
}

#[test]
fn every_text_has_a_spanish_entry() {
    let spanish: BTreeMap<_, _> = entries().into_iter().collect();
    let missing = texts_in_use().into_iter().filter(|(text, _)| !spanish.contains_key(text));
    assert_none("no Spanish for", missing.map(|(text, file)| format!("{text:?} in {}", file.display())));
}

#[test]
fn every_entry_is_used() {
    let used = texts_in_use();
    assert_none("unused", entries().into_iter().map(|(english, _)| english).filter(|text| !used.contains_key(text)));
}

#[test]
fn no_entry_is_given_twice() {
    let mut seen = BTreeSet::new();
    assert_none("twice", entries().into_iter().map(|(english, _)| english).filter(|text| !seen.insert(text.clone())));
}

#[test]
fn every_entry_says_something_and_keeps_its_placeholders() {
    let placeholder = Regex::new(r"\{\w*\}").unwrap();
    let names = |text: &str| placeholder.find_iter(text).map(|name| name.as_str().to_owned()).collect::<BTreeSet<_>>();
    let is_faulty = |(english, spanish): &(String, String)| spanish.is_empty() || names(english) != names(spanish);
    assert_none("empty, or other placeholders", entries().into_iter().filter(is_faulty).map(|(english, _)| english));
}
