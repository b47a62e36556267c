# The programs that the tests and the benchmark run beside the product. See scripts/toolchain.sh.
channels: [conda-forge]
dependencies:
  - nodejs=22
  - python=3.13
  - postgresql
  - mailpit
  - shellcheck
  - ruff
  - mypy
