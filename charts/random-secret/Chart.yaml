apiVersion: v2
name: random-secret
description: A Secret whose password the chart draws.
version: 1.0.0
