apiVersion: v2
name: stateful-volumes
description: A StatefulSet whose pods each have a volume claim.
version: 1.0.0
