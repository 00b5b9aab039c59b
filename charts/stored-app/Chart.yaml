apiVersion: v2
name: stored-app
description: An application that keeps its data on a volume claim.
version: 1.0.0
