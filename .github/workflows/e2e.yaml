name: e2e
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  catalogue:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        # Asked for by name, flux is the real controller or an error, and never the model.
        engine: [helm3, helm4, flux, argocd]
        kubernetes: ["1.33", "1.34"]
    steps:
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      - uses: ./.github/actions/seatrial
        with:
          command: run
          engines: ${{ matrix.engine }}
          kubernetes: ${{ matrix.kubernetes }}
          artifact-name: shard-${{ matrix.engine }}-${{ matrix.kubernetes }}
  report:
    needs: catalogue
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      - uses: actions/setup-go@v6
        with: {go-version-file: go.mod}
      - uses: actions/download-artifact@v7
        with: {pattern: shard-*, path: shards}
      - run: make build
      - run: bin/seatrial report shards/*/report.json --report-json merged/report.json --report-html merged/report.html --report-markdown "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v6
        with: {name: report, path: merged}
      - name: Fail if any job of the matrix did, even one that left no report
        env:
          RESULT: ${{ needs.catalogue.result }}
        run: test "$RESULT" = success
