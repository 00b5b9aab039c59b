name: charts
on: pull_request
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with: {fetch-depth: 0}
      - uses: seatrial/seatrial/.github/actions/seatrial@main

  plan:
    runs-on: ubuntu-latest
    outputs:
      matrix: ${{ steps.list.outputs.matrix }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with: {go-version: stable}
      - run: go install github.com/seatrial/seatrial/harness/cmd/seatrial@main
      - id: list
        run: echo "matrix=$(seatrial list tests --format github-matrix --shards 2)" >>"$GITHUB_OUTPUT"
  suite:
    needs: plan
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    steps:
      - uses: actions/checkout@v6
      - uses: seatrial/seatrial/.github/actions/seatrial@main
        with:
          command: run
          paths: tests
          engines: ${{ matrix.engines }}
          shard: ${{ matrix.shard }}
          artifact-name: ${{ matrix.name }}
