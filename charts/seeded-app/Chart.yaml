apiVersion: v2
name: seeded-app
description: An application that is ready only after a Job has seeded it.
version: 1.0.0
