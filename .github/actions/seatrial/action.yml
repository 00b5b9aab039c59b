name: seatrial
description: Test Helm charts under Helm 3, Helm 4, Flux and Argo CD on a kind cluster, or lint them and plan their changes with none.
inputs:
  command:
    description: check, lint, plan or run.
    default: check
  paths:
    description: Charts for check, lint and plan, or scenarios for run, one a line. With no chart, they take those of ct.yaml or ./charts.
  engines:
    description: As --engines, such as helm@3.12.3,helm4,flux.
  shard:
    description: As --shard.
  kubernetes:
    description: As --kubernetes.
  pod-security:
    description: As --pod-security, for check, lint and plan.
  stand-in:
    description: With true, as --stand-in.
    default: "false"
  changed:
    description: With true, a pull request checks only the charts that it changes.
    default: "true"
  explore:
    description: With true, as --explore, for check and lint. Unless it is false, lint explores on a pull request.
  upgrade-from:
    description: As --upgrade-from, one a line, or none. On a pull request it is the merge base unless set.
  crds:
    description: As --crds, one a line, for check, lint and plan.
  accept:
    description: As --accept, one a line, for check, lint and plan.
  args:
    description: Further arguments, one a line.
  artifact-name:
    description: The name under which the reports are uploaded. Each job of a matrix needs its own.
    default: seatrial
outputs:
  status:
    description: The exit status of seatrial.
    value: ${{ steps.seatrial.outputs.status }}
  reports:
    description: The folder of report.json, report.sarif, junit.xml, report.html, summary.md and failures/.
    value: ${{ steps.seatrial.outputs.reports }}
runs:
  using: composite
  steps:
    - id: source
      shell: bash
      env:
        ENGINES: ${{ inputs.engines }}
      # The action's folder is outside the workspace, where hashFiles cannot look.
      run: |
        cd "$GITHUB_ACTION_PATH/../../.."
        echo "digest=$(find go.mod go.sum harness charts fixtures -type f | sort | xargs sha256sum | sha256sum | cut -c -16)" >>"$GITHUB_OUTPUT"
        echo "engines=$(sha256sum <<<"$ENGINES" | cut -c -8)" >>"$GITHUB_OUTPUT" # a cache's key may hold no comma
        echo "$RUNNER_TEMP/seatrial-bin" >>"$GITHUB_PATH"
    - id: cache
      uses: actions/cache/restore@v5
      with:
        key: seatrial-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}
        path: ${{ runner.temp }}/seatrial-bin
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/setup-go@v6
      with:
        go-version: "1.26"
        cache: false
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH/../../.."
        CGO_ENABLED=0 go build -buildvcs=false -o "$RUNNER_TEMP/seatrial-bin/seatrial" ./harness/cmd/seatrial
        CGO_ENABLED=0 go build -buildvcs=false -o "$RUNNER_TEMP/seatrial-bin/seatrial-actor" ./harness/cmd/actor
    # Saved now, since a job that fails saves no cache at its end.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        key: ${{ steps.cache.outputs.cache-primary-key }}
        path: ${{ runner.temp }}/seatrial-bin
    - if: inputs.command != 'lint' && inputs.command != 'plan'
      uses: actions/cache@v5
      with:
        key: seatrial-images-${{ runner.arch }}-${{ steps.source.outputs.digest }}-${{ inputs.kubernetes }}-${{ steps.source.outputs.engines }}
        path: ~/.cache/seatrial/images
    - id: seatrial
      shell: bash
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_ENGINES: ${{ inputs.engines }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_KUBERNETES: ${{ inputs.kubernetes }}
        INPUT_POD_SECURITY: ${{ inputs.pod-security }}
        INPUT_STAND_IN: ${{ inputs.stand-in }}
        INPUT_CHANGED: ${{ inputs.changed }}
        INPUT_EXPLORE: ${{ inputs.explore }}
        INPUT_UPGRADE_FROM: ${{ inputs.upgrade-from }}
        INPUT_CRDS: ${{ inputs.crds }}
        INPUT_ACCEPT: ${{ inputs.accept }}
        INPUT_ARGS: ${{ inputs.args }}
      run: '"$GITHUB_ACTION_PATH/run.sh"'
    - if: always() && steps.seatrial.outputs.reports != ''
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.artifact-name }}
        path: ${{ steps.seatrial.outputs.reports }}
