#!/usr/bin/env bash
# Moves k8s.io/kubernetes and all of its staging modules to one release.
# Usage: kubernetes.sh [v1.MINOR.PATCH]. The default is the newest release that any of them is at, as after an upgrade of Helm.
set -euo pipefail
cd "$(dirname "$0")/.."

# Kubernetes requires its staging modules at v0.0.0. Release v1.X.Y publishes them as v0.X.Y.
staging() { awk '$2 == "v0.0.0" { print $1 }' "$(go list -m -f '{{.GoMod}}' "$1")"; }

release=${1:-$(staging k8s.io/kubernetes | xargs go list -m -f '{{.Version}}' | sort -V | tail -1 | sed 's/^v0/v1/')}
go mod download "k8s.io/kubernetes@$release"
staging "k8s.io/kubernetes@$release" | sed "s/\$/@v0${release#v1}/" | xargs go get "k8s.io/kubernetes@$release"
go mod tidy
