//! Fuzzes the target named in `FUZZ_TARGET`, after putting its seeds in the current folder.

#![no_main]

mod targets;

use std::{env, fs, sync::LazyLock};

use targets::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("FUZZ_TARGET").unwrap_or_default();
    TARGETS.iter().find(|target| target.name == name).unwrap_or_else(|| panic!("there is no target named {name}"))
});

fn write_seeds() {
    for (number, seed) in TARGET.seeds.iter().enumerate() {
        fs::write(format!("seed-{number}"), seed).expect("the corpus can be written");
    }
}

libfuzzer_sys::fuzz_target!(init: write_seeds(), |bytes: &[u8]| {
    TARGET.accepts(bytes);
});
