apiVersion: v2
name: conditional-hook
description: A migration hook that is rendered only for an upgrade.
version: 1.0.0
