# The tests that need nothing of Linux, on the other two systems. `tests/run` has all the tests.
name: macOS and Windows

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    steps:
      # The tests compare text with LF endings.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install --profile minimal "$RUSTUP_TOOLCHAIN"
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cargo/registry
            target
          key: portable-${{ matrix.runner }}-${{ hashFiles('Cargo.lock') }}
      - run: cargo test --locked --no-fail-fast -p pace-core
      - run: "cargo test --locked --no-fail-fast -p pace-runtime --test main -- hosts:: install::"
      - run: cargo run --locked -p pace-cli -- demo
