#!/usr/bin/env bash
# Moves go.mod to the newest Helm SDKs, and prints the settings that select the newest controllers.
set -euo pipefail
cd "$(dirname "$0")/.."

go get helm.sh/helm/v3@latest helm.sh/helm/v4@latest >&2
scripts/kubernetes.sh >&2 # Helm may have raised some of the k8s.io modules
newest() { go list -m -f '{{.Version}}' "$1@latest"; }
# Each release of the controller gives its API module the same version.
flux=$(newest github.com/fluxcd/helm-controller/api)
argocd=$(newest github.com/argoproj/argo-cd/v3)
printf 'SEATRIAL_FLUX_VERSION=%s\nSEATRIAL_ARGOCD_VERSION=%s\n' "$flux" "$argocd"
