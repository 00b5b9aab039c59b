apiVersion: v2
name: delete-hooks
description: A chart with hooks that run at its uninstall.
version: 1.0.0
