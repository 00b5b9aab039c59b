apiVersion: v2
name: interrupted-app
description: A chart with a hook before each deployment, and one after its install.
version: 1.0.0
