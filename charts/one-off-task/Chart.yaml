apiVersion: v2
name: one-off-task
description: A task that runs once, as a Job, as a hook or as a bare Pod.
version: 1.0.0
