apiVersion: v2
name: unknown-cause
description: An application that never becomes ready, for reasons that no rule knows.
version: 1.0.0
