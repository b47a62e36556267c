# shellcheck shell=bash
# Sourced by the other scripts. Finds or installs what they need, and puts it on PATH.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/plure

have() { command -v "$1" >/dev/null 2>&1; }

# Makes a conda environment in the folder $1 from the file $2, unless it was already made from the same text.
conda_environment() {
  local prefix=$1
  if ! cmp -s "$2" "$prefix/made-from.yml"; then
    echo "Installing $2 into $prefix" >&2
    micromamba create --quiet --yes --prefix "$prefix" --file "$2" >&2
    cp "$2" "$prefix/made-from.yml"
  fi
  export PATH=$prefix/bin:$PATH
}

need_rust() {
  if have rustc && [ -d "$(rustc --print target-libdir --target wasm32-unknown-unknown)" ]; then
    return
  elif have micromamba; then
    conda_environment "$cache/rust" "$root/environment.yml"
  elif have rustup; then
    rustup target add wasm32-unknown-unknown
  else
    echo "Rust 1.95 or later is needed. Install it with rustup, or install micromamba." >&2
    exit 1
  fi
}

# Installs the Debian package $1 if no program of that name is on PATH.
need_package() {
  have "$1" && return
  if ! have apt-get; then
    echo "Install $1 and put it on PATH." >&2
    exit 1
  fi
  local as_root=()
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$1" >&2
}

# Puts the programs of end2end/environment.yml on PATH, and checks for those named.
need_tools() {
  local prefix=$cache/tools program
  # PostgreSQL will not run as root, and the user that it runs as instead cannot read root's home.
  [ "$(id -u)" != 0 ] || prefix=/var/cache/plure/tools
  if have micromamba; then
    conda_environment "$prefix" "$root/end2end/environment.yml"
  fi
  for program in "$@"; do
    if ! have "$program"; then
      echo "$program is not on PATH. Install micromamba, or the programs in end2end/environment.yml." >&2
      exit 1
    fi
  done
}

# Builds a release and names it in PLURE_BIN, unless that names a binary already.
need_release() {
  [ -z "${PLURE_BIN:-}" ] || return 0
  need_rust
  cargo build --locked --release --manifest-path "$root/Cargo.toml"
  export PLURE_BIN=${CARGO_TARGET_DIR:-$root/target}/release/plure
}

# Installs end2end's packages, unless they were already installed from the same lock file.
need_node_modules() {
  local wanted=$root/end2end/package-lock.json made_from=$root/end2end/node_modules/made-from.json
  cmp -s "$wanted" "$made_from" && return
  npm --prefix "$root/end2end" ci >&2
  cp "$wanted" "$made_from"
}
