# Rust with its wasm target, for machines whose own Rust lacks it. See scripts/toolchain.sh.
channels: [conda-forge]
dependencies:
  - rust=1.96
  - rust-std-wasm32-unknown-unknown=1.96
