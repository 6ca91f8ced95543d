#!/bin/sh
# Installs Tabrein for this user on Linux or macOS. It needs neither Node nor administrator rights.
set -eu

usage() {
  cat <<'USAGE'
Usage: sh install.sh [RELEASE] [FLAGS]

RELEASE (or --from RELEASE) is the folder or the base URL of a release: the place that has SHA256SUMS.
By default it is the folder of this script. It runs `tabrein setup`, or without a terminal `tabrein install`.
FLAGS go to that: --user-data-dir DIR, --extension-id ID.
USAGE
}

fail() {
  printf 'error: %s\nhint: %s\n' "$1" "$2" >&2
  exit 1
}

have() {
  command -v "$1" >/dev/null 2>&1
}

binary_for_this_machine() {
  case "$(uname -s)-$(uname -m)" in
    Linux-x86_64) echo tabrein-linux-x64 ;;
    Linux-aarch64 | Linux-arm64) echo tabrein-linux-arm64 ;;
    # A shell under Rosetta says x86_64 on Apple Silicon too.
    Darwin-x86_64) if [ "$(sysctl -n hw.optional.arm64 2>/dev/null)" = 1 ]; then echo tabrein-macos-arm64; else echo tabrein-macos-x64; fi ;;
    Darwin-arm64) echo tabrein-macos-arm64 ;;
    *) fail "no binary is made for $(uname -s) on $(uname -m)" "use the npm package, or install.ps1 on Windows" ;;
  esac
}

why_it_may_not_run() {
  case "$binary" in
    *macos-x64) echo "Node does not support single executables on Intel Macs; use the npm package, as INSTALL.md describes" ;;
    *macos*) echo "macOS needs a signed binary; else use the npm package" ;;
    *) echo "Linux needs glibc 2.28 or later; else use the npm package" ;;
  esac
}

# Copies one file of the release into the scratch folder.
obtain() {
  case "$release" in
    http://* | https://*)
      if have curl; then
        curl --fail --silent --show-error --location --globoff --output "$scratch/$1" "${release%/}/$1"
      elif have wget; then
        wget -q -O "$scratch/$1" "${release%/}/$1"
      else
        fail "neither curl nor wget is installed" "install one, or download the release and give its folder"
      fi
      ;;
    *) [ -f "$release/$1" ] && cp -- "$release/$1" "$scratch/$1" ;;
  esac || fail "cannot get $1 from $release" "give the folder or the base URL of a release: sh install.sh RELEASE"
}

# From standard input, because these tools escape an unusual file name in their output.
sha256() {
  if have sha256sum; then
    sha256sum
  elif have shasum; then
    shasum -a 256
  else
    fail "neither sha256sum nor shasum is installed, so the download cannot be verified" "install one of them"
  fi
}

main() {
  case "${1-}" in
    -h | --help) usage && return ;;
    --from)
      [ -n "${2-}" ] || fail "--from needs a value" "give the folder or the base URL of a release"
      release=$2 && shift 2
      ;;
    --from=*) release=${1#--from=} && shift ;;
    "" | -*)
      [ -f "$0" ] || fail "no release was given" "give its folder or base URL: sh -s -- RELEASE"
      release=$(dirname -- "$0")
      ;;
    *) release=$1 && shift ;;
  esac
  binary=$(binary_for_this_machine)

  # In the home, because the system's folder for temporary files may not let programs run.
  home=${TABREIN_HOME:-$HOME/.tabrein}
  scratch=$home/.download-$$
  (umask 077 && mkdir -p -- "$scratch") || fail "cannot write to $home" "set TABREIN_HOME to a folder that is yours"
  trap 'rm -rf -- "$scratch"; rmdir -- "$home" 2>/dev/null || true' EXIT
  trap 'exit 130' HUP INT TERM

  obtain SHA256SUMS
  expected=$(LC_ALL=C sed -n "s/^[^0-9a-fA-F]*\([0-9a-fA-F]\{64\}\) [ *]\{0,1\}${binary}[[:space:]]*\$/\1/p" "$scratch/SHA256SUMS" | tr A-F a-f)
  [ -n "$expected" ] || fail "SHA256SUMS has no line for $binary" "use a release that was made for this machine"
  obtain "$binary"
  actual=$(sha256 <"$scratch/$binary")
  [ "${actual%% *}" = "$expected" ] ||
    fail "the checksum of $binary is not the one in SHA256SUMS" "the file is damaged or was altered, so get it again; nothing was installed"

  chmod 700 "$scratch/$binary"
  "$scratch/$binary" --version >/dev/null || fail "$binary does not run on this machine" "$(why_it_may_not_run)"
  # A person at a terminal gets the whole set-up. Their keys do not come on stdin when this script does.
  if [ -t 1 ]; then "$scratch/$binary" setup "$@" </dev/tty; else "$scratch/$binary" install "$@"; fi
}

# Nothing runs before this line, so a download that was cut short does nothing.
main "$@"
