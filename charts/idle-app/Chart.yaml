apiVersion: v2
name: idle-app
description: A Deployment of zero replicas, and a Job that waits to be started by hand.
version: 1.0.0
