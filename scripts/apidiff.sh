#!/usr/bin/env bash
# Fails if the exported Go API has changed incompatibly since a commit.
# Usage: apidiff.sh PATH-TO-APIDIFF COMMIT
set -euo pipefail

apidiff=$PWD/$1
commit=$2
module=$(go list -m)
released=$(dirname "$apidiff")/$commit.api

if [[ ! -f $released ]]; then
  # A shallow clone lacks the commit.
  git cat-file -e "$commit" 2>/dev/null || git fetch --quiet --depth=1 origin "$commit"
  tree=$(mktemp -d)
  trap 'rm -rf "$tree"' EXIT
  git archive "$commit" | tar -x -C "$tree"
  (cd "$tree" && "$apidiff" -m -w api "$module")
  mv "$tree/api" "$released"
fi

# apidiff succeeds whatever it finds, and names each internal package that it leaves out.
changes=$("$apidiff" -m -incompatible "$released" "$module" 2> >(grep -v '^Ignoring internal package' >&2))
if [[ -n $changes ]]; then
  printf 'The Go API is not compatible with the release %.7s:\n%s\n' "$commit" "$changes" >&2
  exit 1
fi
