apiVersion: v2
name: stateful-app
description: A StatefulSet with a choice of update strategy.
version: 1.0.0
