apiVersion: v2
name: expiring-job
description: A Job that Kubernetes deletes as soon as it has ended.
version: 1.0.0
