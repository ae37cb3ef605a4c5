#!/usr/bin/env bash
# Builds the program from this copy of the Action, with a Rust of its own so that the project's stays as it is.
set -euo pipefail
cd "$GITHUB_ACTION_PATH"
RUSTUP_TOOLCHAIN=$(sed -n 's/^rust-version = "\([^"]*\)".*/\1/p' Cargo.toml)
export RUSTUP_TOOLCHAIN
rustup toolchain install --profile minimal --no-self-update "$RUSTUP_TOOLCHAIN"
cargo install --locked --force --path pace-cli --root "$RUNNER_TEMP/pace" --target-dir "$RUNNER_TEMP/pace-build"
