#!/usr/bin/env bash
# Builds a release archive in dist/ for each platform given, or for all four. Unlike GoReleaser, it needs only Go.
set -euo pipefail
cd "$(dirname "$0")/.."

[[ $# -gt 0 ]] || set -- linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p dist
version=$(git describe --tags --match 'v[0-9]*' --abbrev=0 2>/dev/null || echo v0.0.0)

for platform in "$@"; do
  os=${platform%/*} arch=${platform#*/}
  echo "dist: building $platform" >&2
  CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -tags kustomize_disable_go_plugin_support -buildvcs=auto -trimpath -ldflags='-s -w' -o "$work/seatrial" ./harness/cmd/seatrial
  scripts/archive-extras.sh "$arch" "$version" "$work"
  tar -czf "dist/seatrial_${os}_$arch.tar.gz" -C "$work" seatrial seatrial-actor plugin.yaml README.md
done
cd dist
if command -v sha256sum >/dev/null; then sha256sum -- *.tar.gz; else shasum -a 256 -- *.tar.gz; fi >checksums.txt
