apiVersion: v2
name: twin-objects
description: Two Deployments of one name, in two namespaces.
version: 1.0.0
