apiVersion: v2
name: versioned-selector
description: An application whose pods are labelled with the chart's version.
version: 1.0.0
