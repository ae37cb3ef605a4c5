#!/bin/sh
# Installs the pace program from a release's archive, once its checksum is right.
#
#   PACE_INSTALL_DIR   where it goes; by default ~/.local/bin
#   PACE_VERSION       the release, such as 0.2.0; by default the one that this script came with
#   PACE_RELEASES      the address of the releases, or of a mirror that has the same paths
#   PACE_SHA256        the archive's checksum, in place of the one that the release lists
#
# It exits 3 if there is no archive to be had for this machine, and 1 for any other failure.
set -eu

# A release's own copy has these filled in.
releases=${PACE_RELEASES:-}
version=${PACE_VERSION:-}

fail() {
  echo "pace was not installed: $2" >&2
  exit "$1"
}

platform() {
  case $(uname -s) in
    Linux) system=linux ;;
    Darwin) system=macos ;;
    MINGW* | MSYS* | CYGWIN*) system=windows ;;
    *) system=unknown ;;
  esac
  case $system-$(uname -m) in
    linux-x86_64 | macos-x86_64 | windows-x86_64) echo "$system-x86_64" ;;
    linux-aarch64 | linux-arm64 | macos-arm64) echo "$system-aarch64" ;;
    *) fail 3 "no program is built for $(uname -s) on $(uname -m). Build one with cargo, as docs/install.md says." ;;
  esac
}

download() {
  address=$releases/download/v$version/$1
  if command -v curl >/dev/null; then
    curl --fail --silent --show-error --location --retry 2 --output "$work/$1" "$address"
  else
    wget -q -O "$work/$1" "$address"
  fi || fail 3 "$address could not be downloaded. Check the version, and that curl or wget can reach it."
}

checksum() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi <"$1" | cut -d ' ' -f 1
}

# All of it is in a function, so that a script that was cut off on its way runs nothing.
main() {
  version=${version#v}
  if [ -z "$releases" ] || [ -z "$version" ]; then
    fail 1 "set PACE_RELEASES and PACE_VERSION, or use the copy of this script that a release has."
  fi
  name=pace-$(platform)
  dir=${PACE_INSTALL_DIR:-$HOME/.local/bin}
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT

  download "$name.tar.gz"
  wanted=$(printf %s "${PACE_SHA256:-}" | tr A-F a-f)
  if [ -z "$wanted" ]; then
    download SHA256SUMS
    wanted=$(awk -v file="$name.tar.gz" '$2 == file { print $1 }' "$work/SHA256SUMS")
  fi
  found=$(checksum "$work/$name.tar.gz")
  [ "$found" = "$wanted" ] ||
    fail 1 "the checksum of $name.tar.gz is $found, and should be ${wanted:-listed in SHA256SUMS}. Try again, and report it if it stays so."

  case $name in *windows*) program=pace.exe ;; *) program=pace ;; esac
  (cd "$work" && tar -xzf "$name.tar.gz")
  # A hook may be running the old program, so the new one takes its place in one step.
  new=$dir/.$$.$program
  if ! { mkdir -p "$dir" && cp "$work/$name/$program" "$new" && "$new" --version >/dev/null && mv -f "$new" "$dir/$program"; }; then
    rm -f "$new"
    fail 1 "it could not be put in $dir, or does not run there. Set PACE_INSTALL_DIR to another folder."
  fi

  echo "Installed pace $version in $dir."
  case :$PATH: in
    *:"$dir":*) echo "Next: run \`pace demo\`, or \`pace init\` in a project." ;;
    *) echo "Next: put that folder on PATH, then run \`pace demo\`." ;;
  esac
}

main
