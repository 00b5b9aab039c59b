apiVersion: v2
name: finalized-object
description: An operator, and an object with a finalizer that only the operator would remove.
version: 1.0.0
