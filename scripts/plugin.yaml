# A release archive holds this beside seatrial, which makes it a plugin for Helm 3 and Helm 4.
name: seatrial
version: 0.0.0
usage: Test a chart's lifecycle under Helm 3, Helm 4, Flux and Argo CD
description: Deploys a chart to a kind cluster with each engine, and reports where they differ, and why.
platformCommand:
  - command: $HELM_PLUGIN_DIR/seatrial
