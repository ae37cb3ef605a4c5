#!/usr/bin/env bash
# Installs the release that this copy of the Action belongs to. If there is none to be had, names a build's cache key.
set -euo pipefail
cd "$GITHUB_ACTION_PATH"
echo "$RUNNER_TEMP/pace/bin" >>"$GITHUB_PATH"

PACE_VERSION=$(sed -n 's/^version = "\([^"]*\)".*/\1/p' Cargo.toml)
export PACE_VERSION PACE_INSTALL_DIR=$RUNNER_TEMP/pace/bin
export PACE_RELEASES=${PACE_RELEASES:-$GITHUB_SERVER_URL/${ACTION_REPOSITORY:-$GITHUB_REPOSITORY}/releases}
status=0
PATH=$PACE_INSTALL_DIR:$PATH sh packaging/install.sh || status=$?
# A wrong checksum fails the job. Only a missing archive leads to a build.
[ $status = 3 ] || exit $status

echo "pace will be built from its source, or taken from the cache."
sources=$(find Cargo.* adapters pace-cli pace-core pace-runtime templates -type f | LC_ALL=C sort |
  git hash-object --stdin-paths | git hash-object --stdin)
echo "build-key=pace-$RUNNER_OS-$RUNNER_ARCH-$sources" >>"$GITHUB_OUTPUT"
