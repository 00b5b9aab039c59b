apiVersion: v2
name: connected-app
description: An application that reaches its database through a Service, or asks the API server about a migration.
version: 1.0.0
