apiVersion: v2
name: growing-app
description: A ConfigMap that an upgrade can add, change and remove.
version: 1.0.0
