apiVersion: v2
name: upgrade-hook
description: A pre-upgrade Job that runs as a ServiceAccount of the chart.
version: 1.0.0
