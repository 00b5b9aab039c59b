#!/usr/bin/env bash
# The work of the action. Its inputs come as INPUT_* variables, and none is ever evaluated.
set -euo pipefail

case $INPUT_COMMAND in
check | run) deploys=true ;;
lint | plan) deploys=false ;;
*)
  echo "seatrial: the input command must be check, lint, plan or run" >&2
  exit 2
  ;;
esac

reports=$(mktemp -d "$RUNNER_TEMP/seatrial-reports.XXXXXX")
echo "reports=$reports" >>"$GITHUB_OUTPUT"
arguments=(
  "$INPUT_COMMAND" --annotate --report-sarif "$reports/report.sarif"
  --report-json "$reports/report.json" --report-junit "$reports/junit.xml"
  --report-html "$reports/report.html" --report-markdown "$reports/summary.md"
)
[[ $deploys == false ]] || arguments+=(--artifacts "$reports/failures")
[[ -z ${INPUT_ENGINES:-} ]] || arguments+=("--engines=$INPUT_ENGINES")
[[ -z ${INPUT_SHARD:-} ]] || arguments+=("--shard=$INPUT_SHARD")
[[ -z ${INPUT_KUBERNETES:-} ]] || arguments+=("--kubernetes=$INPUT_KUBERNETES")
[[ -z ${INPUT_POD_SECURITY:-} ]] || arguments+=("--pod-security=$INPUT_POD_SECURITY")
[[ ${INPUT_STAND_IN:-} != true || $deploys == false ]] || arguments+=(--stand-in)

if [[ $INPUT_COMMAND != run ]]; then
  from=${INPUT_UPGRADE_FROM:-} explore=${INPUT_EXPLORE:-}
  if [[ -n ${GITHUB_BASE_REF:-} ]]; then
    arguments+=("--target-branch=$GITHUB_BASE_REF")
    [[ ${INPUT_CHANGED:-} != true ]] || arguments+=(--changed)
    [[ $INPUT_COMMAND != lint ]] || explore=${explore:-true}
    from=${from:-merge-base}
  fi
  [[ $explore != true || $INPUT_COMMAND == plan ]] || arguments+=(--explore)
  while IFS= read -r line; do
    [[ ${line:-none} == none ]] || arguments+=("--upgrade-from=$line")
  done <<<"$from"
  while IFS= read -r line; do
    [[ -z $line ]] || arguments+=("--crds=$line")
  done <<<"${INPUT_CRDS:-}"
  while IFS= read -r line; do
    [[ -z $line ]] || arguments+=("--accept=$line")
  done <<<"${INPUT_ACCEPT:-}"
fi

# One argument a line, so that none needs quoting.
while IFS= read -r line; do
  [[ -z $line ]] || arguments+=("$line")
done <<<"${INPUT_ARGS:-}"$'\n'"${INPUT_PATHS:-}"

status=0
seatrial "${arguments[@]}" || status=$?
echo "status=$status" >>"$GITHUB_OUTPUT"
[[ ! -f $reports/summary.md ]] || cat "$reports/summary.md" >>"$GITHUB_STEP_SUMMARY"
exit "$status"
