#!/usr/bin/env bash
# Makes sure that there is a browser for the test of the HTML report.
set -euo pipefail

for name in chromium chromium-browser google-chrome; do
  command -v "$name" >/dev/null && exit
done
if [[ $EUID -ne 0 || ! -f /etc/debian_version ]]; then
  echo "setup: the test of the HTML report needs Chromium or Chrome on the PATH. On Debian: sudo apt-get install -y chromium" >&2
  exit 1
fi
echo "setup: installing chromium" >&2
apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium fonts-dejavu-core >/dev/null
