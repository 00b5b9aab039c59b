apiVersion: v2
name: waved-app
description: An application whose ConfigMap is in a sync wave of its own.
version: 1.0.0
