#!/usr/bin/env bash
# Writes to a folder what a release archive holds beside seatrial. Usage: archive-extras.sh ARCH VERSION FOLDER
set -euo pipefail
cd "$(dirname "$0")/.."
arch=$1 version=$2 folder=$3

mkdir -p "$folder"
sed "s/^version: .*/version: ${version#v}/" scripts/plugin.yaml >"$folder/plugin.yaml"
cp README.md "$folder"
# The actor runs on the node, which is Linux whatever the host is.
CGO_ENABLED=0 GOOS=linux GOARCH=$arch go build -buildvcs=auto -trimpath -ldflags='-s -w' -o "$folder/seatrial-actor" ./harness/cmd/actor
