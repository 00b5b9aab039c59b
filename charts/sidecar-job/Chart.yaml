apiVersion: v2
name: sidecar-job
description: A migration Job with a proxy beside it.
version: 1.0.0
