apiVersion: v2
name: rollback-hooks
description: A chart with an upgrade hook and a rollback hook, which is named after its edition.
version: 1.0.0
