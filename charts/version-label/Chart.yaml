apiVersion: v2
name: version-label
description: A label that holds the chart's version.
version: 1.0.0
