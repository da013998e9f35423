# Sourced by the other scripts: goes to the checkout's root and says where the installed tools are.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Outside the checkout, so that a new clone is quick too.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/shaderlens
conda_rust=$cache/conda
# Debian's glslang and spirv-tools are too old to know all of Vulkan's rules.
glslang_version=16.6.0
spirv_tools_version=2026.4
khronos=$cache/glslang-$glslang_version-spirv-tools-$spirv_tools_version
# The command has to be of the same version as the library.
bindgen_version=$(grep -A1 '^name = "wasm-bindgen"$' Cargo.lock | sed -n 's/^version = "\(.*\)"/\1/p')
bindgen=$cache/wasm-bindgen-$bindgen_version
export PATH=$bindgen/bin:$khronos/bin:$PATH:$cache/wasm-pack/bin
export SHADERLENS_PYTHON=${SHADERLENS_PYTHON:-$cache/venv/bin/python}

say() { printf '\n==> %s\n' "$*" >&2; }
fail() { printf 'error: %s\n' "$*" >&2; exit 1; }
have() { command -v "$1" >/dev/null; }

# A mirror can lack a tool's locked dependencies, and its newest ones can need a newer Rust, so both are tried.
install_crate() (
  # Tools that run for seconds are not worth minutes of optimising.
  export CARGO_PROFILE_RELEASE_OPT_LEVEL=1 CARGO_PROFILE_RELEASE_LTO=off
  cargo install --quiet --locked "$@" 2>/dev/null || cargo install --quiet "$@"
)

has_wasm_target() { [ -d "$(rustc --print target-libdir --target wasm32-unknown-unknown)" ]; }

# Runs a command with a Rust that can build for the web: the user's own, or else the one from conda-forge.
with_wasm_rust() {
  if has_wasm_target; then
    "$@"
  else
    # Two compilers that share a folder would rebuild each other's macros.
    PATH=$conda_rust/bin:$PATH CARGO_TARGET_DIR=$(wasm_target_dir) "$@"
  fi
}

target_dir() { echo "${CARGO_TARGET_DIR:-$PWD/target}"; }
wasm_target_dir() { if has_wasm_target; then target_dir; else echo "$(target_dir)/conda"; fi; }
