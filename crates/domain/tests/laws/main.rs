//! The access rule against a naive model, on generated tenants. The seed is fixed, so a failure repeats.
//!
//! `PROPTEST_RNG_SEED=7 PROPTEST_CASES=5000 cargo test --workspace --test laws` looks further.

mod answers;
mod chains;
mod checks;
mod connections;
mod diff;
mod effective;
mod explainer;
mod model;
mod reasons;
mod sample;
mod tenants;

use proptest::test_runner::{Config, RngSeed};

fn config() -> Config {
    let is_set = |name| std::env::var_os(name).is_some();
    let from_environment = Config::default();
    Config {
        cases: if is_set("PROPTEST_CASES") { from_environment.cases } else { 96 },
        rng_seed: if is_set("PROPTEST_RNG_SEED") { from_environment.rng_seed } else { RngSeed::Fixed(1) },
        failure_persistence: None,
        ..from_environment
    }
}
