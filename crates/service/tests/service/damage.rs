//! Valid inputs with a few edits each. The seed is fixed; `PROPTEST_CASES` and `PROPTEST_RNG_SEED` look further.

use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
    strategy::ValueTree,
    test_runner::{Config, RngSeed, TestRunner},
};

const CASES: u32 = 40;
/// What means something to one format or another.
#[rustfmt::skip]
const MARKS: &[&str] = &[
    "", "\"", "'", ",", ";", ":", "|", "\\", "/", "../", "@", "#", "%", "=", "&a ", "*a", "- ", "[", "]", "{", "}",
    "<", ">", " ", "\t", "\n", "\r", "\0", "\\u0000", "\u{A0}", "\u{FEFF}", "ñ", "😀", "null", "-1", "1e999",
    "4294967296",
];

/// The seeds themselves come first.
pub fn damaged(seeds: &[impl AsRef<[u8]>]) -> Vec<Vec<u8>> {
    let seeds: Vec<_> = seeds.iter().map(|seed| seed.as_ref().to_vec()).collect();
    let piece = (select(seeds.concat().windows(24).map(<[u8]>::to_vec).collect::<Vec<_>>()), 1..=24usize);
    let insertion = prop_oneof![
        4 => select(MARKS).prop_map(|mark| mark.as_bytes().to_vec()),
        1 => vec(any::<u8>(), 1),
        2 => piece.prop_map(|(piece, length)| piece[..length].to_vec()),
    ];
    let removed = prop_oneof![2 => Just(0), 2 => Just(1), 1 => 2..24usize];
    let input =
        (select(seeds.clone()), vec((any::<Index>(), removed, insertion), 1..=3)).prop_map(|(mut bytes, edits)| {
            for (at, removed, insertion) in edits {
                let at = at.index(bytes.len() + 1);
                bytes.splice(at..bytes.len().min(at + removed), insertion);
            }
            bytes
        });

    let (is_set, mut config) = (|name| std::env::var_os(name).is_some(), Config::default());
    if !is_set("PROPTEST_RNG_SEED") {
        config.rng_seed = RngSeed::Fixed(1);
    }
    let (cases, mut runner) = (if is_set("PROPTEST_CASES") { config.cases } else { CASES }, TestRunner::new(config));
    seeds.into_iter().chain((0..cases).map(|_| input.new_tree(&mut runner).unwrap().current())).collect()
}
