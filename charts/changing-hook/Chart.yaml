apiVersion: v2
name: changing-hook
description: A chart in which an upgrade can change a hook and nothing else.
version: 1.0.0
