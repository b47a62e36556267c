# The programs that the tests and the benchmark run beside the product. See scripts/toolchain.sh.
channels: [conda-forge]
dependencies:
  - nodejs=22
  - postgresql
  - mailpit
  - shellcheck
  - ruff
