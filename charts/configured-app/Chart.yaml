apiVersion: v2
name: configured-app
description: An application that reads a ConfigMap as its environment.
version: 1.0.0
