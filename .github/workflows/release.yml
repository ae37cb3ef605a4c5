# Builds everything that a release consists of, and keeps it as the run's artifacts. For a tag it also publishes
# that, once the repository is set up as docs/install.md says.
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
          - { runner: macos-15, platform: macos-aarch64 }
          - { runner: macos-15-intel, platform: macos-x86_64 }
          - { runner: windows-2025, platform: windows-x86_64 }
    runs-on: ${{ matrix.runner }}
    env:
      PLATFORM: ${{ matrix.platform }}
      MACOSX_DEPLOYMENT_TARGET: "11.0"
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
          cargo install --locked --path pace-cli --root built --no-track
          built/bin/pace demo
          mkdir programs dist
          cp built/bin/* "programs/$PLATFORM"
          pace-ffi/install "libpace-$PLATFORM"
          cp LICENSE "libpace-$PLATFORM"
          tar -czf "dist/libpace-$PLATFORM.tar.gz" "libpace-$PLATFORM"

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
          CIBW_TEST_COMMAND: python -c "import pace; assert pace.check_text('- [x] Build it')" && pace demo

      - name: Build the source distribution
        if: matrix.platform == 'linux-x86_64'
        run: pipx run build --sdist

      - uses: actions/upload-artifact@v5
        with:
          name: built-${{ matrix.platform }}
          path: |
            dist/
            programs/
          if-no-files-found: error

  assemble:
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          pattern: built-*
          merge-multiple: true
      - name: Make the archives, the npm packages and the checksums
        run: |
          programs=()
          for program in programs/*; do programs+=("${program#*/}=$program"); done
          python3 packaging/assemble.py --repository "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" --out dist "${programs[@]}"
      # The install script and the Action look for a release by the version in Cargo.toml.
      - name: Compare the tag with the version
        if: github.ref_type == 'tag'
        run: test -f "dist/npm/pace-cli-${GITHUB_REF_NAME#v}.tgz"
      - uses: actions/upload-artifact@v5
        with:
          name: release
          path: dist/
          if-no-files-found: error

  publish:
    needs: assemble
    if: github.ref_type == 'tag' && vars.PUBLISH == 'true'
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: write
      id-token: write
    # Each is a job of its own, so that one that fails can be run again alone.
    strategy:
      fail-fast: false
      matrix:
        to: [github, pypi, npm]
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: release
          path: dist

      - if: matrix.to == 'github'
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/*.* dist/SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}

      - if: matrix.to == 'pypi'
        run: mkdir python && mv dist/pace_py-* python
      - if: matrix.to == 'pypi'
        uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: python
          skip-existing: true

      - if: matrix.to == 'npm'
        uses: actions/setup-node@v5
        with:
          node-version: 24
          registry-url: https://registry.npmjs.org
      # The package that people name goes last, so that its native packages are there when it is.
      - if: matrix.to == 'npm'
        run: |
          version=${GITHUB_REF_NAME#v}
          for file in ./dist/npm/pace-cli-[a-z]*.tgz "./dist/npm/pace-cli-$version.tgz"; do
            published=$(npm view "$(basename "$file" "-$version.tgz")@$version" version 2>/dev/null || true)
            [ -n "$published" ] || npm publish "$file"
          done
        env:
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
