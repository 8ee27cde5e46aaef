#!/usr/bin/env bash
# Installs pdca-action for action.yml, or git-pdca in mode "setup", and sets the
# output "program". A release tag gets its binary, checked against the release's
# checksums. Any other ref, a pinned commit too, is built from the source that
# the runner fetched.
set -euo pipefail

case "$RUNNER_OS" in
  macOS) os=darwin suffix= ;;
  Windows) os=windows suffix=.exe ;;
  *) os=linux suffix= ;;
esac
case "$RUNNER_ARCH" in
  X64) arch=amd64 ;;
  ARM64) arch=arm64 ;;
  *) arch=$RUNNER_ARCH ;;
esac
dir=$(mktemp -d "$RUNNER_TEMP/pdca.XXXXXX")
name=pdca-action asset=pdca-action_${os}_$arch$suffix
if [[ $PDCA_MODE == setup ]]; then
  name=git-pdca asset=gh-pdca_$os-$arch$suffix
  echo "$dir" >>"$GITHUB_PATH"
fi
program=$dir/$name$suffix

download() {
  curl --fail --silent --location --retry 2 --max-time 120 --output "$dir/$1" \
    "$GITHUB_SERVER_URL/$PDCA_REPOSITORY/releases/download/$PDCA_REF/$1"
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

if [[ $PDCA_REF == v[0-9]* ]] && download checksums.txt && download "$asset"; then
  if ! grep -qxF "$(sha256 <"$dir/$asset")  $asset" "$dir/checksums.txt"; then
    echo "::error::$asset does not match the checksums of release $PDCA_REF"
    exit 3
  fi
  mv "$dir/$asset" "$program"
  chmod +x "$program"
  echo "Using the binary of release $PDCA_REF"
elif command -v go >/dev/null; then
  echo "Building from source"
  CGO_ENABLED=0 GOWORK=off GOOS='' GOARCH='' go build -C "$GITHUB_ACTION_PATH" -buildvcs=false -o "$program" "./cmd/$name"
else
  echo "::error::There is no release binary for this ref and no Go to build one. Use a release's full tag, or add actions/setup-go before this step."
  exit 3
fi
echo "program=$program" >>"$GITHUB_OUTPUT"
