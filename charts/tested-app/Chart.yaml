apiVersion: v2
name: tested-app
description: A chart with a test.
version: 1.0.0
