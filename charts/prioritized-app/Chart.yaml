apiVersion: v2
name: prioritized-app
description: A Deployment whose pods may name a priority by its number.
version: 1.0.0
