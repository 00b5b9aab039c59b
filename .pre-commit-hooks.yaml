- id: seatrial-lint
  name: seatrial lint
  description: Predict what would go wrong when Helm, Flux or Argo CD deploys the charts that a commit changes.
  entry: seatrial lint
  language: golang
  # One process, so that a chart with many changed files is linted once.
  require_serial: true
- id: seatrial-lint-system
  name: seatrial lint
  description: The same as seatrial-lint, with the seatrial that is on the PATH.
  entry: seatrial lint
  language: system
  require_serial: true
