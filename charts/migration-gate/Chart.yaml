apiVersion: v2
name: migration-gate
description: An application whose init container waits for the revision's migration Job.
version: 1.0.0
