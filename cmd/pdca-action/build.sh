#!/usr/bin/env bash
# Builds PDCA_PROGRAM from the Action's source in PDCA_SOURCE, for action.yml.
set -euo pipefail
cd "$PDCA_SOURCE"

# The job's settings are for the project's own Go: actions/setup-go forbids any other.
unset GOFLAGS GOROOT GOOS GOARCH GOEXPERIMENT
export GOTOOLCHAIN=auto GOWORK=off CGO_ENABLED=0

while read -r go; do
  # A Go before 1.21 knows no such setting, and cannot fetch the toolchain that go.mod asks for.
  if [[ $(cd / && "$go" env GOTOOLCHAIN) == auto ]]; then
    echo "Building from source"
    exec "$go" build -buildvcs=false -o "$PDCA_PROGRAM" "./cmd/$(basename "$PDCA_PROGRAM" .exe)"
  fi
done < <(type -ap go)
echo "::error::There is no release binary for this ref, and no Go 1.21 or later to build one. Use a release, or install Go on the runner."
exit 3
