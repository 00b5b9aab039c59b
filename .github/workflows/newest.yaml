# A change in an engine shows here before users meet it.
name: newest engines
on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  catalogue:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        engine: [helm3, helm4, flux, argocd]
    steps:
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      - uses: actions/setup-go@v6
        with: {go-version: stable}
      - run: scripts/newest.sh >>"$GITHUB_ENV"
      - uses: ./.github/actions/seatrial
        with:
          command: run
          engines: ${{ matrix.engine }}
          artifact-name: newest-${{ matrix.engine }}
