# Builds everything that a release consists of, and keeps it as the run's artifacts. It publishes nothing.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-22.04, platform: linux-x86_64 }
          - { runner: ubuntu-22.04-arm, platform: linux-aarch64 }
          - { runner: macos-15, platform: macos-arm64 }
          - { runner: macos-15-intel, platform: macos-x86_64 }
          - { runner: windows-2025, platform: windows-x86_64 }
    runs-on: ${{ matrix.runner }}
    env:
      PLATFORM: ${{ matrix.platform }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: rustup toolchain install --profile minimal "$RUSTUP_TOOLCHAIN"

      - name: Build the program and the C libraries
        run: |
          cargo install --locked --path pace-cli --root "pace-$PLATFORM" --no-track
          pace-ffi/install "pace-$PLATFORM"
          cp LICENSE "pace-$PLATFORM"
          "pace-$PLATFORM/bin/pace" demo
          mkdir dist
          tar -czf "dist/pace-$PLATFORM.tar.gz" "pace-$PLATFORM"

      # The module is abi3, so the wheel for the oldest Python serves every later one.
      - name: Build the wheel
        run: pipx run "cibuildwheel>=3,<4" --output-dir dist
        env:
          CIBW_BUILD: cp310-*
          CIBW_SKIP: "*-musllinux_*"
          CIBW_ARCHS: native
          CIBW_BEFORE_ALL_LINUX: >-
            dnf install -y glibc-static &&
            curl --proto =https -sSf https://sh.rustup.rs |
            sh -s -- -y --profile minimal --default-toolchain ${{ env.RUSTUP_TOOLCHAIN }}
          CIBW_ENVIRONMENT_LINUX: PATH=$HOME/.cargo/bin:$PATH
          CIBW_ENVIRONMENT_MACOS: MACOSX_DEPLOYMENT_TARGET=11.0
          CIBW_TEST_COMMAND: python -c "import pace; assert pace.check_text('- [x] Build it')" && pace demo

      - name: Build the source distribution
        if: matrix.platform == 'linux-x86_64'
        run: pipx run build --sdist

      - uses: actions/upload-artifact@v5
        with:
          name: pace-${{ matrix.platform }}
          path: dist/
          if-no-files-found: error
