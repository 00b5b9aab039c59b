apiVersion: v2
name: plain-job
description: A Job that is no hook.
version: 1.0.0
