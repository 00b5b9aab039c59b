apiVersion: v2
name: same-name-hook
description: An application whose ConfigMap is rendered twice, as a hook and as an ordinary resource.
version: 1.0.0
