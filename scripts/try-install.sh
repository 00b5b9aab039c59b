#!/usr/bin/env bash
# Installs the committed code in both of the ways that users do, and runs each from outside the checkout.
# Arguments go to seatrial run, which with none runs the whole catalogue.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
module=github.com/seatrial/seatrial
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/archive"
cp -R "$checkout/docs/examples/app" "$work/app"

echo "== go install, with the module's URL leading to this repository"
GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="url.file://$checkout.insteadOf" GIT_CONFIG_VALUE_0="https://$module" \
  GIT_ALLOW_PROTOCOL=file GOPRIVATE=$module GOBIN="$work/installed" \
  go -C "$work" install "$module/harness/cmd/seatrial@$(git -C "$checkout" rev-parse HEAD)"

echo "== make dist"
make -C "$checkout" dist PLATFORMS="$(go env GOOS)/$(go env GOARCH)"
tar -xzf "$checkout/dist/seatrial_$(go env GOOS)_$(go env GOARCH).tar.gz" -C "$work/archive"

cd "$work"
for way in installed archive; do
  echo "== $way"
  "$way/seatrial" version
  "$way/seatrial" check app --stand-in
  "$way/seatrial" run "$@"
done
