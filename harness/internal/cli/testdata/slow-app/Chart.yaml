apiVersion: v2
name: slow-app
description: Sound, but slow in one way for each file in ci/. No step may be ended early.
version: 1.0.0
