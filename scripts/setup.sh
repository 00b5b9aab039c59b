#!/usr/bin/env bash
# Makes sure that this machine can host a cluster.
# As root on Debian it installs what is missing. Elsewhere it says what to run.
set -euo pipefail

has() { command -v "$1" >/dev/null; }
can_install() { [[ $EUID -eq 0 && -f /etc/debian_version ]]; }

has_runtime() {
  local wanted=${SEATRIAL_RUNTIME:-}
  # A docker client may have no daemon, so ask it.
  [[ $wanted != docker ]] && has podman && return
  [[ $wanted != podman && -n $(docker info --format '{{.ServerVersion}}' 2>/dev/null) ]]
}

packages=()
if ! has_runtime; then
  if [[ ${SEATRIAL_RUNTIME:-} == docker ]]; then
    echo "setup: SEATRIAL_RUNTIME is docker, but Docker does not answer. Start it." >&2
    exit 1
  fi
  packages+=(podman runc netavark aardvark-dns iptables)
fi
# Only the assembly of images needs these, and seatrial asks for them when it gets there.
# Where installing bothers nobody, do it now rather than stop then.
if can_install && ! has mmdebstrap; then
  packages+=(mmdebstrap debian-archive-keyring)
fi
[[ ${#packages[@]} -gt 0 ]] || exit 0

if can_install; then
  echo "setup: installing ${packages[*]}" >&2
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}" >/dev/null
  exit
fi

if has apt-get; then
  advice="sudo apt-get update && sudo apt-get install -y ${packages[*]}"
elif has dnf; then
  advice="sudo dnf install -y podman"
elif has brew; then
  advice="brew install podman && podman machine init --rootful --now"
else
  echo "setup: no container runtime answers. Start Docker, or install Podman." >&2
  exit 1
fi
printf 'setup: no container runtime answers. Start Docker, or run:\n  %s\n' "$advice" >&2
exit 1
