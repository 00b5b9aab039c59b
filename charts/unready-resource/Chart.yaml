apiVersion: v2
name: unready-resource
description: A custom resource that no controller looks after.
version: 1.0.0
