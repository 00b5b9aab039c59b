apiVersion: v2
name: service-backends
description: What stands around gated-service. Scenarios apply it; it is no release.
version: 1.0.0
