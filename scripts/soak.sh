#!/usr/bin/env bash
# The long checks that verdicts can be trusted. The arguments choose among the parts below. Reports go to reports/soak/.
set -euo pipefail
cd "$(dirname "$0")/.."

# run fails on any missed expectation, and so on any wrong verdict.
run() {
  local name=$1
  shift
  bin/seatrial run "$@" --report-json "reports/soak/$name.json"
}

soak_race() { go test -race ./...; }
# Nearly all of this is waiting, so many more runs fit side by side.
soak_patient() { run patient --patient --parallel 64; }
soak_incidents() { run incidents fixtures/incident-*.yaml --repeat 10; }
soak_catalogue() { run catalogue --repeat 2; }
soak_kubernetes() { run kubernetes fixtures/incident-*.yaml --kubernetes 1.33; }

# The tool fails if diagnose names the run's own cause less often than its gate, or a wrong one more often.
soak_diagnose() {
  rm -rf reports/soak/snapshots
  run diagnose --offline --snapshots reports/soak/snapshots && go run ./harness/internal/tools/agreement reports/soak/snapshots
}

# The tool fails if apiserver refuses a write that the cluster takes, or if too few of its verdicts are the cluster's.
# CHARTS may name more charts to mutate, and SEED another seed.
soak_refusals() { compare_refusals 1.34 && compare_refusals 1.31; }

compare_refusals() (
  if bin/seatrial cluster kubeconfig >/dev/null 2>&1; then
    echo "soak: refusals starts clusters of its own; run seatrial cluster down first" >&2
    exit 2
  fi
  read -ra charts <<<"${CHARTS:-}"
  trap 'bin/seatrial cluster down' EXIT
  bin/seatrial cluster up --kubernetes "$1" &&
    go run ./harness/internal/tools/refusals -kubeconfig "$(bin/seatrial cluster kubeconfig)" -seed "${SEED:-1}" ${charts[@]+"${charts[@]}"} |
    tee "reports/soak/refusals-$1.txt"
)

# 100 sound rolling upgrades must give no finding, and 100 faulty ones must all be caught.
soak_upgrades() { while_busy upgrades; }

upgrades() {
  run upgrades-sound rolling-upgrade-sound data-kept --repeat 13 &&
    run upgrades-faulty no-readiness-probe recreate-strategy all-unavailable service-selects-build sub-path-changed --repeat 5
}

soak_busy() { while_busy run busy; }
soak_slow() { while_busy check_slow; }

# check fails if it ends a step of this chart, which is sound.
check_slow() {
  bin/seatrial check harness/internal/cli/testdata/slow-app --steps install --watch 0 --repeat 5 --report-json reports/soak/slow.json
}

while_busy() (
  spinners=()
  trap 'kill "${spinners[@]}"' EXIT
  for ((core = $(getconf _NPROCESSORS_ONLN); core > 0; core--)); do
    while :; do :; done &
    spinners+=($!)
  done
  "$@"
)

parts=(race patient incidents catalogue busy slow upgrades kubernetes diagnose refusals)
for part in "$@"; do
  if ! declare -F "soak_$part" >/dev/null; then
    echo "soak: there is no part $part; the parts are ${parts[*]}" >&2
    exit 2
  fi
done
(($# == 0)) || parts=("$@")

mkdir -p reports/soak
status=0 summary=
for part in "${parts[@]}"; do
  began=$SECONDS verdict=passed
  "soak_$part" || case $? in
    130) exit 130 ;;
    *) verdict=FAILED status=1 ;;
  esac
  summary+="$part: $verdict in $((SECONDS - began)) s"$'\n'
done
printf '\n%s' "$summary"
exit $status
