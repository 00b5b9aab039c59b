apiVersion: v2
name: app
description: The chart of the runner's unit tests. It runs only on kubetest.
version: 1.0.0
